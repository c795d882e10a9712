"""What NEAR's embedded chain and its node share: the steps with tokens, and upgrades."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace

from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.near import upgrades, vm
from proofforge.harnesses.near.accounts import AccountNames
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.outcomes import OutcomeReader
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.near.wallet import Wallet, left_owed
from proofforge.harnesses.protocol import (
    Call,
    Chain,
    Clock,
    CreateAsset,
    Deploy,
    Outcome,
    ReadBalance,
    Transfer,
    Upgrade,
    net_movements,
)
from proofforge.harnesses.wire.errors import Undecodable


@dataclass
class Known:
    """What a harness has learnt of a run's contracts, by account."""

    balances: dict[str, dict[str, int]] = field(default_factory=dict)
    """As each token last told them."""
    bound: dict[str, dict[str, str]] = field(default_factory=dict)
    """The token of each asset."""
    only_tokens: set[str] = field(default_factory=set)
    """They stand for an asset, and nothing else that they do belongs to a trace."""
    keyless: set[str] = field(default_factory=set)
    """They have recorded their deployer, who thus needs no key of theirs."""

    def copy(self) -> "Known":
        return deepcopy(self) if any(vars(self).values()) else Known()


class TokenChain(Chain):
    def __init__(self, names: AccountNames, wallet: Wallet) -> None:
        self._names = names
        self._wallet = wallet
        self._codecs: dict[str, NearCodec] = {}
        self._known = Known()

    @abstractmethod
    def _signer(self, actor: str) -> str:
        """The account, which then exists."""

    @abstractmethod
    def _send(self, signer: str, receiver: str, *actions: vm.KeylessAction) -> TransactionOutcome: ...

    def _set_clock(self, clock: Clock) -> None:
        """A node keeps its own."""

    def address_id(self, name: str) -> bytes:
        return self._names.address_id(name)

    def create_asset(self, step: CreateAsset) -> Outcome:
        assert step.token
        token = self._names.place(step.name, step.token.caller)
        self._known.only_tokens.add(token)
        self._known.balances[token] = {}
        made = [self.deploy(step.token)]
        for holder, amount in step.balances if made[0].failure is None and made[0].fault is None else ():
            made.append(self.transfer(Transfer(step.name, holder, amount, step.token.caller, step.clock)))
        trouble = next(filter(None, (each.fault or each.failure for each in made)), None)
        return Outcome(fault=trouble and f"the token `{step.name}` could not be set up: {trouble}")

    def transfer(self, step: Transfer) -> Outcome:
        self._set_clock(step.clock)
        token, to = map(self._names.address_of, (step.token, step.to))
        signer = self._signer(step.caller)
        return self._read(
            token,
            signer,
            Method("ft_transfer", ()),
            lambda: self._wallet.transfer(signer, token, to, step.amount),
        )

    def read_balance(self, step: ReadBalance) -> Outcome:
        self._set_clock(step.clock)
        try:
            return Outcome(self._wallet.balance(*map(self._names.address_of, (step.token, step.holder))))
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}")

    def upgrade(self, step: Upgrade) -> Outcome:
        self._set_clock(step.clock)
        account, signer = self._names.address_of(step.name), self._signer(step.caller)
        old = self._codecs[account]
        new = self._codecs[account] = NearCodec(step.artifact, old.address_of, old.name_of)
        change = upgrades.Change(old.artifact, step.artifact, new.migration_input(step.args))

        def send() -> TransactionOutcome:
            if account in self._known.keyless and old.interface.upgradeable:
                return self._send(signer, account, change.by_deployer())
            # Only the deployer holds the account's key. Anyone else can sign only as themselves.
            if signer != account.partition(".")[2]:
                return self._send(signer, account, *change.by_key())
            self._send(signer, account, vm.Transfer(change.stake))
            return self._send(account, account, *change.by_key())

        outcome = self._read(account, signer, upgrades.MIGRATION, lambda: upgrades.named(send()))
        if outcome.failure is not None or outcome.fault is not None:
            self._codecs[account] = old
        return outcome

    def _note_deployment(self, step: Deploy, account: str) -> None:
        interface = step.artifact.interface
        named = {param.name: arg for param, arg in zip(interface.init_params, step.args, strict=False)}
        bindings = (
            (asset.name, named[asset.bound_by]) for asset in interface.assets if asset.bound_by in named
        )
        if bound := {name: self._names.address_of(str(token)) for name, token in bindings if token}:
            self._known.bound[account] = bound
        if interface.issued:
            self._known.balances[account] = {}
        if interface.upgradeable:
            self._known.keyless.add(account)

    def _pay(self, step: Call, method: Method) -> Outcome | None:
        """None unless another's token must bring the call."""
        account = self._names.address_of(step.to)
        bound, codec = self._known.bound.get(account, {}), self._codecs[account]
        named = {param.name: arg for param, arg in zip(method.params, step.args, strict=False)}
        paid = next((each for each in method.paid if each.asset in bound and named[each.param]), None)
        if paid is None or step.value:
            return None
        self._set_clock(step.clock)
        message, amount = codec.message(method, step.args, paid.param), named[paid.param]
        assert isinstance(amount, int)
        signer, token = self._signer(step.caller), bound[paid.asset]
        return self._read(
            account, signer, method, lambda: self._wallet.pay(signer, token, account, amount, message, codec)
        )

    def _reader(self) -> OutcomeReader:
        return OutcomeReader(self._codecs, self._names.name_of, self._known.only_tokens)

    def _read(
        self, account: str, signer: str, method: Method, send: Callable[[], TransactionOutcome]
    ) -> Outcome:
        """What stays owed is claimed, as its recipient would. That has no part in the cost."""
        try:
            transaction = send()
            outcome = self._reader().outcome(self._codecs[account], method, transaction)
            if not self._known.balances or (method.view and len(transaction.receipts) == 1):
                return outcome
            claims = [self._wallet.claim(signer, *owed) for owed in dict.fromkeys(left_owed(transaction))]
            receipts = (receipt for each in (transaction, *claims) for receipt in each.receipts)
            reached = {
                each.receiver for each in receipts if each.failure is None
            } & self._known.balances.keys()
            return replace(outcome, movements=net_movements(c for t in reached for c in self._changes(t)))
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}")

    def _changes(self, token: str) -> Iterator[tuple[str, str, int]]:
        """Nobody can have received anything before being named."""
        before = self._known.balances[token]
        for name, account in list(self._names.accounts.items()):
            balance = self._wallet.balance(token, account)
            yield self._names.name_of(token), name, balance - before.get(account, 0)
            before[account] = balance
