"""Turns steps into the transactions and queries of a CosmWasm chain, and their receipts into outcomes."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import failures
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.cosmwasm.app import Actor, App, Place, Receipt, Rejection, binary
from proofforge.harnesses.cosmwasm.codec import CosmWasmCodec, sent_result
from proofforge.harnesses.cosmwasm.foreign_codec import ForeignCodec
from proofforge.harnesses.cosmwasm.storage import read_storage
from proofforge.harnesses.cosmwasm.tokens import Tokens, bank_transfers
from proofforge.harnesses.cosmwasm.wallet import Token, Wallet
from proofforge.harnesses.protocol import (
    Call,
    Chain,
    Clock,
    CreateAsset,
    Created,
    Deploy,
    Emitted,
    Inapplicable,
    Movement,
    Outcome,
    Payment,
    ReadBalance,
    Transfer,
    Upgrade,
    net_movements,
)
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import layout_of
from proofforge.harnesses.wire.errors import Undecodable

_REFUSED_BY_THE_BANK = re.compile(
    r"(: insufficient funds|: invalid coins|not allowed to receive funds: unauthorized)$|invalid to address: "
)
_INSTANCES_PER_PLACE = 2**32
"""Leaves room for the contracts that a contract makes."""
_FIRST_UPGRADE = 2**24
"""A code id above those of the places."""
_UNAUTHORIZED = ("sdk", 4)
_MINTER = "the bank's minter"


def nth_place(code_id: int) -> Place:
    instance_id = code_id * _INSTANCES_PER_PLACE
    return Place(addresses.of_instance(code_id, instance_id), code_id, instance_id)


class CosmWasmChain(Chain):
    def __init__(self, app: App, contracts: Iterable[str]) -> None:
        self.app = app
        self._codecs: dict[str, CosmWasmCodec] = {}
        self._places: dict[str, Place] = {}
        self._addresses: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._created: dict[str, str] = {}
        """The addresses that steps have bound, by name."""
        self._tokens = Tokens()
        self._upgrades = itertools.count(_FIRST_UPGRADE)
        for name in contracts:
            self.place_of(name)

    def address_of(self, name: str) -> str:
        if name in self._created:
            return self._created[name]
        if name not in self._addresses:
            self._name(name, addresses.of_actor(name))
        return self._addresses[name]

    def actor(self, name: str) -> Actor:
        return Actor(self.address_of(name), addresses.key_of(name))

    def name_of(self, address: str) -> str:
        bound = (name for name, known in self._created.items() if known == address)
        return next(bound, self._names.get(address, address))

    def place_of(self, name: str) -> Place:
        """Code ids count from 1, in the order in which contracts are named."""
        if name not in self._places:
            place = nth_place(len(self._places) + 1)
            if name not in self._addresses:
                self._name(name, place.address)
            self._places[name] = Place(self._addresses[name], place.code_id, place.instance_id)
        return self._places[name]

    def token_of(self, name: str) -> Token:
        denom = self._tokens.denoms.get(name)
        return Token.of_bank(denom) if denom else Token.of_cw20(name and self.address_of(name))

    def deploy(self, step: Deploy) -> Outcome:
        deployer, place = self.actor(step.caller), self.place_of(step.name)
        if refused := self.app.upload(deployer, place.code_id, step.artifact.code).rejection:
            return Outcome(fault=f"the module was not stored: {refused.text}")
        codec = self._codec(step.artifact)
        args, bound = list(step.args), {}
        for asset in (each for each in codec.interface.assets if each.bound_by):
            at = [param.name for param in codec.interface.init_params].index(asset.bound_by or "")
            bound[asset.name] = self.token_of(str(args[at]))
            args[at] = str(bound[asset.name])
        message = {
            "code_id": place.code_id,
            "msg": binary(codec.init_message(args)),
            "funds": _coins(step.value, codec),
            "label": "contract",
            "admin": deployer.address,
        }
        receipt = self.app.instantiate(deployer, place, message, _checked(step.clock))
        if receipt.rejection is None:
            self._codecs[step.name], self._tokens.bound[step.name] = codec, bound
            if codec.interface.issued or step.name in self._tokens.silent:
                self._tokens.balances[place.address] = {}
        return self._outcome(receipt, codec, None, step)

    def upgrade(self, step: Upgrade) -> Outcome:
        sender, code_id, old = self.actor(step.caller), next(self._upgrades), self._codecs[step.name]
        if refused := self.app.upload(sender, code_id, step.artifact.code).rejection:
            return Outcome(fault=f"the module was not stored: {refused.text}")
        codec = self._codec(step.artifact)
        message = binary(codec.migrate_message(step.args))
        fields = {"contract_addr": self.address_of(step.name), "new_code_id": code_id, "msg": message}
        receipt = self.app.transact(sender, {"wasm": {"migrate": fields}}, _checked(step.clock))
        rejection = receipt.rejection
        if rejection and (rejection.codespace, rejection.code) == _UNAUTHORIZED:
            return Outcome(failure=failures.NOT_DEPLOYER, cost=receipt.vm_gas)
        self._codecs[step.name] = old if rejection else codec
        return self._outcome(receipt, codec, None, step)

    def create_asset(self, step: CreateAsset) -> Outcome:
        if step.token:
            self._tokens.silent.add(step.name)
            made, giver = self.deploy(step.token), step.token.caller
        else:
            self._tokens.add_coin(step.name)
            made, giver = Outcome(), _MINTER
        for holder, amount in step.balances:
            if made.failure is None and made.fault is None:
                made = self.transfer(Transfer(step.name, holder, amount, giver, step.clock))
        trouble = made.fault or made.failure
        return Outcome(fault=trouble and f"the token `{step.name}` could not be set up: {trouble}")

    def transfer(self, step: Transfer) -> Outcome:
        wallet, token, sender = self._wallet(step.clock), self.token_of(step.token), self.actor(step.caller)
        to = self.address_of(step.to)
        receipt = wallet.transfer(sender, token, to, step.amount, mints=step.caller == _MINTER)
        try:
            if receipt.rejection is None:
                return Outcome(movements=self._movements(receipt, step.clock), cost=receipt.vm_gas)
            # Each token has its own words for it.
            if wallet.balance(token, sender.address) < step.amount:
                return Outcome(failure=failures.INSUFFICIENT_FUNDS, cost=receipt.vm_gas)
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}")
        return Outcome(fault=receipt.rejection.text, cost=receipt.vm_gas)

    def read_balance(self, step: ReadBalance) -> Outcome:
        try:
            return Outcome(
                self._wallet(step.clock).balance(self.token_of(step.token), self.address_of(step.holder))
            )
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}")

    def call(self, step: Call) -> Outcome:
        codec = self._codecs.get(step.to)
        if codec is None:
            return Outcome(fault=f"no contract is deployed as `{step.to}`")
        known = codec.interface.method(step.method)
        method = known or Method(step.method, ())
        if method.view and step.value:
            raise Inapplicable("a CosmWasm query cannot carry funds")
        if method.paid:
            try:
                return self._outcome(self._pay(step, codec, method), codec, method, step)
            except Undecodable as error:
                return Outcome(fault=f"undecodable reply: {error}")
        message = codec.message(method, step.args if known else ())
        if (first := codec.message_before(method, step.args)) is None:
            return self.send_raw(step, message, query=method.view)
        before = self.snapshot()
        prepared = self._send(replace(step, value=0), first)
        if prepared.rejection and not codec.failure(prepared.rejection):
            return Outcome(fault=prepared.rejection.text, cost=prepared.vm_gas)
        outcome = self.send_raw(step, message)
        if outcome.failure is not None and prepared.rejection is None:
            self.restore(before)
        return outcome

    def call_and_bind(self, step: Call, created: Created) -> Outcome:
        """The contract is the one whose address the call answers with, or else the one that it makes."""
        codec = self._codecs[step.to]
        method = codec.interface.method(step.method) or Method(step.method, ())
        receipt = self._send(step, codec.message(method, step.args), query=method.view)
        if receipt.rejection is None:
            found = [
                dict(e.attributes)["_contract_address"] for e in receipt.events if e.type == "instantiate"
            ]
            with suppress(Undecodable):
                if isinstance(answer := codec.result(method, receipt.data or None), str) and answer:
                    found = [answer if addresses.read(answer) else self.address_of(answer)]
            if len(found) != 1:
                return Outcome(fault=f"`{step.method}` gives no address, and makes {len(found)} contracts")
            if (name := self.name_of(found[0])) not in (found[0], created.name):
                return Outcome(
                    fault=f"`{step.method}` returned `{name}`, which cannot also be `{created.name}`"
                )
            self._created[created.name] = found[0]
            self._codecs[created.name] = self._codec(
                replace(created.artifact, details={**created.artifact.details, "denom": codec.denom})
            )
        outcome = self._outcome(receipt, codec, None, step)
        return outcome if receipt.rejection else replace(outcome, returns=created.name)

    def send_raw(self, step: Call, message: bytes, *, query: bool = False) -> Outcome:
        """Like `call`, with any bytes for a message: what a careless or hostile client might send."""
        codec, receipt = self._codecs[step.to], self._send(step, message, query=query)
        method = codec.interface.method(step.method) or Method(step.method, ())
        return self._outcome(receipt, codec, method, step)

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        contract, layout = self.address_of(name), layout_of(artifact)
        return read_storage(self.app, contract, layout, predicted, self.address_of, self.name_of)

    def address_id(self, name: str) -> bytes:
        return (addresses.read(self.address_of(name)) or b"").rjust(32, b"\0")

    def snapshot(self) -> object:
        return dict(self._codecs), self.app.snapshot(), dict(self._created), self._tokens.copy()

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._codecs, self._created = dict(snapshot[0]), dict(snapshot[2])
        self._tokens = snapshot[3].copy()
        self.app.restore(snapshot[1])

    def close(self) -> None:
        self.app.close()

    def _name(self, name: str, address: str) -> None:
        self._addresses[name], self._names[address] = address, name

    def _codec(self, artifact: Artifact) -> CosmWasmCodec:
        kind = ForeignCodec if artifact.details.get("foreign") else CosmWasmCodec
        return kind(artifact, self.address_of, self.name_of)

    def _send(self, step: Call, message: bytes, *, query: bool = False) -> Receipt:
        fields: dict[str, Json] = {"contract_addr": self.address_of(step.to), "msg": binary(message)}
        if query:
            return self.app.query({"wasm": {"smart": fields}}, _checked(step.clock))
        fields["funds"] = _coins(step.value, self._codecs[step.to])
        return self.app.transact(self.actor(step.caller), {"wasm": {"execute": fields}}, _checked(step.clock))

    def _wallet(self, clock: Clock) -> Wallet:
        return Wallet(self.app, _checked(clock))

    def _pay(self, step: Call, codec: CosmWasmCodec, method: Method) -> Receipt:
        """A CW20 brings the call itself where it can, and is otherwise pulled."""
        wallet, sender, contract = self._wallet(step.clock), self.actor(step.caller), self.address_of(step.to)
        bound, paid = self._tokens.bound[step.to], dict[Token, int]()
        for param, amount in zip(method.params, step.args, strict=True):
            token = next((bound.get(each.asset) for each in method.paid if each.param == param.name), None)
            if token and isinstance(amount, int) and amount:
                paid[token] = amount
        for token, amount in paid.items() if len(method.paid) == 1 and not step.value else ():
            if not token.is_coin and wallet.balance(token, sender.address) >= amount:
                receipt = wallet.send(
                    sender, token, contract, amount, codec.message_to_send(method, step.args)
                )
                return replace(receipt, data=sent_result(receipt, contract))
        return wallet.pay(sender, contract, codec.message(method, step.args), _coins(step.value, codec), paid)

    def _outcome(
        self, receipt: Receipt, codec: CosmWasmCodec, method: Method | None, step: Deploy | Call | Upgrade
    ) -> Outcome:
        cost = receipt.vm_gas
        if receipt.rejection:
            failure = _failure(receipt.rejection, codec)
            return Outcome(failure=failure, fault=None if failure else receipt.rejection.text, cost=cost)
        try:
            returns = codec.result(method or Method("instantiate", ()), receipt.data or None)
            events, movements = tuple(self._events(receipt)), self._movements(receipt, step.clock)
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}", cost=cost)
        payments = tuple(
            Payment(self.name_of(recipient), amount)
            for sender, recipient, denom, amount in bank_transfers(receipt)
            if denom == codec.denom and sender != self.address_of(step.caller)
        )
        return Outcome(returns, events, payments, cost=cost, movements=movements)

    def _movements(self, receipt: Receipt, clock: Clock) -> tuple[Movement, ...]:
        """A step can give a CW20 only to someone whom the run has named."""
        holders = {*self._addresses.values(), *self._created.values()}
        changes = list(self._tokens.coin_changes(receipt))
        for token, holder, change in self._tokens.cw20_changes(receipt, self._wallet(clock), sorted(holders)):
            changes.append((self.name_of(token), holder, change))
        return net_movements((token, self.name_of(holder), change) for token, holder, change in changes)

    def _events(self, receipt: Receipt) -> Iterator[Emitted]:
        """A contract that another one made has no interface, so its events are passed over."""
        for event in receipt.events:
            if event.type.partition("-")[0] == "wasm":
                emitter = self.name_of(dict(event.attributes)["_contract_address"])
                if emitter in self._codecs and emitter not in self._tokens.silent:
                    yield from self._codecs[emitter].events(event, emitter)


def _coins(amount: int, codec: CosmWasmCodec) -> list[Json]:
    return [{"denom": codec.denom, "amount": str(amount)}] if amount else []


def _failure(rejection: Rejection, codec: CosmWasmCodec) -> str | None:
    if rejection.codespace == "sdk" and _REFUSED_BY_THE_BANK.search(rejection.text):
        return failures.PAYMENT_FAILED
    return codec.failure(rejection)


def _checked(clock: Clock) -> Clock:
    if not 0 < clock.time * 10**9 < 2**63:
        raise Inapplicable(
            f"wasmd's clock counts nanoseconds from 1 to 2**63, and cannot show {clock.time} s"
        )
    if not 0 < clock.height < 2**63:
        raise Inapplicable(f"wasmd counts blocks from 1 to 2**63, and has no block {clock.height}")
    return clock
