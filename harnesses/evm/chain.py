"""Steps on any EVM: encode a step as a transaction, and read its receipt as an outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.evm import rules
from proofforge.harnesses.evm.accounts import UNSET, AddressBook
from proofforge.harnesses.evm.codec import ContractCodec, Log, failure_name, selector
from proofforge.harnesses.evm.storage import read_storage
from proofforge.harnesses.protocol import Call, Chain, Clock, Created, Deploy, Outcome, Payment
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import layout_of
from proofforge.harnesses.wire.errors import Undecodable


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


def bytecode(artifact: Artifact) -> bytes:
    """The primary file is the deployment's code in hex, as solc writes it."""
    return bytes.fromhex(artifact.code.decode("ascii").strip().removeprefix("0x"))


class EvmChain(Chain):
    def __init__(
        self, machine: Machine, contracts: Sequence[str] = (), book: AddressBook | None = None
    ) -> None:
        self.machine = machine
        self.book = book or AddressBook()
        self.codecs: dict[bytes, ContractCodec] = {}
        self._created: dict[str, bytes] = {}
        for name in contracts:
            self.book.address(name)

    def deploy(self, step: Deploy) -> Outcome:
        codec = self._codec(step.artifact)
        try:
            data = codec.deployment(bytecode(step.artifact), step.args)
        except ValueError as error:
            return Outcome(fault=f"{step.artifact.primary} is not bytecode in hex: {error}")
        sender, address = self.book.address(step.caller), self.book.address(step.name)
        receipt = self._transact(Transaction(sender, address, data, step.value, step.clock, creates=True))
        if receipt.created is not None:
            self.book.bind(step.name, address := receipt.created)
        self.codecs = {**self.codecs, address: codec}
        return replace(self._outcome(receipt, lambda _: None), peer_cost=receipt.peer_gas)

    def call(self, step: Call) -> Outcome:
        return self._answer(step, self._send(step))

    def call_and_bind(self, step: Call, created: Created) -> Outcome:
        receipt = self._send(step)
        if receipt.halt is None and not receipt.reverted:
            address = receipt.output[12:32] if len(receipt.output) == 32 else UNSET
            if objection := self._objection_to_binding(created.name, address):
                return Outcome(fault=f"`{step.method}` returned {objection}", cost=receipt.gas)
            self._name_created({**self._created, created.name: address})
            self.codecs = {**self.codecs, address: self._codec(created.artifact)}
        return self._answer(step, receipt)

    def _objection_to_binding(self, name: str, address: bytes) -> str | None:
        if not self.machine.has_code(address):  # where any call would succeed
            return f"0x{address.hex()}, where there is no contract to bind"
        if address in self.codecs and self.book.name(address) != name:
            return f"the contract `{self.book.name(address)}`, which cannot also be `{name}`"
        return None

    def _name_created(self, created: dict[str, bytes]) -> None:
        for name in self._created.keys() | created.keys():
            self.book.forget(name)
        for name, address in created.items():
            self.book.bind(name, address)
        self._created = created

    def _codec(self, artifact: Artifact) -> ContractCodec:
        """A foreign artifact may list the signatures of errors that have fields in `details["errors"]`."""
        details = artifact.details
        errors = {selector(text): text.partition("(")[0] for text in details.get("errors", ())}
        codec = ContractCodec(artifact.interface, self.book, errors)
        if details.get("foreign"):
            codec.accept_foreign(details["events"], details["opaqueEvents"])
        return codec

    def _send(self, step: Call) -> Receipt:
        sender, to = self.book.address(step.caller), self.book.address(step.to)
        if to not in self.codecs:
            return Receipt(halt=f"no contract is deployed or bound as `{step.to}`")
        data = self.codecs[to].calldata(step.method, step.args)
        return self._transact(Transaction(sender, to, data, step.value, step.clock))

    def _answer(self, step: Call, receipt: Receipt) -> Outcome:
        to = self.book.address(step.to)
        outcome = self._outcome(receipt, lambda output: self.codecs[to].result(step.method, output))
        return replace(outcome, peer_cost=receipt.peer_gas)

    def _transact(self, transaction: Transaction) -> Receipt:
        if objection := rules.objection(transaction.data, transaction.creates):
            return Receipt(halt=objection)
        return self.machine.transact(transaction)

    def _outcome(self, receipt: Receipt, result: Callable[[bytes], Value | None]) -> Outcome:
        if receipt.halt is not None:
            return Outcome(fault=receipt.halt, cost=receipt.gas)
        try:
            if receipt.reverted:
                return Outcome(failure=failure_name(receipt.output, self.codecs.values()), cost=receipt.gas)
            if strangers := [log.address for log in receipt.logs if log.address not in self.codecs]:
                cause = f"a log came from 0x{strangers[0].hex()}, whose interface is unknown"
                raise Undecodable(f"{cause}: `bind` it, in a step that returns its address")
            events = tuple(self.codecs[log.address].event(log) for log in receipt.logs)
            payments = tuple(Payment(self.book.name(to), amount) for to, amount in receipt.transfers)
            return Outcome(result(receipt.output), events, payments, cost=receipt.gas)
        except Undecodable as error:
            return Outcome(fault=str(error), cost=receipt.gas)

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        address = self.book.address(name)
        load, touched = partial(self.machine.load, address), self.machine.touched_slots(address)
        return read_storage(load, touched, layout_of(artifact), predicted, self.book)

    def address_id(self, name: str) -> bytes:
        return self.book.address(name).rjust(32, b"\0")

    def snapshot(self) -> object:
        return self.machine.snapshot(), self.codecs, self._created

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        state, self.codecs, created = snapshot
        self._name_created(created)
        self.machine.restore(state)
