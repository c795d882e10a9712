"""A contract on a CosmWasm chain."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import json_values
from .calls import AnyCall, Chain, Contract, Mode
from .errors import BadArgument, ChainError
from .values import Json, Plain, Type, lower

_WASMD_SUFFIX = re.compile(r": (?:instantiate|execute|query) wasm contract failed")
_SHORT_OF_COINS = re.compile(r"message index: \d+: spendable balance .*: insufficient funds")
_RESERVED_KEY = re.compile(r"_|(authz_)?msg_index$")


@dataclass(frozen=True)
class CosmWasmRequest:
    mode: Mode
    """For `instantiate`, `execute` or `query`."""
    contract: str
    message: bytes
    funds: Sequence[Mapping[str, str]]
    """Each coin has its `denom` and `amount`."""
    before: Sequence["CosmWasmRequest"] = ()
    """The allowances for a payment in CW20s. Execute them first, in the same transaction."""


@dataclass(frozen=True)
class CosmWasmEvent:
    """As a node gives it: the type starts with `wasm-`, and `_contract_address` is an attribute."""

    type: str
    attributes: Mapping[str, str]


@dataclass(frozen=True)
class CosmWasmReply:
    output: bytes = b""
    """A query's answer, or the `data` of the response to the last message."""
    events: Sequence[CosmWasmEvent] = ()
    error: str | None = None
    """The contract's error, alone or within wasmd's sentence about it."""


class CosmWasm(Chain[CosmWasmRequest, CosmWasmReply, CosmWasmEvent]):
    name = "cosmwasm"
    value_bits = 128

    def _request(self, call: AnyCall, section: Json, value: int) -> CosmWasmRequest:
        method = call.method
        args = json_values.write(method.params, call.args)
        message = json_values.compact(args if method.mode == "init" else {method.name: args})
        coins, before = {section["denom"]: value}, []
        for paid in (each for each in call.paid if not each.is_issued):
            kind, _, name = self._token_of(paid.asset).partition(":")
            if kind == "native":
                coins[name] = coins.get(name, 0) + paid.amount
            elif kind == "cw20":
                allowance = {"increase_allowance": {"spender": self.address, "amount": str(paid.amount)}}
                before.append(CosmWasmRequest("entry", name, json_values.compact(allowance), []))
            else:
                raise BadArgument(f"the token of `{paid.asset}` must be native:DENOM or cw20:ADDRESS")
        # The SDK refuses coins that are out of order.
        funds = [{"denom": denom, "amount": str(amount)} for denom, amount in sorted(coins.items()) if amount]
        return CosmWasmRequest(method.mode, self.address, message, funds, before)

    def _failure(self, contract: Contract[Any], section: Json, reply: CosmWasmReply) -> str | None:
        if reply.error is None or reply.error in contract.failures:
            return reply.error
        if suffix := _WASMD_SUFFIX.search(reply.error):
            before = f": {reply.error[: suffix.start()]}"
            if names := [name for name in contract.failures if before.endswith(f": {name}")]:
                return max(names, key=len)
        elif contract.document["assets"] and _SHORT_OF_COINS.search(reply.error):
            return "InsufficientFunds"
        raise ChainError(reply.error)

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: CosmWasmReply) -> Plain:
        return json_values.read(type_, json.loads(reply.output))

    def _logs(self, reply: CosmWasmReply) -> Iterable[CosmWasmEvent]:
        return reply.events

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[CosmWasmEvent]
    ) -> Iterator[tuple[Type, Plain]]:
        for log in logs:
            if log.type.startswith("wasm-") and log.attributes.get("_contract_address") == self.address:
                event = contract.events.get(log.type.removeprefix("wasm-").removeprefix("event."))
                if event is None:
                    continue  # It is a later version's, or the result of a call that a CW20 brought.
                keys = {name: f"field.{name}" if _RESERVED_KEY.match(name) else name for name in event.names}
                written = {name: json.loads(log.attributes[key]) for name, key in keys.items()}
                yield event, json_values.read(event, written)


class Cw20:
    """A token that a contract holds, or a contract that issues its own. A refusal raises `ChainError`."""

    def __init__(self, address: str, transport: Callable[[CosmWasmRequest], CosmWasmReply]) -> None:
        self.address = address
        self._transport = transport

    def balance_of(self, holder: str) -> int:
        output = self._ask("view", {"balance": {"address": holder}})
        try:
            return json_values.read_digits(json.loads(output)["balance"])
        except (ValueError, LookupError, TypeError) as error:
            raise ChainError(f"{self.address} does not answer `balance`") from error

    def transfer(self, to: str, amount: int) -> None:
        lower(Type("uint", 128), amount, "the amount")
        self._ask("entry", {"transfer": {"recipient": to, "amount": str(amount)}})

    def _ask(self, mode: Mode, message: Json) -> bytes:
        reply = self._transport(CosmWasmRequest(mode, self.address, json_values.compact(message), []))
        if reply.error is not None:
            raise ChainError(reply.error)
        return reply.output
