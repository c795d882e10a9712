"""The ids of capabilities and run-time features. A target has each or refuses it."""

from typing import Final

STORAGE_SCALAR: Final = "storage.scalar"
STORAGE_MAP: Final = "storage.map"
CALLER: Final = "caller.sender"
EVENTS: Final = "events.emit"
HASH: Final = "crypto.hash"
BLOCK: Final = "env.block"
ALLOCATOR: Final = "runtime.allocator"
HEIGHT: Final = "env.height"
VALUE: Final = "value.native"
INVOKE: Final = "crosscall.invoke"
PROMISE: Final = "crosscall.promise"
ACCOUNTS: Final = "account.explicit"
PDA: Final = "storage.pda"
CPI: Final = "crosscall.cpi"
SECP256K1: Final = "crypto.secp256k1"
IDENTITY: Final = "identity.bytes"
HOLD: Final = "asset.hold"
ISSUE: Final = "asset.issue"

CAPABILITIES: Final = (
    STORAGE_SCALAR,
    STORAGE_MAP,
    CALLER,
    EVENTS,
    HASH,
    BLOCK,
    ALLOCATOR,
    HEIGHT,
    VALUE,
    INVOKE,
    PROMISE,
    ACCOUNTS,
    PDA,
    CPI,
    SECP256K1,
    IDENTITY,
    HOLD,
    ISSUE,
)

CLOSURES: Final = "runtime.closures"
RECURSION: Final = "runtime.recursion"
BIGNUM: Final = "runtime.bignum"
HEAP_OBJECTS: Final = "runtime.heap_objects"

FEATURES: Final = (CLOSURES, RECURSION, BIGNUM, HEAP_OBJECTS)
