"""A NEAR chain in memory: steps become transactions, and their receipts become an outcome."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.near import deposits, limits, vm
from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near.accounts import AccountNames
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.runtime import Account, ReceiptOutcome, Runtime, TransactionOutcome
from proofforge.harnesses.near.storage import read_storage
from proofforge.harnesses.near.token_chain import Known, TokenChain
from proofforge.harnesses.near.wallet import Wallet
from proofforge.harnesses.protocol import Call, Clock, Deploy, Inapplicable, Outcome, Upgrade
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import layout_of
from proofforge.harnesses.wire.json_values import compact

_PLENTY = 2**160
_NEW_ACCOUNT = (vm.CreateAccount(), vm.Transfer(0), vm.ChangeKey("", True))


@dataclass(frozen=True)
class _Snapshot:
    accounts: Mapping[str, Account]
    codecs: Mapping[str, NearCodec]
    names: AccountNames
    known: Known


class NearChain(TokenChain):
    def __init__(self, machine: vm.Vm, deployers: Mapping[str, str]) -> None:
        self.runtime = Runtime(machine)
        super().__init__(AccountNames(deployers), Wallet(self._transact, self.runtime.view))

    def address_of(self, name: str) -> str:
        """An actor's account comes to exist, with its funds, when it is first named."""
        account = self._names.address_of(name)
        if account not in self.runtime.accounts:
            self.runtime.accounts[account] = Account(0 if self._names.is_contract(name) else _PLENTY)
        return account

    def _signer(self, actor: str) -> str:
        return self.address_of(actor)

    def _send(self, signer: str, receiver: str, *actions: vm.KeylessAction) -> TransactionOutcome:
        return self.runtime.transact(signer, receiver, *actions)

    def name_of(self, account: str) -> str:
        return self._names.name_of(account)

    def deploy(self, step: Deploy) -> Outcome:
        before = self.snapshot()
        account = self._names.place(step.name, step.caller)
        codec = self._codecs[account] = NearCodec(step.artifact, self.address_of, self.name_of)
        deployer, name = self.address_of(step.caller), codec.init_method
        init = [vm.FunctionCall(name, codec.init_input(step.args), step.value, near.MAX_GAS)] if name else []
        # As `proofforge deploy` sends it: one transaction, so that a failed initialiser leaves no contract.
        batch: list[vm.Action] = [*_NEW_ACCOUNT, vm.DeployContract(step.artifact.code), *init]
        if oversized := limits.invalid_transaction(deployer, account, batch):
            outcome = Outcome(fault=oversized.reason)
        elif reason := self.runtime.machine.admit(step.artifact.code, step.artifact.details):
            outcome = Outcome(fault=reason)
        else:
            self.upload(account, step.artifact)
            self._note_deployment(step, account)
            if not init:
                self.runtime.accounts[account].balance += step.value
            outcome = Outcome(cost=0)
            for call in init:
                self._set_clock(step.clock)
                send = partial(self._transact, deployer, account, call)
                outcome = self._read(account, deployer, Method(call.method, ()), send)
        if outcome.failure is not None or outcome.fault is not None:
            self.restore(before)
        return outcome

    def upgrade(self, step: Upgrade) -> Outcome:
        reason = self.runtime.machine.admit(step.artifact.code, step.artifact.details)
        return Outcome(fault=reason) if reason else super().upgrade(step)

    def upload(self, account: str, artifact: Artifact) -> None:
        """The part of a deployment that comes before its initialiser."""
        self.runtime.deploy(account, artifact.code)
        self.runtime.accounts[account].balance += deposits.opening_balance(artifact)

    def call(self, step: Call) -> Outcome:
        codec = self._codecs.get(self.address_of(step.to))
        if codec is None:
            return Outcome(fault=f"no contract is deployed as `{step.to}`")
        method = codec.interface.method(step.method)
        if method and method.paid and (brought := self._pay(step, method)):
            return brought
        return self.send_raw(step, codec.input(method, step.args) if method else b"{}")

    def send_raw(self, step: Call, arguments: bytes) -> Outcome:
        """Like `call`, with any bytes for input: what a careless or hostile client might send."""
        account = self.address_of(step.to)
        codec = self._codecs[account]
        method = codec.interface.method(step.method) or Method(step.method, ())
        self._set_clock(step.clock)
        if method.view and not step.value:
            return self._read(
                account, account, method, partial(self.runtime.view, account, step.method, arguments)
            )
        signer = self.address_of(step.caller)

        def transact(written: bytes, deposit: int) -> TransactionOutcome:
            return self._transact(
                signer, account, vm.FunctionCall(step.method, written, deposit, near.MAX_GAS)
            )

        send = partial(deposits.send, codec.demands, method, arguments, step.value, transact)
        return self._read(account, signer, method, send)

    def call_back(self, step: Call, answer: bytes | None) -> Outcome:
        """Runs a callback as if a peer had given this answer to the contract's promise, or had failed."""
        account = self.address_of(step.to)
        codec = self._codecs[account]
        method = codec.interface.method(step.method)
        assert method is not None
        self._set_clock(step.clock)
        result = vm.Panic("the peer failed") if answer is None else answer

        def transact(written: bytes, deposit: int) -> TransactionOutcome:
            call = vm.FunctionCall(step.method, written, deposit, near.MAX_GAS)
            return self.runtime.transact(account, account, call, promise_results=[result])

        send = partial(deposits.send, codec.demands, method, codec.input(method, step.args), 0, transact)
        return self._read(account, account, method, send)

    def _transact(self, signer: str, account: str, call: vm.FunctionCall) -> TransactionOutcome:
        """If a contract lacks a storage balance at its peer, the signer funds one and all starts again."""
        if not any(codec.may_call_out for codec in self._codecs.values()):
            return self.runtime.transact(signer, account, call)
        while True:
            before = _copied(self.runtime.accounts)
            transaction = self.runtime.transact(signer, account, call)
            # What a token brings is paid for by whoever sent it, not by the token.
            later = (each for each in transaction.receipts[1:] if not _is_brought(each))
            lacking = next((each for each in later if deposits.asked_for(each.failure) > 1), None)
            if lacking is None:
                return transaction
            self.runtime.accounts = before
            owner, amount = compact({"account_id": lacking.predecessor}), deposits.asked_for(lacking.failure)
            funding = vm.FunctionCall("storage_deposit", owner, amount + near.NEAR, near.MAX_GAS)
            funded = self.runtime.transact(signer, lacking.receiver, funding)
            if not isinstance(funded.result, bytes):
                return transaction

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        records = self.runtime.accounts[self.address_of(name)].storage
        return read_storage(records, layout_of(artifact), self._names)

    def snapshot(self) -> object:
        return _Snapshot(
            _copied(self.runtime.accounts), dict(self._codecs), self._names.copy(), self._known.copy()
        )

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, _Snapshot)
        self.runtime.accounts = _copied(snapshot.accounts)
        self._codecs = dict(snapshot.codecs)
        self._names = snapshot.names.copy()
        self._known = snapshot.known.copy()

    def _set_clock(self, clock: Clock) -> None:
        if (clock.time * 10**9).bit_length() > 64:
            raise Inapplicable(f"NEAR's clock counts nanoseconds in 64 bits, and cannot show {clock.time} s")
        self.runtime.height, self.runtime.timestamp_ns = clock.height, clock.time * 10**9


def _is_brought(receipt: ReceiptOutcome) -> bool:
    return any(
        isinstance(each, vm.FunctionCall) and each.method == "ft_on_transfer" for each in receipt.actions
    )


def _copied(accounts: Mapping[str, Account]) -> dict[str, Account]:
    return {name: account.copy() for name, account in accounts.items()}
