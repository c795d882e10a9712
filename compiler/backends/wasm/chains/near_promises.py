"""Generates promises on runtime/promises.wat: the capability calls of `crosscall.promise`, and our own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.wasm.chains.near_deposits import Deposits
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer, memory
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations import promises as operations
from proofforge.compiler.ir.operations.assets import Operation, operation_of
from proofforge.compiler.ir.operations.promises import PromiseCall, Request
from proofforge.compiler.ir.worst_case import worst_totals

_TERAGAS: Final = 10**12
LEAST_CALL_TGAS: Final = 5
_FEES_TGAS: Final = 3
"""For the receipts of a call and its callback."""
_PAYMENT_TGAS: Final = 9
"""A transfer to an implicit account pays ahead to create it, even if it exists."""
REFUND_TGAS: Final = 2 * _PAYMENT_TGAS
_MOST_ONWARD_TGAS: Final = 200
_MOST_INPUT_BYTES: Final = 4 << 20
_PROMISE: Final = "$promise.latest"
TOKEN_TGAS: Final = 10
"""The least that a call of a token gets."""
RESOLVE_TGAS: Final = 8
"""For a callback that ends a transfer. It must be enough for the largest code that an upgrade can bring."""


def gas(tgas: int) -> Node:
    return w.i64(tgas * _TERAGAS)


@dataclass(frozen=True)
class FunctionCall:
    """An action of a promise that the build makes for itself."""

    method: str
    tgas: int | Node
    """A node gives gas, not Tgas."""
    weight: int
    """Its share of the gas that is left over."""
    deposit: int = 0

    def add(self, unit: Unit, promise: Node, members: Sequence[tuple[str, t.Type, Node]]) -> Code:
        longest = json_writer.longest_object(unit.layout, [member[:2] for member in members])
        text = unit.program.reserve("$text", longest)
        written = json_writer.write(json_writer.object_pieces(unit, members))
        return [("global.set", "$out", text), *written, self._action(promise, text, _written(text), longest)]

    def add_text(self, promise: Node, text: str) -> Node:
        return self._action(promise, w.text(text.encode()), w.i32(len(text)), len(text))

    def add_written(self, promise: Node, start: Node) -> Node:
        """Its input lies between `start` and `$out`."""
        return self._action(promise, start, _written(start), _MOST_INPUT_BYTES)

    def _action(self, promise: Node, start: Node, size: Node, longest: int) -> Node:
        return w.call(
            "$promise_batch_action_function_call_weight",
            promise,
            *(w.i64(len(self.method)), w.widen(w.text(self.method.encode()))),
            *(w.at_most(longest, w.widen(size)), w.widen(start)),
            w.widen(w.text(self.deposit.to_bytes(16, "little"))),
            gas(self.tgas) if isinstance(self.tgas, int) else self.tgas,
            w.i64(self.weight),
        )


def _written(start: Node) -> Node:
    return ("i32.sub", ("global.get", "$out"), start)


def promises_made(statement: n.Stmt) -> int:
    if isinstance(statement, n.CapabilityCall) and statement.operation == operations.CALL:
        return 2 if PromiseCall.of(statement).callback else 1
    if operation_of(statement) is Operation.SEND:
        return 2
    return int(isinstance(statement, n.Send) or operation_of(statement) is Operation.BIND)


def onward_tgas(module: Module, deposits: Deposits) -> Mapping[str | None, int]:
    """By public name, what a method must set aside for its calls, its payments and its refund.

    A callback gets that on top of its own gas, or a caller who attached little could make it fail.
    """
    graph = CallGraph(module)
    onward: dict[str | None, int] = {}

    def set_aside(statement: n.Stmt) -> int:
        if isinstance(statement, n.Send):
            return _PAYMENT_TGAS
        if operation_of(statement) is Operation.SEND:
            return _FEES_TGAS + TOKEN_TGAS + RESOLVE_TGAS + REFUND_TGAS
        if not (isinstance(statement, n.CapabilityCall) and statement.operation == operations.CALL):
            return 0
        promise = PromiseCall.of(statement)
        later = onward.get(promise.callback.method, 0) if promise.callback else 0
        return _FEES_TGAS + LEAST_CALL_TGAS + promise.callback_tgas + later

    while True:
        totals = worst_totals(graph, set_aside)
        found = {
            f.public_name: int(min(totals[f.name] + REFUND_TGAS * deposits.refunds(f), _MOST_ONWARD_TGAS))
            for f in module.entrypoints
        }
        if found == onward:
            return onward
        onward = found


def generate(
    deposits: Deposits, onward: Mapping[str | None, int], unit: Unit, call: n.CapabilityCall, args: list[Node]
) -> tuple[Code, list[Node]]:
    sent, answered = n.declared_types(call)
    if call.operation == operations.RESULT:
        return _answer(unit, answered[0])
    if call.operation != operations.CALL:
        return [], [w.widen(w.call(f"$promise.{call.operation}"))]
    promise = PromiseCall.of(call)
    typed = list(zip(sent, args, strict=True))
    split = 1 + len(promise.request.names)
    unit.program.add(("global", _PROMISE, ("mut", w.I64), w.i64(0)))
    latest, nothing = ("global.get", _PROMISE), w.address("$deposit.nothing")
    deposit = w.text((1).to_bytes(16, "little")) if promise.request.confirm else nothing
    code: Code = [("global.set", _PROMISE, w.call("$promise.create", args[0]))]
    code += _add_call(unit, promise.request, typed[1:], 1, LEAST_CALL_TGAS, deposit)
    if promise.callback:
        stored = deposits.of(promise.callback.method).most_bytes
        deposit = w.call("$promise.prepay", latest, w.i64(stored)) if stored else nothing
        code.append(("global.set", _PROMISE, w.call("$promise.then", latest)))
        tgas = promise.callback_tgas + onward.get(promise.callback.method, 0)
        code += _add_call(unit, promise.callback, typed[split:], split, tgas, deposit)
    return code, []


def _add_call(
    unit: Unit, request: Request, args: list[tuple[t.Type, Node]], first: int, tgas: int, deposit: Node
) -> Code:
    """`args` start with the request's own, which is the statement's operand `first`."""
    members = [(name, *arg) for name, arg in zip(request.names, args, strict=False)]
    longest = json_writer.longest_object(unit.layout, [(name, type_) for name, type_, _ in members])
    method = request.method.encode()
    operands = (w.text(method), w.i32(len(method)), w.i32(longest), gas(tgas), deposit)
    return [
        ("global.set", "$out", unit.program.reserve("$text", longest)),
        *json_writer.write(json_writer.object_pieces(unit, members, first)),
        w.call("$promise.add_call", ("global.get", _PROMISE), *operands),
    ]


def _answer(unit: Unit, type_: t.Type) -> tuple[Code, list[Node]]:
    """The buffer leaves room for white space and needless escapes, and for the reader's look-ahead."""
    room = 2 * json_writer.longest_json(unit.layout, type_) + 256
    value = unit.program.reserve("$promise.value", unit.layout.size(type_))
    opened = w.call("$promise.open_answer", unit.program.reserve("$promise.answer", room + 8), w.i32(room))
    finish = w.call("$json.finish", opened, json_reader.read_value(unit, type_, value, w.part(0)))
    return [memory.zero(unit, t.lowered(type_), value), finish], [memory.read(unit.layout, type_, value)]
