"""Steps on any EVM: encode a step as a transaction, and read its receipt as an outcome."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.failures import INSUFFICIENT_FUNDS
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.evm import proxy, rules, tokens
from proofforge.harnesses.evm.accounts import UNSET, AddressBook, hashed_address
from proofforge.harnesses.evm.codec import ContractCodec, Log, failure_name, selector
from proofforge.harnesses.evm.machine import Machine, Receipt, Transaction
from proofforge.harnesses.evm.storage import read_storage
from proofforge.harnesses.protocol import (
    Call,
    Chain,
    Clock,
    CreateAsset,
    Created,
    Deploy,
    Inapplicable,
    Outcome,
    Payment,
    ReadBalance,
    Transfer,
    Upgrade,
)
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import layout_of
from proofforge.harnesses.wire.errors import Undecodable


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
        self._tokens = tokens.Tokens(machine, self.book)
        self._bound: dict[bytes, Mapping[str, str]] = {}
        """For each contract, the token of each asset that it does not issue."""
        self._upgrades = 0
        for name in contracts:
            self.book.address(name)

    def deploy(self, step: Deploy, *, as_token: bool = False) -> Outcome:
        codec, interface = self._codec(step.artifact), step.artifact.interface
        try:
            data = codec.deployment(bytecode(step.artifact), step.args)
        except ValueError as error:
            return Outcome(fault=f"{step.artifact.primary} is not bytecode in hex: {error}")
        sender, address = self.book.address(step.caller), self.book.address(step.name)
        receipt = self._transact(Transaction(sender, address, data, step.value, step.clock, creates=True))
        if receipt.created is not None:
            self.book.bind(step.name, address := receipt.created)
            self._bound = {**self._bound, address: tokens.bindings(interface, step.args)}
            if as_token or interface.issued:
                self._tokens.add(address, is_issuer=not as_token)
        self.codecs = {**self.codecs, address: codec}
        return self._outcome(receipt, step.clock)

    def upgrade(self, step: Upgrade) -> Outcome:
        """Its cost is that of two transactions: the implementation's deployment, and the upgrade."""
        uploaded, implementation = self.upload(step)
        if implementation is None:
            return uploaded
        outcome = self.upgrade_to(implementation, step)
        return replace(outcome, cost=outcome.cost and outcome.cost + (uploaded.cost or 0))

    def upload(self, step: Upgrade) -> tuple[Outcome, bytes | None]:
        """Deploys the new implementation, and gives its address."""
        if (code := proxy.implementation(step.artifact)) is None:
            raise Inapplicable(
                "on the EVM only a contract that was deployed as `upgradeable=True` has a proxy"
            )
        self._upgrades += 1
        sender, place = self.book.address(step.caller), hashed_address(f"implementation {self._upgrades}")
        receipt = self._transact(Transaction(sender, place, code, clock=step.clock, creates=True))
        return Outcome(fault=receipt.halt, cost=receipt.gas), receipt.created

    def upgrade_to(self, implementation: bytes, step: Upgrade) -> Outcome:
        sender, address = self.book.address(step.caller), self.book.address(step.name)
        data = proxy.upgrade_request(implementation, step.artifact, step.args, self.book)
        receipt, old = self._transact(Transaction(sender, address, data, clock=step.clock)), self.codecs
        self.codecs = {**old, address: self._codec(step.artifact)}
        outcome = self._outcome(receipt, step.clock)
        if receipt.reverted or receipt.halt:
            self.codecs = old
        return outcome

    def create_asset(self, step: CreateAsset) -> Outcome:
        if step.token is None:
            raise Inapplicable("on the EVM a token is a contract, and this asset has none")
        gifts = (Transfer(step.name, *each, step.token.caller, step.clock) for each in step.balances)
        for outcome in (self.deploy(step.token, as_token=True), *map(self.transfer, gifts)):
            if problem := outcome.fault or outcome.failure:
                return Outcome(fault=f"the token `{step.name}` cannot be set up: {problem}")
        return Outcome()

    def transfer(self, step: Transfer) -> Outcome:
        sender, token, to = map(self.book.address, (step.caller, step.token, step.to))
        data = tokens.request("transfer", to, step.amount)
        receipt = self._transact(Transaction(sender, token, data, clock=step.clock))
        if tokens.is_granted(receipt) or receipt.halt:
            return self._outcome(receipt, step.clock)
        # The standard words no failure, and lets a token answer `false`.
        held = self.read_balance(ReadBalance(step.token, step.caller, step.clock)).returns
        if isinstance(held, int) and held < step.amount:
            return Outcome(failure=INSUFFICIENT_FUNDS, cost=receipt.gas)
        refusal = Outcome(fault=f"the token `{step.token}` refused a transfer of what its sender has")
        return self._outcome(receipt, step.clock) if receipt.reverted else refusal

    def read_balance(self, step: ReadBalance) -> Outcome:
        token, holder = self.book.address(step.token), self.book.address(step.holder)
        try:
            return Outcome(self._tokens.balance(token, holder, step.clock))
        except Undecodable as error:
            return Outcome(fault=str(error))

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
        due = self._due(step, to)
        for token, amount in due.items():
            if not self._approve(sender, token, to, amount, step.clock):
                return Receipt(halt=f"the token `{self.book.name(token)}` refused an approval")
        receipt = self._transact(Transaction(sender, to, data, step.value, step.clock))
        # Some tokens change an allowance only from zero.
        for token in due if receipt.reverted else ():
            self._approve(sender, token, to, 0, step.clock)
        return receipt

    def _due(self, step: Call, to: bytes) -> dict[bytes, int]:
        """What the contract will take of each token that is not its own."""
        method, bound = self.codecs[to].interface.method(step.method), self._bound.get(to, {})
        if method is None or not method.paid:
            return {}
        named = {param.name: arg for param, arg in zip(method.params, step.args, strict=True)}
        amounts = {bound[each.asset]: named[each.param] for each in method.paid if each.asset in bound}
        return {self.book.address(name): n for name, n in amounts.items() if isinstance(n, int) and n}

    def _approve(self, owner: bytes, token: bytes, spender: bytes, amount: int, clock: Clock) -> bool:
        data = tokens.request("approve", spender, amount)
        return tokens.is_granted(self._transact(Transaction(owner, token, data, clock=clock)))

    def _answer(self, step: Call, receipt: Receipt) -> Outcome:
        to = self.book.address(step.to)
        return self._outcome(receipt, step.clock, lambda output: self.codecs[to].result(step.method, output))

    def _transact(self, transaction: Transaction) -> Receipt:
        if objection := rules.objection(transaction.data, transaction.creates):
            return Receipt(halt=objection)
        return self.machine.transact(transaction)

    def _outcome(
        self, receipt: Receipt, clock: Clock, result: Callable[[bytes], Value | None] = lambda _: None
    ) -> Outcome:
        spent = partial(Outcome, cost=receipt.gas, peer_cost=receipt.peer_gas)
        if receipt.halt is not None:
            return spent(fault=receipt.halt)
        try:
            if receipt.reverted:
                return spent(failure=failure_name(receipt.output, self.codecs.values()))
            if strangers := [log.address for log in receipt.logs if log.address not in self.codecs]:
                cause = f"a log came from 0x{strangers[0].hex()}, whose interface is unknown"
                raise Undecodable(f"{cause}: `bind` it, in a step that returns its address")
            events = tuple(self.codecs[log.address].event(log) for log in receipt.logs if self._is_event(log))
            payments = tuple(Payment(self.book.name(to), amount) for to, amount in receipt.transfers)
            movements = self._tokens.movements(receipt.logs, clock)
            return spent(result(receipt.output), events, payments, movements=movements)
        except Undecodable as error:
            return spent(fault=str(error))

    def _is_event(self, log: Log) -> bool:
        """Not if it belongs to a token's standard, or to a proxy."""
        of_proxy = self.codecs[log.address].interface.upgradeable and log.topics[0] in proxy.TOPICS
        return not (of_proxy or self._tokens.has_logged(log))

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        address = self.book.address(name)
        load, touched = partial(self.machine.load, address), self.machine.touched_slots(address)
        return read_storage(load, touched, layout_of(artifact), predicted, self.book)

    def address_id(self, name: str) -> bytes:
        return self.book.address(name).rjust(32, b"\0")

    def snapshot(self) -> object:
        return self.machine.snapshot(), self.codecs, self._created, self._bound, self._tokens.known

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        state, self.codecs, created, self._bound, self._tokens.known = snapshot
        self._name_created(created)
        self.machine.restore(state)
