"""Where bytes lie: in a value, in the program's input and in its own globals.

A value has one packed form in accounts, frames and the heap. It is Borsh, but that every value takes the
most room that its type can need. Zeros follow a string or bytes, so equal ones are equal bytes, and zeros
follow the flag of `None`. What follows a list's last item is stale, and is never read.
"""

import hashlib
from dataclasses import replace
from functools import lru_cache
from typing import Final, TypeVar

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import BORSH, round_up
from proofforge.compiler.ir import nodes as n

_Atom = TypeVar("_Atom", n.Var, n.Const, n.Atom)

LENGTH_BYTES: Final = 4
TAG_BYTES: Final = 8
"""An Anchor discriminator."""

# The runtime serialises the instruction's accounts here, one after another.
INPUT: Final = 0x4_0000_0000
FIRST_ACCOUNT: Final = 8
NOT_REPEATED: Final = 0xFF
"""An account's first byte, unless it is only the position of an earlier one."""
IS_SIGNER, IS_WRITABLE, IS_EXECUTABLE = 1, 2, 3
DELETED, BUMP, VACANT = 4, 5, 6
"""Our own notes, in padding that the runtime zeroes and never reads back."""
KEY, OWNER, LAMPORTS, DATA_LENGTH, DATA = 8, 40, 72, 80, 88
MAX_ACCOUNT_BYTES: Final = 10_240
"""What a program can create, and the room that the runtime leaves for that after each account's data."""
ACCOUNT_OVERHEAD: Final = DATA + MAX_ACCOUNT_BYTES + 8
RECORD_BYTES: Final = 128
"""What rent is due on beside an account's data."""
PAYER_BYTES: Final = 32
"""An entry ends with the address that paid its rent. One that version 0.1.0 created ends before that."""
MAX_RETURN_BYTES: Final = 1_024
DESCRIPTION_BYTES: Final = 34 + 80
"""What a call to another program copies for each account, apart from its data."""

# Globals take the far end of the first stack frame, which starts as zeros.
GLOBALS: Final = 0x2_0000_0000
HEAP_USED, CALLER_KEY, SYSTEM_PROGRAM, ACCOUNT_TABLE = 0, 8, 16, 48
MAX_ACCOUNTS: Final = 64
LOGGED: Final = ACCOUNT_TABLE + 8 * (MAX_ACCOUNTS + 1)
SPONSOR: Final = LOGGED + 8
"""The account whose lamports a calling contract lends to this one."""
LENDER: Final = SPONSOR + 8
OWED: Final = LENDER + 8
PEER_METAS: Final = OWED + 8
GLOBALS_BYTES: Final = PEER_METAS + 16 * (MAX_ACCOUNTS + 2)

MAX_SEED_BYTES: Final = 15 * 32
"""A PDA has at most 16 seeds of 32 bytes, and the bump is one of them."""
PDA_ENDING_BYTES: Final = 1 + 32 + len("ProgramDerivedAddress")
"""What is hashed after the seeds: the bump, the program's id and that mark."""


def tag(namespace: str, name: str) -> bytes:
    return hashlib.sha256(f"{namespace}:{name}".encode()).digest()[:TAG_BYTES]


STATE_TAG: Final = tag("account", "ContractState")
"""The same in every program, so that a contract can tell that an address is a peer's."""
STATE_HEADER_BYTES: Final = TAG_BYTES + 1
PURSE_LABEL: Final = tag("account", "Purse")
"""A purse's seeds are this and the callee's address."""
MINT_LABEL: Final = tag("account", "Mint")
"""The seed of the mint that a contract issues."""

# Each asset has a record after the state's header. Its token program comes first.
ASSET_MINT, ASSET_VAULT, ASSET_BYTES = 32, 64, 96
HOLDING_SEED_BYTES: Final = 96
"""An associated token account's seeds: its holder, the token program and the mint."""

UPGRADEABLE_LOADER: Final = "BPFLoaderUpgradeab1e11111111111111111111111"


def account_span(data_bytes: int) -> int:
    """From one serialised account to the next."""
    return ACCOUNT_OVERHEAD + round_up(data_bytes, 8)


def is_word(type_: t.Type) -> bool:
    """Whether a value lives in a register."""
    return isinstance(type_, t.BoolType | t.EnumType) or (isinstance(type_, t.IntType) and type_.bits <= 64)


def is_text(type_: t.Type) -> bool:
    return isinstance(type_, t.StringType | t.BytesType)


def varies(type_: t.Type) -> bool:
    """Whether the Borsh form of a type of the source varies in length, and so is not the packed one."""
    return t.holds_text(type_) or any(
        isinstance(p, t.BoundedListType | t.OptionalType) for p in t.parts(type_)
    )


def is_length(place: n.Place) -> bool:
    """Whether the place is a list's length, a u64 that takes only `LENGTH_BYTES`."""
    return any(
        isinstance(within, t.BoundedListType) and isinstance(step, n.Field) for within, step in place.steps()
    )


def as_stored(place: n.Place, atom: _Atom) -> _Atom:
    """A value that is loaded from the place or stored there, in the type that it has in memory."""
    return replace(atom, type=t.U32) if is_length(place) else atom


def size_of(type_: t.Type) -> int:
    return BORSH.size(type_)


@lru_cache(maxsize=256)
def field_offsets(struct: t.StructType) -> dict[str, int]:
    offsets = {}
    offset = 0
    for field in struct.fields:
        offsets[field.name] = offset
        offset += size_of(field.type)
    return offsets


def packed(constant: n.Const) -> bytes:
    value = constant.value.encode() if isinstance(constant.value, str) else constant.value
    if isinstance(value, int):
        return value.to_bytes(size_of(constant.type), "little")
    assert isinstance(value, bytes)
    length = len(value).to_bytes(LENGTH_BYTES, "little") if is_text(constant.type) else b""
    return (length + value).ljust(size_of(constant.type), b"\0")
