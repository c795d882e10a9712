"""Keeps the length of a local `List` that a loop uses in a local of its own, which facts can then follow."""

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Function, Module

_LENGTH = (n.Field(t.LENGTH),)


def name_lengths(module: Module) -> Module:
    return rewrite.with_bodies(module, _with_lengths)


def _measured(statement: n.Stmt) -> n.Var | None:
    """The local list whose length the statement loads or stores."""
    place = walk.place_of(statement)
    if place and place.path == _LENGTH and isinstance(place.root.type, t.BoundedListType):
        return place.root if isinstance(place.root, n.Var) else None
    return None


def _with_lengths(function: Function) -> n.Block:
    loops = [statement for statement in walk.statements(function.body) if isinstance(statement, n.Loop)]
    lists = {var: None for loop in loops for s in walk.statements(loop.body) if (var := _measured(s))}
    if not lists:
        return function.body
    names = rewrite.Names(function)
    lengths = {var: names.fresh(t.U64, "length") for var in lists}

    def measure(var: n.Var, after: n.Node) -> n.Stmt:
        return n.Assign(lengths[var], n.Load(n.Place(var, _LENGTH)), span=after.span)

    def replacement(statement: n.Stmt) -> n.Block:
        if (var := _measured(statement)) is None or var not in lengths:
            return (
                statement,
                *(measure(var, statement) for var in walk.targets(statement) if var in lengths),
            )
        if isinstance(statement, n.Store):
            return (statement, n.Assign(lengths[var], statement.value, span=statement.span))
        return (n.Assign(walk.targets(statement)[0], lengths[var], span=statement.span),)

    first = (measure(param, function) for param in function.params if param in lengths)
    return (*first, *rewrite.expand(function.body, replacement))
