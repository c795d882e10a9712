"""One call of an entry point, as a CosmWasm VM is asked for it and as it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from proofforge.compiler.values import Json

# About seven million of the SDK's gas, and about a second of work.
GAS_LIMIT = 10**12
_VERSIONS = ("1_1", "1_2", "1_3", "1_4", "2_0", "2_1", "2_2", "3_0")
CAPABILITIES = ("iterator", "staking", "stargate", "ibc2", *(f"cosmwasm_{each}" for each in _VERSIONS))


@dataclass(frozen=True, slots=True)
class Invocation:
    entry: Literal["instantiate", "execute", "query"]
    env: Json
    info: Json
    """`None` for a query."""
    message: bytes


@dataclass(frozen=True, slots=True)
class Execution:
    gas_used: int = 0
    """The VM's own gas. What a chain adds for storage, events and loading the contract is not in it."""
    reply: Json = None
    """The contract's `{"ok": ...}` or `{"error": ...}`."""
    writes: Mapping[bytes, bytes | None] = field(default_factory=dict)
    aborted: str | None = None
    """Why the VM stopped the call, if it did."""


class Vm(Protocol):
    def store_code(self, code: bytes) -> str | None:
        """Check a module as an upload is checked. Gives the reason if it is refused."""

    def run(self, code: bytes, invocation: Invocation, storage: Mapping[bytes, bytes]) -> Execution:
        """Run one call of stored code, leaving `storage` as it is."""
