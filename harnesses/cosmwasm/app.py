"""What a CosmWasm chain's application is asked and what it answers, be it wasmd or our stand-in for it."""

import base64
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Final, Protocol

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.protocol import Clock

CHAIN_ID: Final = "proofforge-1"
TRANSACTION_GAS: Final = 10_000_000
"""In the SDK's gas. Each chain sets its own cap, and this is a low one."""
QUERY_GAS: Final = 3_000_000
"""What a node gives a query, unless its operator says otherwise."""


@dataclass(frozen=True, slots=True)
class Actor:
    address: str
    private_key: bytes


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    attributes: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Rejection:
    """An error of the SDK."""

    codespace: str
    code: int
    text: str
    failure: str | None = None
    """The contract's own error, if one was the cause."""


@dataclass(frozen=True, slots=True)
class Receipt:
    data: bytes = b""
    """A query's answer, or the `data` of the contract's response."""
    events: tuple[Event, ...] = ()
    rejection: Rejection | None = None
    vm_gas: int = 0
    """For the instructions and host functions of every contract that ran."""
    sdk_gas: int = 0
    """All that the chain charges."""


@dataclass(frozen=True, slots=True)
class Place:
    """Fixes a contract's address, so that it can be named before it is deployed."""

    address: str
    code_id: int
    instance_id: int


class App(Protocol):
    """Each request is a transaction or a query. A sender is first given the funds that it sends."""

    def upload(self, sender: Actor, code_id: int, code: bytes) -> Receipt: ...

    def instantiate(self, sender: Actor, place: Place, message: Mapping[str, Json], clock: Clock) -> Receipt:
        """`message` is what a contract would write under `wasm.instantiate`."""

    def transact(self, sender: Actor, message: Json, clock: Clock, owned: Collection[str] = ()) -> Receipt:
        """`message` is written as a contract would write it, such as `{"wasm": {"execute": ...}}`.

        The sender is not given the denominations in `owned`, and must have them.
        """

    def query(self, request: Json, clock: Clock) -> Receipt:
        """`request` is written as a contract would write it, such as `{"wasm": {"smart": ...}}`."""

    def records(self, contract: str) -> Mapping[bytes, bytes] | None:
        """All that a contract has stored, or None if the application cannot list it."""

    def snapshot(self) -> object: ...

    def restore(self, snapshot: object) -> None: ...

    def close(self) -> None: ...


def binary(data: bytes) -> str:
    """Bytes, as CosmWasm writes them in JSON."""
    return base64.b64encode(data).decode()


def attached_funds(message: Json, but: Collection[str] = ()) -> list[Json]:
    """The coins that a message takes from its sender, but for these denominations."""
    ((fields,),) = (kinds.values() for kinds in message.values())
    coins: list[Json] = fields.get("funds") or fields.get("amount") or []
    return [coin for coin in coins if coin["denom"] not in but] if but else coins
