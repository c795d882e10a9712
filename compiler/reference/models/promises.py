"""The meaning of `crosscall.promise`: receipts that run one by one, each as a transaction of its own.

They run in the order in which they become ready. The step's trace gains the events and payments of those
that succeed, and keeps the result of the first call.
"""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Final, NamedTuple, assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.contract.values import Json, Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.operations import promises as operations
from proofforge.compiler.ir.operations.promises import PromiseCall, Request
from proofforge.compiler.reference import tokens
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Invocation, Message, Result, World

_MOST_RECEIPTS: Final = 1_000
"""Each costs about 1 Tgas before it does anything, so no transaction pays for more."""
_NOTHING: Final = object()


class _Account(NamedTuple):
    """Stands for an account id, which only the chain can spell."""

    name: Value


@dataclass(frozen=True)
class _Answer:
    succeeded: bool
    json: Json = _NOTHING


@dataclass(frozen=True)
class _Receipt:
    sender: str
    receiver: str
    method: str
    arguments: Json
    then: _Receipt | None = None
    answer: _Answer | None = None


@dataclass(frozen=True)
class _Delivery(Message):
    ready: deque[_Receipt] = field(default_factory=deque)
    answer: _Answer | None = None


@dataclass
class _Outbox:
    """The promises of one call, which count only if it succeeds."""

    world: World
    message: Message
    receipts: list[_Receipt] = field(default_factory=list)

    def __call__(self, result: Result) -> Result:
        if isinstance(self.message, _Delivery):
            self.message.ready.extend(self.receipts)
            return result
        ready = deque(self.receipts)
        for _ in range(_MOST_RECEIPTS):
            if not ready:
                return result
            ran = self._deliver(ready.popleft(), ready)
            if ran.fault is not None:
                return ran
            result = replace(
                result,
                events=result.events + ran.events,
                payments=result.payments + ran.payments,
                movements=tokens.netted((*result.movements, *ran.movements)),
            )
        return Result(fault=f"the call led to more than {_MOST_RECEIPTS:,} receipts")

    def _deliver(self, receipt: _Receipt, ready: deque[_Receipt]) -> Result:
        deployed = self.world.contracts.get(receipt.receiver)
        function = deployed.entrypoint(receipt.method) if deployed else None
        ran, answer = Result(failure=f.PEER_FAILED), _Answer(succeeded=False)
        if function:
            parameters = t.StructType(
                "", tuple(t.Member(param.name, param.type) for param in function.params)
            )
            if isinstance(args := _decode(parameters, receipt.arguments), tuple):
                message = _Delivery(
                    receipt.sender, self.message.time, self.message.height, 0, ready, receipt.answer
                )
                ran = self.world.call(receipt.receiver, receipt.method, args, message)
            if ran.failure is None:
                answer = _Answer(
                    True, _NOTHING if ran.returns is None else _encode(function.results[0], ran.returns)
                )
        if receipt.then:
            ready.append(replace(receipt.then, answer=answer))
        return ran


def perform(invocation: Invocation, call: n.CapabilityCall, args: tuple[Value, ...]) -> tuple[Value, ...]:
    message = invocation.message
    answer = message.answer if isinstance(message, _Delivery) else None
    if call.operation == operations.IS_CALLBACK:
        return (answer is not None,)
    if call.operation == operations.SUCCEEDED:
        return (answer is not None and answer.succeeded,)
    if call.operation == operations.RESULT:
        if answer is None or (value := _decode(call.targets[0].type, answer.json)) is None:
            raise Failure(f.PEER_FAILED)
        return (value,)
    promise, me = PromiseCall.of(call), invocation.name
    encoded = iter([_encode(atom.type, value) for atom, value in zip(call.args[1:], args[1:], strict=True)])

    def receipt(receiver: str, request: Request) -> _Receipt:
        return _Receipt(me, receiver, request.method, {name: next(encoded) for name in request.names})

    first = receipt(str(args[0]), promise.request)
    then = receipt(me, promise.callback) if promise.callback else None
    _outbox(invocation).receipts.append(replace(first, then=then))
    return ()


def _outbox(invocation: Invocation) -> _Outbox:
    follow_ups = invocation.transaction.follow_ups
    for follow_up in follow_ups:
        if isinstance(follow_up, _Outbox):
            return follow_up
    follow_ups.append(outbox := _Outbox(invocation.world, invocation.message))
    return outbox


def _encode(type_: t.Type, value: Value) -> Json:
    parts = [_encode(*item) for item in values.items(type_, value)]
    match type_ := t.portable(type_):
        case t.AddressType():
            return _Account(value) if value else ""
        case t.StructType():
            return {member.name: part for member, part in zip(type_.fields, parts, strict=True)}
        case t.ArrayType() | t.BoundedListType():
            return parts
        case t.OptionalType():
            return parts[0] if parts else None
        case t.IntType() | t.SignedType():
            return values.to_json(type_, value)
        case t.BoolType() | t.HashType() | t.StringType() | t.BytesType() | t.EnumType():
            return values.to_json(type_, value)
        case _:
            assert_never(type_)


def _decode(type_: t.Type, json: Json) -> Value | None:
    """None unless NEAR's JSON for one type is also JSON for this one, as peers may declare other types."""
    value: Value | None
    match type_ := t.portable(type_):
        case t.AddressType():
            value = json.name if isinstance(json, _Account) else "" if json == "" else None
        case t.BoolType() | t.StringType():
            value = json
        case t.IntType(bits) | t.SignedType(bits):
            value = json if bits <= 32 else int(json) if _spelt("0|-?[1-9][0-9]{0,77}", json) else None
        case t.HashType() | t.BytesType():
            value = bytes.fromhex(json[2:]) if _spelt("0x([0-9a-fA-F]{2})*", json) else None
        case t.EnumType(_, members):
            value = members.index(json) if json in members else None
        case t.StructType(_, fields):
            named = isinstance(json, dict) and json.keys() <= {member.name for member in fields}
            value = _all([_decode(each.type, json.get(each.name)) for each in fields]) if named else None
        case t.OptionalType(inner):
            value = () if json is None else _all([_decode(inner, json)])
        case t.ArrayType(element) | t.BoundedListType(element):
            value = _all([_decode(element, item) for item in json]) if isinstance(json, list) else None
        case _:
            assert_never(type_)
    return value if values.fits(type_, value) else None


def _spelt(pattern: str, json: Json) -> bool:
    return isinstance(json, str) and re.fullmatch(pattern, json) is not None


def _all(parts: list[Value | None]) -> Value | None:
    present = tuple(part for part in parts if part is not None)
    return present if len(present) == len(parts) else None
