"""Refuses what could meet one of the chain's own limits at run time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from proofforge.compiler.backends.wasm import closures
from proofforge.compiler.backends.wasm.linker import Linked
from proofforge.compiler.backends.wasm.tree import split_function
from proofforge.compiler.backends.wasm.unit import Unit
from proofforge.compiler.backends.wasm.worst_case import worst_totals
from proofforge.compiler.diagnostics import Diagnostic
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.heap import worst_case_heap
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.targets.model import ReleaseMode


@dataclass(frozen=True)
class ChainLimits:
    key_bytes: int
    value_bytes: int
    static_bytes: int
    """Of memory, leaving room for the input."""
    memory_bytes: int
    params: int
    """Of one function."""
    functions: int
    locals: int
    """Of all functions together."""


def public_functions(module: Module) -> list[Function]:
    return [function for function in module.functions if function.role is not FunctionKind.HELPER]


def storage_refusals(unit: Unit, limits: ChainLimits) -> Iterator[Diagnostic]:
    context = unit.context
    for variable in context.unoptimized.state:
        plan = unit.plan.maps.get(variable.name)
        if plan and plan.key_bytes > limits.key_bytes:
            message = (
                f"`{variable.name}` needs a key of {plan.key_bytes:,} bytes, of {limits.key_bytes:,} allowed"
            )
            yield context.over_limit("key_bytes", message, variable.span, "use the key's hash as the key")
        position = unit.plan.variables.get(variable.name)
        size = unit.layout.size(plan.value if plan else variable.type) + (position.offset if position else 0)
        if size > limits.value_bytes:
            message = f"`{variable.name}` needs a value of {size:,} bytes, of {limits.value_bytes:,} allowed"
            yield context.over_limit("value_bytes", message, variable.span, "keep its items in a `Map`")


def total_refusals(
    unit: Unit, limit: str, what: str, totals: Mapping[str, float], most: int, hint: str
) -> Iterator[Diagnostic]:
    for function in public_functions(unit.context.unoptimized):
        total = totals[function.name]
        if total > most:
            amount = "any number of" if math.isinf(total) else f"{int(total):,}"
            message = f"a call of `{function.name}` can make {amount} {what}, of {most:,} allowed"
            yield unit.context.over_limit(limit, message, function.span, hint)


def module_refusals(unit: Unit, linked: Linked, limits: ChainLimits) -> Iterator[Diagnostic]:
    """The limits that only the linked module can be held against."""
    declared = [[part[0] for part in split_function(node)[0][2:]] for node in linked.functions.values()]
    memory = linked.heap_base + _worst_heap(unit, linked)
    measures = (
        ("memory", "bytes of static memory", linked.heap_base, limits.static_bytes),
        ("memory", "bytes of memory", memory, limits.memory_bytes),
        (
            "params",
            "parameters in one function",
            max((d.count("param") for d in declared), default=0),
            limits.params,
        ),
        ("functions", "functions", len(declared), limits.functions),
        ("locals", "locals", sum(d.count("local") for d in declared), limits.locals),
    )
    for limit, what, amount, most in measures:
        if amount > most:
            message = f"the contract needs {amount:,} {what}, of {most:,} allowed"
            yield unit.context.over_limit(limit, message, unit.module.span, "use fewer or smaller values")


def _worst_heap(unit: Unit, linked: Linked) -> int:
    """The heap alone has been checked against its region. This is for what must fit beside it."""
    context = unit.context
    if not unit.graph.closure_bodies and linked.heap_base < 1 << 20:
        return 0

    def captured(statement: n.Stmt) -> int:
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.MakeClosure):
            return 2 * closures.record_bytes(unit.layout, statement.value)
        return 0

    reuses = context.allocator.release is ReleaseMode.REUSE
    blocks = worst_case_heap(context.unoptimized, context.target.heap_block_size, reuses)
    records = worst_totals(CallGraph(context.unoptimized), captured, branching=1)
    return max((blocks[name].size + int(records[name]) for name in blocks), default=0)
