"""A step as a tree of calls, writes, events and prints, each with its source line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import FunctionKind
from proofforge.compiler.reference.tokens import amounts_paid
from proofforge.compiler.reference.tracing import MOST_RECORDS, Access, Called, Performed, Printed, Recording
from proofforge.testkit.debugging import notation
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.running.results import SourceLine

Kind = Literal["call", "write", "event", "print", "payment", "operation", "failure", "note"]

_WIDEST_COLUMN = 72
_MOST_IN_MESSAGES = 30


@dataclass(frozen=True, repr=False)
class TraceNode:
    """`str` draws the tree. Iterating gives this node and all below it, in the order that they happened."""

    kind: Kind
    text: str
    source: SourceLine | None = None
    """Where it happened. For a call, where the function starts."""
    children: tuple[TraceNode, ...] = ()

    def __iter__(self) -> Iterator[TraceNode]:
        yield self
        for child in self.children:
            yield from child

    def __repr__(self) -> str:
        rows = list(self._rows("", ""))
        width = min(max(len(text) for text, _ in rows), _WIDEST_COLUMN)
        return "\n".join(
            f"{text:<{width}}  {source.path}:{source.line}" if source else text for text, source in rows
        )

    def _rows(self, first: str, later: str) -> Iterator[tuple[str, SourceLine | None]]:
        yield first + self.text, self.source
        for at, child in enumerate(self.children, 1):
            marks = ("`- ", "   ") if at == len(self.children) else ("|- ", "|  ")
            yield from child._rows(later + marks[0], later + marks[1])


def call_tree(recording: Recording, sources: Sources) -> TraceNode:
    nodes = [_call(each, sources) for each in recording.calls]
    if recording.size > MOST_RECORDS:
        nodes.append(TraceNode("note", f"and {recording.size - MOST_RECORDS:,} more, which were not kept"))
    if not nodes:
        return TraceNode("note", "no code of a contract ran")
    return TraceNode(nodes[0].kind, nodes[0].text, nodes[0].source, (*nodes[0].children, *nodes[1:]))


def opening(tree: TraceNode) -> str:
    """As much as suits a message."""
    lines = str(tree).split("\n")
    more = [f"... and {len(lines) - _MOST_IN_MESSAGES:,} more"] * (len(lines) > _MOST_IN_MESSAGES)
    return "\n".join([*lines[:_MOST_IN_MESSAGES], *more])


def _call(called: Called, sources: Sources) -> TraceNode:
    function = called.function
    text = f"{notation.function_name(called)}({notation.say_named(function.params, called.args)})"
    if function.role is not FunctionKind.HELPER:
        text += f" by {called.message.caller}"
        text += f" with {called.message.value}" if called.message.value else ""
        for asset, amount in amounts_paid(called.module, function, called.args):
            text += f", paying {amount} {asset.name}"
    if called.results and not called.stop:
        text += " -> " + ", ".join(map(notation.say_value, function.results, called.results))
    children = tuple(_children(called, sources))
    return TraceNode("call", text, sources.line(called.module, function.span), children)


def _children(called: Called, sources: Sources) -> Iterator[TraceNode]:
    module, stop = called.module, called.stop
    for record in called.records:
        if isinstance(record, Called):
            is_same = notation.only_forwards(called, record)
            yield from _children(record, sources) if is_same else [_call(record, sources)]
        elif isinstance(record, Access):
            yield TraceNode("write", _write(record), sources.line(module, record.span))
        elif isinstance(record, Printed):
            text = record.text.removesuffix("\n").replace("\n", "\\n")
            yield TraceNode("print", f"print: {text}", sources.line(module, record.span))
        else:
            yield TraceNode(*_performed(called, record), sources.line(module, record.statement.span))
    if stop and not stop.callee:
        text = f"FAULT: {stop.cause}" if stop.is_fault else f"fails with {stop.cause!r}"
        yield TraceNode("failure", text, sources.line(module, stop.span))


def _write(access: Access) -> str:
    place, type_ = notation.say_place(access), access.place.type
    was = "" if access.before is None else f" (was {notation.say_value(type_, access.before)})"
    if access.value is None:
        return f"del {place}{was}"
    return f"{place} = {notation.say_value(type_, access.value)}{was}"


def _performed(called: Called, record: Performed) -> tuple[Kind, str]:
    statement, operands = record
    if isinstance(statement, n.Emit):
        fields = called.module.events_by_name()[statement.event].fields
        said = notation.say_named((t.Member(each.name, each.type) for each in fields), operands)
        return "event", f"emit {statement.event}({said})"
    if isinstance(statement, n.Send):
        return "payment", f"send({operands[0]!r}, {operands[1]!r})"
    if isinstance(statement, n.MoveAsset):
        given = operands[1:] if statement.op is n.AssetOp.BURN else operands
        return "payment", f"self.{statement.asset}.{statement.op}({', '.join(map(repr, given))})"
    said = ", ".join(map(notation.say_value, (each.type for each in statement.args), operands))
    return "operation", f"{statement.operation}({said})"
