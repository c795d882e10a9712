"""A contract on NEAR."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from . import json_values, near_token
from .calls import AnyCall, Call, Chain, Contract, Event, Outcome, Payment, Result
from .errors import BadArgument, ChainError
from .near_messages import NODE_PREFIX, NearLog, NearReply, NearRequest
from .values import Json, Plain, Type

_EVENT = "EVENT_JSON:"
_NOTICES = "proofforge-assets"
_LACK = re.compile(f'(?:{NODE_PREFIX})?(?=.{{257}})MissingDeposit: this call needs "([0-9]{{1,39}})" ')
"""It is longer than any failure's name may be."""
_STATED_VALUE = re.compile(rb'\{"\$value":"([0-9]+)"')
_STAKE_PER_BYTE = 10**19
_NONE_USED = b'"0"'
"""A token's answer when it has handed all of a payment back."""


class Near(Chain[NearRequest, NearReply, NearLog]):
    name = "near"
    value_bits = 128

    def retry(self, request: NearRequest, reply: NearReply) -> NearRequest | None:
        """The request with the deposit for storage that it lacked, or None if it lacked none."""
        lack, stated = _LACK.match(reply.panic or ""), _STATED_VALUE.match(request.args)
        deposit = int(lack[1]) + (int(stated[1]) if stated else 0) if lack else 0
        return (
            replace(request, deposit=deposit) if request.deposit < deposit <= request.most_deposit else None
        )

    def top_up(self, call: AnyCall, reply: NearReply) -> NearRequest | None:
        """What to send before a call is tried again, if a token brought it and storage was lacking."""
        section, lack = self._section(call.contract), _LACK.match(reply.panics.get(self.address, ""))
        # A later receipt of the contract can lack it too, when the entry has kept the payment.
        if not (lack and _brought(call) and reply.output == _NONE_USED):
            return None
        if int(lack[1]) > section["deposits"][call.method.name]["mostStorageBytes"] * _STAKE_PER_BYTE:
            return None
        deposit = int(lack[1]) + int(section["leastStorageDeposit"])
        return near_token.request("entry", self.address, "storage_deposit", deposit)

    def decode(self, call: Call[Result, Event], reply: NearReply) -> Outcome[Result, Event]:
        return super().decode(
            call, replace(reply, panic=self._entrys_panic(reply)) if _brought(call) else reply
        )

    def _entrys_panic(self, reply: NearReply) -> str | None:
        """Of a call that a token was to bring. The token answers with how much of the payment was used."""
        if reply.panic is not None:
            if near_token.lacks_tokens(reply.panic, self.address):
                return "InsufficientFunds"
            raise ChainError(f"the token refused the payment: {reply.panic.removeprefix(NODE_PREFIX)}")
        if reply.output != _NONE_USED:
            return None
        if self.address not in reply.panics:
            raise ChainError("the call failed, and the token handed the payment back")
        return reply.panics[self.address]

    def _deliver(
        self, transport: Callable[[NearRequest], NearReply], call: AnyCall, request: NearRequest
    ) -> NearReply:
        reply = transport(request)
        if (funding := self.top_up(call, reply)) and transport(funding).panic is None:
            return transport(request)
        while again := self.retry(request, reply):
            reply = transport(request := again)
        return reply

    def _request(self, call: AnyCall, section: Json, value: int) -> NearRequest:
        method = call.method
        name = section["initializer"] if method.mode == "init" else method.name
        members = json_values.write(method.params, call.args)
        if paid := _brought(call):
            if value:
                raise BadArgument(f"no value can be attached to `{name}`, which a token calls")
            others = {key: each for key, each in members.items() if method.paid.get(key) != paid.asset}
            message = json_values.compact({name: others}).decode()
            payment = {"receiver_id": self.address, "amount": str(paid.amount), "msg": message}
            return near_token.request("entry", self._token_of(paid.asset), "ft_transfer_call", 1, **payment)
        demand = section["deposits"][name] if method.mode == "entry" else {}
        # A deposit of one yoctoNEAR is never a payment by itself, so that one is sent with another.
        deposit = max(value, 2) if value else int(demand.get("confirm", False))
        stake = demand.get("mostStorageBytes", 0) * _STAKE_PER_BYTE
        if value == 1 or (stake and (value or demand["payable"])):
            members = {"$value": str(value), **members}
        args = json_values.compact(members)
        return NearRequest(method.mode, self.address, name, args, deposit, max(deposit, value + stake))

    def _failure(self, contract: Contract[Any], section: Json, reply: NearReply) -> str | None:
        if reply.panic is None or reply.panic in contract.failures:
            return reply.panic
        if _LACK.match(reply.panic):
            raise ChainError(reply.panic.removeprefix(NODE_PREFIX))
        return reply.panic.removeprefix(NODE_PREFIX)

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: NearReply) -> Plain:
        if not _brought(call):
            return json_values.read(type_, json.loads(reply.output))
        notices = {
            each["event"]: each["data"] for each in self._written(reply.logs) if each["standard"] == _NOTICES
        }
        return json_values.read(type_, notices["result"])

    def _logs(self, reply: NearReply) -> Iterable[NearLog]:
        return reply.logs

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[NearLog]
    ) -> Iterator[tuple[Type, Plain]]:
        for written in self._written(logs):
            is_own = written["standard"] == section["eventStandard"]
            if not is_own and written["standard"] in ("nep141", _NOTICES):
                continue
            # A later version may have more events. An earlier one may have given them its own standard.
            if event := contract.events.get(written["event"]):
                yield event, json_values.read(event, written["data"])
            elif not is_own:
                raise ValueError(f"an event is of the standard {written['standard']!r}")

    def _written(self, logs: Iterable[NearLog]) -> Iterator[Json]:
        for log in logs:
            if log.account == self.address and not log.failed and log.text.startswith(_EVENT):
                yield json.loads(log.text.removeprefix(_EVENT))


def _brought(call: AnyCall) -> Payment | None:
    """The payment in another's token. That token makes the call."""
    return next((paid for paid in call.paid if not paid.is_issued), None)
