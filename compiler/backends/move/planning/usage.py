"""The most that a value can weigh on a Move chain, and the most that a call can emit and touch."""

from collections import defaultdict
from typing import Final, NamedTuple, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import Encoding
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations.assets import Operation, operation_of
from proofforge.compiler.ir.worst_case import Weight, worst_totals

STORED_OVERHEAD: Final = 256
"""Of a stored value, the bytes allowed for its id, its type and its owner."""
_TABLE_BYTES: Final = 40


class Usage(NamedTuple):
    events: int
    event_bytes: int
    entries: int
    written_bytes: int
    """Of map entries."""
    payments: int


class _Access(NamedTuple):
    entry: n.Place
    stores: bool


def bcs_size(type_: t.Type) -> int:
    return _TABLE_BYTES if isinstance(type_, t.MapType) else _BCS.size(type_)


def layout_nodes(type_: t.Type) -> int:
    """The size of the type's tree, which the VM builds to store or emit a value."""
    if isinstance(type_, t.MapType):
        return 5
    match type_ := t.fixed(type_):
        case t.StructType() | t.ArrayType() | t.BoundedListType():
            return 1 + sum(map(layout_nodes, t.children(type_)))
        case t.StringType():
            return 3
        case t.HashType() | t.BytesType():
            return 2
        case t.BoolType() | t.IntType() | t.AddressType() | t.EnumType():
            return 1
        case _:
            assert_never(type_)


def per_call(module: Module) -> dict[str, Usage]:
    """For each function, with every loop run to its limit."""
    graph = CallGraph(module)
    first: defaultdict[int, set[_Access]] = defaultdict(set)
    for function in module.functions:
        _note_first_accesses(function.body, set(), first)
    weights: tuple[Weight, ...] = (
        lambda s: isinstance(s, n.Emit),
        lambda s: sum(bcs_size(arg.type) for arg in s.args) if isinstance(s, n.Emit) else 0,
        lambda s: sum(not access.stores for access in first[id(s)]),
        lambda s: sum(_entry_bytes(access.entry) for access in first[id(s)] if access.stores),
        lambda s: operation_of(s) in (Operation.SEND, Operation.MINT),
    )
    totals = [worst_totals(graph, weight) for weight in weights]
    return {name: Usage(*(int(each[name]) for each in totals)) for name in graph.functions}


def _note_first_accesses(block: n.Block, made: set[_Access], first: defaultdict[int, set[_Access]]) -> None:
    """Notes, by a statement's identity, its accesses that are not among those `made` already.

    A loop itself makes those that are the same in every turn.
    """
    for statement in block:
        accesses, assigned = _accesses(statement), _assigned((statement,))
        if isinstance(statement, n.Loop):
            inside = (access for each in walk.statements(statement.body) for access in _accesses(each))
            accesses = {access for access in inside if not _depends_on(access.entry, assigned)}
        first[id(statement)] |= accesses - made
        for inner in walk.blocks(statement):
            _note_first_accesses(inner, accesses if isinstance(statement, n.Loop) else made, first)
        made = made | accesses if accesses else made
        made = {known for known in made if not _depends_on(known.entry, assigned)} if assigned else made


def _accesses(statement: n.Stmt) -> set[_Access]:
    """A store both touches its entry and writes it, and the two are counted apart."""
    place = walk.place_of(statement)
    keys = tuple(step for step in place.path if isinstance(step, n.Key)) if place else ()
    if not place or not keys:
        return set()
    return {_Access(n.Place(place.root, keys), stores) for stores in (False, isinstance(statement, n.Store))}


def _entry_bytes(entry: n.Place) -> int:
    keys, value = t.map_shape(entry.root.type)
    return STORED_OVERHEAD + sum(map(bcs_size, (*keys, value)))


def _assigned(block: n.Block) -> set[n.Var]:
    return {var for statement in walk.statements(block) for var in walk.targets(statement)}


def _depends_on(entry: n.Place, assigned: set[n.Var]) -> bool:
    return not assigned.isdisjoint(walk.operands(entry))


def _length_size(length: int) -> int:
    return max(1, -(-length.bit_length() // 7))


_BCS: Final = Encoding(hash=33, text_header=_length_size, array_header=_length_size, list_header=_length_size)
