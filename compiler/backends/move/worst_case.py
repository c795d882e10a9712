"""The most that a value can weigh on a Move chain, and the most that a call can emit and touch."""

from typing import NamedTuple

from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module


class Usage(NamedTuple):
    events: int
    entries: int


def bcs_size(type_: t.Type) -> int:
    match type_:
        case t.IntType(bits):
            return bits // 8
        case t.AddressType():
            return 32
        case t.HashType():
            return 33
        case t.StringType(capacity) | t.BytesType(capacity):
            return _length_size(capacity) + capacity
        case t.ArrayType(element, length):
            return _length_size(length) + length * bcs_size(element)
        case t.StructType():
            return sum(bcs_size(field.type) for field in type_.fields)
        case t.MapType():
            return 40
    return 1


def layout_nodes(type_: t.Type) -> int:
    """The size of the type's tree, which the VM builds to store or emit a value."""
    match type_:
        case t.StructType() | t.ArrayType():
            return 1 + sum(map(layout_nodes, t.children(type_)))
        case t.MapType():
            return 5
        case t.StringType():
            return 3
    return 2 if isinstance(type_, t.HashType | t.BytesType) else 1


def per_call(module: Module) -> dict[str, Usage]:
    """For each function, with every loop run to its limit."""
    graph = CallGraph(module)
    usage: dict[str, Usage] = {}
    for name in graph.callees_first():
        usage[name] = _of_block(graph.functions[name].body, usage, set())
    return usage


def _of_block(block: n.Block, callees: dict[str, Usage], counted: set[n.Place]) -> Usage:
    """`counted` holds the entries that are known to have been counted already."""
    events = entries = 0
    for statement in block:
        inner = Usage(0, 0)
        if isinstance(statement, n.Call):
            inner = callees[statement.function]
        elif isinstance(statement, n.If):
            then, otherwise = (
                _of_block(b, callees, set(counted)) for b in (statement.then, statement.otherwise)
            )
            inner = Usage(*map(max, then, otherwise))
        elif isinstance(statement, n.Loop):
            inner = _of_loop(statement, callees)
        entry = _entry(statement)
        events += inner.events + isinstance(statement, n.Emit)
        entries += inner.entries + (entry is not None and entry not in counted)
        counted |= {entry} if entry else set()
        if counted and (assigned := _assigned((statement,))):
            counted -= {known for known in counted if _depends_on(known, assigned)}
    return Usage(events, entries)


def _of_loop(loop: n.Loop, callees: dict[str, Usage]) -> Usage:
    assigned = _assigned((loop,))
    entries = (entry for statement in walk.statements(loop.body) if (entry := _entry(statement)))
    unchanging = {entry for entry in entries if not _depends_on(entry, assigned)}
    each = _of_block(loop.body, callees, set(unchanging))
    return Usage(loop.limit * each.events, loop.limit * each.entries + len(unchanging))


def _entry(statement: n.Stmt) -> n.Place | None:
    place = walk.place_of(statement)
    keys = tuple(step for step in place.path if isinstance(step, n.Key)) if place else ()
    return n.Place(place.root, keys) if place and keys else None


def _assigned(block: n.Block) -> set[n.Var]:
    return {var for statement in walk.statements(block) for var in walk.targets(statement)}


def _depends_on(entry: n.Place, assigned: set[n.Var]) -> bool:
    return not assigned.isdisjoint(walk.place_operands(entry))


def _length_size(length: int) -> int:
    return max(1, -(-length.bit_length() // 7))
