"""What a module needs of a target: its uses of capabilities and of run-time features."""

from collections.abc import Iterator
from dataclasses import dataclass

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.ir import effects, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.heap import heap_locals
from proofforge.compiler.ir.module import Asset, Module

_TYPE_FEATURES: dict[type, str] = {t.ClosureType: c.CLOSURES, t.NatType: c.BIGNUM, t.ListType: c.HEAP_OBJECTS}


@dataclass(frozen=True)
class Need:
    id: str
    function: str
    span: Span
    statement: n.Stmt | None


def needs(module: Module) -> Iterator[Need]:
    """Every use, in source order. A helper that nothing calls needs nothing."""
    graph = CallGraph(module)
    reachable = set(graph.reachable())
    on_heap = heap_locals(module)
    cycles = {name: group for group in graph.groups for name in group if name in graph.recursive}
    yield from (Need(_capability_of(asset), "", asset.span, None) for asset in module.assets)
    for function in module.functions:
        if function.name not in reachable:
            continue
        if function.payable:
            yield Need(c.VALUE, function.name, function.span, None)
        for paid in function.paid:
            # Where the body starts, which a run that pays does reach.
            span = function.body[0].span if function.body else function.span
            yield Need(_capability_of(module.asset(paid.asset)), function.name, span, None)
        for statement in walk.statements(function.body):
            targets = walk.targets(statement)
            ids = [effects.capability(statement)]
            ids += [_TYPE_FEATURES.get(type(atom.type)) for atom in (*targets, *walk.operands(statement))]
            if isinstance(statement, n.MoveAsset):
                ids.append(_capability_of(module.asset(statement.asset)))
            if isinstance(statement, n.Release) or any(var.name in on_heap[function.name] for var in targets):
                ids.append(c.ALLOCATOR)
            if any(callee in cycles.get(function.name, ()) for callee in graph.reached_by(statement)):
                ids.append(c.RECURSION)
            yield from (
                Need(id_, function.name, statement.span, statement) for id_ in dict.fromkeys(ids) if id_
            )


def _capability_of(asset: Asset) -> str:
    return c.ISSUE if asset.issued else c.HOLD
