"""A CosmWasm chain in memory: contracts, their storage and the bank. A call commits whole or not at all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from proofforge.compiler import failures
from proofforge.compiler.interface import Method
from proofforge.compiler.values import Json
from proofforge.harnesses.cosmwasm import addresses, wasmd
from proofforge.harnesses.cosmwasm.codec import CosmWasmCodec
from proofforge.harnesses.cosmwasm.vm import Execution, Invocation, Vm
from proofforge.harnesses.protocol import Call, Chain, Clock, Deploy, Inapplicable, Outcome, Payment
from proofforge.harnesses.wasm.json_values import Undecodable, brief

_TRANSACTION = {"index": 0, "hash": "A" * 43 + "="}


@dataclass(frozen=True)
class _Contract:
    name: str
    code: bytes
    codec: CosmWasmCodec
    storage: dict[bytes, bytes]
    coins: Counter[str]
    """Only contracts' balances are kept. Every actor has plenty."""

    def copy(self) -> "_Contract":
        return replace(self, storage=dict(self.storage), coins=self.coins.copy())


class CosmWasmChain(Chain):
    def __init__(self, machine: Vm, contracts: Iterable[str]) -> None:
        self._machine = machine
        self._contracts: dict[str, _Contract] = {}
        self._addresses = {name: addresses.derive(name, contract=True) for name in contracts}
        self._names = {address: name for name, address in self._addresses.items()}

    def address_of(self, name: str, *, contract: bool = False) -> str:
        if name not in self._addresses:
            self._addresses[name] = address = addresses.derive(name, contract=contract)
            self._names[address] = name
        return self._addresses[name]

    def name_of(self, address: str) -> str:
        return self._names.get(address, address)

    def deploy(self, step: Deploy) -> Outcome:
        if reason := self._machine.store_code(step.artifact.code):
            return Outcome(fault=reason)
        self.address_of(step.name, contract=True)
        codec = CosmWasmCodec(step.artifact, self.address_of, self.name_of)
        contract = _Contract(step.name, step.artifact.code, codec, {}, Counter())
        call = Call("instantiate", caller=step.caller, to=step.name, clock=step.clock)
        outcome = self._invoke(
            contract, "instantiate", Method(call.method, ()), codec.init_message(step.args), call
        )
        if outcome.failure is None and outcome.fault is None:
            self._contracts[step.name] = contract
        return outcome

    def call(self, step: Call) -> Outcome:
        contract = self._contracts.get(step.to)
        if contract is None:
            return Outcome(fault=f"no contract is deployed as `{step.to}`")
        known = contract.codec.interface.method(step.method)
        method = known or Method(step.method, ())
        if method.view and step.value:
            raise Inapplicable("a CosmWasm query cannot carry funds")
        message = contract.codec.message(method, step.args if known else ())
        return self._invoke(contract, "query" if method.view else "execute", method, message, step)

    def send_raw(self, step: Call, message: bytes, *, query: bool = False) -> Outcome:
        """Like `call`, with any bytes for a message: what a careless or hostile client might send."""
        contract = self._contracts[step.to]
        method = contract.codec.interface.method(step.method) or Method(step.method, ())
        return self._invoke(contract, "query" if query else "execute", method, message, step)

    def snapshot(self) -> object:
        return tuple(contract.copy() for contract in self._contracts.values())

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._contracts = {contract.name: contract.copy() for contract in snapshot}

    def _invoke(
        self,
        contract: _Contract,
        entry: Literal["instantiate", "execute", "query"],
        method: Method,
        message: bytes,
        step: Call,
    ) -> Outcome:
        funds = [{"denom": contract.codec.denom, "amount": str(step.value)}] if step.value else []
        info = None if entry == "query" else {"sender": self.address_of(step.caller), "funds": funds}
        env = _env(self.address_of(contract.name), step.clock, None if entry == "query" else _TRANSACTION)
        execution = self._machine.run(contract.code, Invocation(entry, env, info, message), contract.storage)
        cost = execution.gas_used
        if execution.aborted is not None:
            return Outcome(fault=execution.aborted, cost=cost)
        try:
            match execution.reply:
                case {"error": str(name), **rest} if name and not rest:
                    return Outcome(failure=name, cost=cost)
                case {"ok": answer, **rest} if not rest and entry == "query":
                    return Outcome(contract.codec.result(method, wasmd.read_binary(answer)), cost=cost)
                case {"ok": answer, **rest} if not rest:
                    return self._settle(contract, method, step.value, execution, wasmd.read_response(answer))
            raise Undecodable(f"expected `ok` or `error`, found {brief(execution.reply)}")
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}", cost=cost)

    def _settle(
        self, contract: _Contract, method: Method, value: int, execution: Execution, response: wasmd.Response
    ) -> Outcome:
        returns = contract.codec.result(method, response.data)
        events = tuple(contract.codec.event(event, contract.name) for event in response.events)
        payments = tuple(Payment(self.name_of(send.to), send.amount) for send in response.sends)
        denom = contract.codec.denom
        left = contract.coins[denom] + value
        for send, payment in zip(response.sends, payments, strict=True):
            if send.denom != denom or send.amount > left or not addresses.is_valid(send.to):
                return Outcome(failure=failures.PAYMENT_FAILED, cost=execution.gas_used)
            if payment.to != contract.name:
                left -= send.amount

        contract.coins[denom] = left
        for payment in payments:
            if payment.to != contract.name and payment.to in self._contracts:
                self._contracts[payment.to].coins[denom] += payment.amount
        for key, stored in execution.writes.items():
            if stored is None:
                contract.storage.pop(key, None)
            else:
                contract.storage[key] = stored
        return Outcome(returns, events, payments, cost=execution.gas_used)


def _env(address: str, clock: Clock, transaction: Json) -> Json:
    if (clock.time * 10**9).bit_length() > 64:
        raise Inapplicable(f"CosmWasm's clock counts nanoseconds in 64 bits, and cannot show {clock.time} s")
    block = {"height": clock.height, "time": str(clock.time * 10**9), "chain_id": "proofforge-1"}
    return {"block": block, "transaction": transaction, "contract": {"address": address}}
