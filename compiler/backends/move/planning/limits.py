"""Refuses a contract that the chain's verifier would reject, or that one of its limits could stop."""

from collections.abc import Iterator, Mapping
from typing import Final

from proofforge.compiler.backends.move.codegen.dialect import ChainLimits
from proofforge.compiler.backends.move.planning.planner import own_structs, structs_returned
from proofforge.compiler.backends.move.planning.usage import STORED_OVERHEAD, bcs_size, layout_nodes, per_call
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import FunctionKind, Module
from proofforge.compiler.targets.move import travels_natively

MAX_LOCALS: Final = 255 - 15
"""The binary format's limit, less what a compiler may take beyond the temporaries that we count."""
MAX_LOOP_DEPTH: Final = 5
MAX_PARAMETERS: Final = 128
MAX_BASIC_BLOCKS: Final = 1_024
MAX_STACK_VALUES: Final = 1_024 - 64
MAX_FUNCTIONS: Final = 1_000
TRANSACTION_OVERHEAD: Final = 1_024
"""Of a transaction's bytes, those left for the sender, the function's name and the signature."""

_HINTS: Final = {
    "locals": "move part of it into a helper",
    "basic_blocks": "move part of it into a helper",
    "loop_depth": "move the inner loops into a helper",
    "struct_fields": "group some of them in a struct",
    "state_bytes": "keep the large parts in a map, an entry each",
    "stack_values": "start from zeros and assign the items",
    "payments": "lower a loop's bound; each map entry that the call touches takes the room of one",
}

Measure = tuple[str, str, int, int | None, Span]
"""A limit's id, what was measured (with `{}` for the number), the number, the limit and the place."""


def refusals(
    module: Module,
    lowered: Mapping[str, tuple[s.Function, ...]],
    limits: ChainLimits,
    own_entries: int,
    context: BuildContext,
) -> list[Diagnostic]:
    measures = (
        *_of_code(module, lowered),
        *_of_data(module, limits),
        *_of_calls(module, limits, own_entries),
    )
    return [
        context.over_limit(
            limit, f"{what.format(f'{found:,}')}, and {most:,} is the most", span, _HINTS.get(limit)
        )
        for limit, what, found, most, span in measures
        if most is not None and found > most
    ]


def count_locals(function: s.Function) -> int:
    """Those that the function declares, and an upper estimate of those that a compiler adds."""
    count = len(function.params)
    for statement in s.statements(function.body):
        count += sum(local.name != "_" for local in statement.locals) if isinstance(statement, s.Let) else 0
        count += _hidden_locals(statement.operands)[0]
    return count


def _hidden_locals(operands: tuple[s.Expr, ...]) -> tuple[int, bool]:
    """Also whether any operand branches, which sends the values before it from the stack to locals."""
    count, last_branching = 0, -1
    for at, node in enumerate(operands):
        inner, branches = _hidden_locals(node.operands)
        count += inner + s.needs_hidden_local(node)
        last_branching = at if branches or s.branches(node) else last_branching
    return count + max(last_branching, 0), last_branching >= 0


def _of_code(module: Module, lowered: Mapping[str, tuple[s.Function, ...]]) -> Iterator[Measure]:
    count = sum(map(len, lowered.values())) + sum(len(type_.fields) for type_ in structs_returned(module))
    yield "functions", "the package has {} functions", count, MAX_FUNCTIONS - 200, module.span
    for source in module.functions:
        function, span, name = lowered[source.name][-1], source.span, f"`{source.name}`"
        parameters = max(len(form.params) for form in lowered[source.name])
        statements = list(s.statements(function.body))
        terms = [term for statement in statements for term in s.terms(statement.operands)]
        blocks = 1 + 3 * sum(map(s.branches, terms)) + sum(map(_basic_blocks, statements))
        widest = max((len(term.operands) for term in terms), default=0)
        yield "locals", name + " may need {} locals", count_locals(function), MAX_LOCALS, span
        yield "loop_depth", name + " nests {} loops", _loop_depth(function.body), MAX_LOOP_DEPTH, span
        yield "parameters", name + " has {} parameters", parameters, MAX_PARAMETERS, span
        yield "basic_blocks", name + " may need {} basic blocks", blocks, MAX_BASIC_BLOCKS, span
        yield "stack_values", name + " lists {} values at once", widest, MAX_STACK_VALUES, span


def _basic_blocks(statement: s.Stmt) -> int:
    if isinstance(statement, s.While):
        return 4
    return 3 if isinstance(statement, s.If | s.Abort) and statement.operands else 0


def _loop_depth(block: s.Block) -> int:
    depths = (isinstance(each, s.While) + _loop_depth(inner) for each in block for inner in each.blocks)
    return max(depths, default=0)


def _of_data(module: Module, limits: ChainLimits) -> Iterator[Measure]:
    def stored(name: str, types: list[t.Type], limit: str, most: int, span: Span) -> Iterator[Measure]:
        yield limit, name + " may take {} bytes", sum(map(bcs_size, types)), most, span
        yield (
            "type_nodes",
            name + " is made of {} types",
            16 + sum(map(layout_nodes, types)),
            limits.layout_nodes,
            span,
        )

    last = module.state[-1].span if module.state else module.span
    structs = own_structs(walk.named_types(module))
    nested_maps = sum(len(t.map_shape(variable.type)[0]) > 1 for variable in module.state)
    count = len(structs) + len(module.events) + nested_maps
    yield (
        "structs",
        "the contract has {} structs, events and nested maps",
        count,
        limits.structs - 10,
        module.span,
    )
    if bound := [asset for asset in module.assets if asset.bound_by]:
        yield "assets", "the contract binds {} assets", len(bound), limits.bound_assets, bound[-1].span
    yield from stored("the state", [v.type for v in module.state], "state_bytes", limits.state_bytes, last)
    for variable in module.state:
        keys, entry = t.map_shape(variable.type)
        if keys:
            name = f"an entry of `{variable.name}`"
            yield from stored(name, [*keys, entry], "state_bytes", limits.state_bytes, variable.span)
    for struct in structs:
        yield (
            "struct_fields",
            f"`{struct}` has {{}} fields",
            len(struct.fields),
            limits.struct_fields,
            module.span,
        )
    for event in module.events:
        name = f"`{event.name}`"
        yield "struct_fields", name + " has {} fields", len(event.fields), limits.struct_fields, event.span
        yield from stored(name, [f.type for f in event.fields], "event_bytes", limits.event_bytes, event.span)
    for function in module.entrypoints:
        name = f"the result of `{function.name}`"
        yield from stored(name, list(function.results), "event_bytes", limits.event_bytes, function.span)


def _of_calls(module: Module, limits: ChainLimits, own_entries: int) -> Iterator[Measure]:
    usage = per_call(module)
    state = STORED_OVERHEAD + sum(bcs_size(variable.type) for variable in module.state)
    for function in module.functions:
        if function.role is FunctionKind.HELPER:
            continue
        name, span = f"`{function.name}`", function.span
        # A vector of bytes that holds a value has a length of its own.
        sizes = {p.name: bcs_size(p.type) + 3 * (not travels_natively(p.type)) for p in function.params}
        for param, size in sizes.items():
            yield (
                "argument_bytes",
                f"`{param}` of {name} may take {{}} bytes",
                size,
                limits.argument_bytes,
                span,
            )
        room = limits.transaction_bytes - TRANSACTION_OVERHEAD
        yield (
            "transaction_bytes",
            f"the arguments of {name} may take {{}} bytes",
            sum(sizes.values()),
            room,
            span,
        )
        emitted = usage[function.name].events + len(function.results)
        yield "events", name + " may emit {} events", emitted, limits.events_per_call, span
        touched, room = usage[function.name].entries, limits.entries_per_call - own_entries
        yield "map_entries", name + " may touch {} map entries", touched, room, span
        if limits.payments_per_call is not None:
            paid, room = usage[function.name].payments, max(limits.payments_per_call - touched, 0)
            yield "payments", name + " may send or mint {} times", paid, room, span
        written = state + usage[function.name].written_bytes
        yield "written_bytes", name + " may write {} bytes", written, limits.written_bytes_per_call, span
        logged = usage[function.name].event_bytes + sum(map(bcs_size, function.results))
        yield "emitted_bytes", name + " may emit {} bytes", logged, limits.event_bytes_per_call, span
