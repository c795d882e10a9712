"""One function call, as a NEAR VM is asked for it and as it answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from proofforge.compiler.contract.values import Json

_ACCOUNT_ID = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_IMPLICIT_ID = re.compile(r"[0-9a-f]{64}|0[xs][0-9a-f]{40}")

SIGNER_KEY = bytes(33)
RANDOM_SEED = bytes(32)
EPOCH_HEIGHT = 1
RECORD_OVERHEAD_BYTES = 40


def is_account_id(text: str) -> bool:
    return 2 <= len(text) <= 64 and _ACCOUNT_ID.fullmatch(text) is not None


def is_implicit(account: str) -> bool:
    """Whether a transfer creates this account when it does not exist."""
    return _IMPLICIT_ID.fullmatch(account) is not None


@dataclass(frozen=True, slots=True)
class FunctionCall:
    method: str
    input: bytes
    deposit: int
    gas: int
    weight: int = 0
    """Its share of whatever gas the call that made it leaves unused."""


@dataclass(frozen=True, slots=True)
class Transfer:
    deposit: int


@dataclass(frozen=True, slots=True)
class CreateAccount:
    deposit: ClassVar[int] = 0


@dataclass(frozen=True, slots=True)
class DeployContract:
    deposit: ClassVar[int] = 0
    code: bytes


@dataclass(frozen=True, slots=True)
class ChangeKey:
    """Adds or deletes an access key. Nothing is signed here, so only a key's presence matters."""

    deposit: ClassVar[int] = 0
    key: str = field(compare=False)
    """Each VM has its own spelling."""
    present: bool


KeylessAction = FunctionCall | Transfer | DeployContract
"""What an account that exists needs, to be called or upgraded."""
Action = KeylessAction | CreateAccount | ChangeKey


@dataclass(slots=True)
class Promise:
    """A receipt that a call asks for. It runs once the promises at the positions in `after` have."""

    receiver: str
    after: tuple[int, ...]
    actions: list[Action] = field(default_factory=list)
    refund_to: str | None = None
    """Who gets its deposits back if it fails, in place of its sender."""


@dataclass(frozen=True, slots=True)
class Context:
    account: str
    signer: str
    predecessor: str
    height: int
    timestamp_ns: int
    balance: int
    """Before the deposit."""
    storage_usage: int
    view: bool = False
    promise_results: tuple[bytes | None, ...] = ()
    """`None` stands for a promise that failed."""
    data_receivers: tuple[str, ...] = ()
    """The accounts whose callbacks wait for this call's result."""
    refund_to: str | None = None


@dataclass(frozen=True, slots=True)
class Panic:
    """The contract refused the call."""

    message: str


@dataclass(frozen=True, slots=True)
class MethodNotFound:
    pass


@dataclass(frozen=True, slots=True)
class Aborted:
    """The VM or the chain stopped the call: a trap, a broken limit, no gas, an invalid module."""

    reason: str


@dataclass(frozen=True, slots=True)
class Undeliverable:
    """The receiver cannot take the action: it is missing, say, or has no contract. No VM ran."""

    reason: str


Failure = Panic | MethodNotFound | Aborted | Undeliverable


@dataclass(frozen=True, slots=True)
class Execution:
    """After a failure, only `gas_burnt`, `logs`, `counters`, `touched` and `removals` mean anything."""

    failure: Failure | None
    gas_burnt: int = 0
    gas_used: int = 0
    """Burnt, or set aside for promises."""
    result: bytes | int = b""
    """A value, or the position of the promise whose result stands for this call's."""
    logs: tuple[str, ...] = ()
    promises: tuple[Promise, ...] = ()
    writes: Mapping[bytes, bytes | None] = field(default_factory=dict)
    storage_usage: int = 0
    counters: Mapping[str, int] = field(default_factory=dict)
    """The module's exported `alloc.*` globals, where the VM can read them."""
    touched: frozenset[bytes] = frozenset()
    """The keys whose values it read, replaced or removed."""
    removals: int = 0


class Vm(Protocol):
    def admit(self, code: bytes, details: Mapping[str, Json]) -> str | None:
        """Make ready to run an artifact's module. Gives the reason if NEAR could never run it."""

    def run(
        self, code: bytes, call: FunctionCall, context: Context, storage: Mapping[bytes, bytes]
    ) -> Execution:
        """Run one call, leaving `storage` as it is."""
