"""What every EVM offers the harness: transactions in, receipts out."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field

from proofforge.harnesses.evm.codec import Log
from proofforge.harnesses.protocol import Clock


@dataclass(frozen=True, slots=True)
class Transaction:
    sender: bytes
    to: bytes
    """For a deployment, the address that the harness would like. The receipt has the one that it got."""
    data: bytes
    value: int = 0
    clock: Clock = field(default_factory=Clock)
    creates: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    output: bytes = b""
    reverted: bool = False
    halt: str | None = None
    """Why the VM stopped the code, if it did."""
    logs: tuple[Log, ...] = ()
    transfers: tuple[tuple[bytes, int], ...] = ()
    """The recipient and amount of each payment that a contract made and that was not undone."""
    gas: int | None = None
    created: bytes | None = None
    peer_gas: int = 0
    """The part of `gas` that would not be due if the contract's peers and payees had spent nothing."""


class Machine(ABC):
    """An EVM and its state. A sender is given the funds that it attaches."""

    @abstractmethod
    def transact(self, transaction: Transaction) -> Receipt: ...

    def ask(self, transaction: Transaction) -> Receipt:
        """As `transact`, for a view, which need not be mined."""
        return self.transact(transaction)

    @abstractmethod
    def has_code(self, address: bytes) -> bool: ...

    @abstractmethod
    def load(self, address: bytes, slot: int) -> int: ...

    def touched_slots(self, address: bytes) -> Collection[int] | None:
        """At least those that were ever written. None if the machine cannot tell."""
        return None

    @abstractmethod
    def snapshot(self) -> object: ...

    @abstractmethod
    def restore(self, snapshot: object) -> None: ...
