"""Refuses what could pass one of Solana's limits, and names that its clients would confuse."""

from collections.abc import Iterable, Iterator
from typing import Final

from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.solana.planning import peer_calls
from proofforge.compiler.backends.solana.planning.layout import (
    MAX_ACCOUNT_BYTES,
    MAX_ACCOUNTS,
    MAX_RETURN_BYTES,
    TAG_BYTES,
    size_of,
)
from proofforge.compiler.backends.solana.planning.log_budget import (
    MAX_LOG_BYTES,
    RUNTIME_LOG_BYTES,
    SYSTEM_CALL_LOG_BYTES,
    base64_size,
)
from proofforge.compiler.backends.solana.planning.names import pascal_case
from proofforge.compiler.backends.solana.planning.plan import InstructionPlan, ProgramPlan, public_functions
from proofforge.compiler.backends.solana.planning.seeds import ambiguous_seeds
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.contract.suggestions import SPLIT_THE_ENTRY
from proofforge.compiler.ir import walk

MAX_TRANSACTION_BYTES: Final = 1_232
MAX_INSTRUCTIONS: Final = 64

_OUTER_INSTRUCTIONS: Final = 3
"""The call itself, and requests for more compute units and for more heap."""
_ENVELOPE_BYTES: Final = 256
"""A version 0 transaction with those instructions, one signature and one lookup table."""


def validate(plan: ProgramPlan, context: BuildContext) -> Iterator[Diagnostic]:
    module = context.source
    for variable in module.state:
        if variable.name in plan.maps:
            what, size = f"an entry of `{variable.name}`", plan.maps[variable.name].size
        else:
            end = plan.state[variable.name].offset + size_of(variable.type)
            what, size = (
                "the state",
                plan.state_bytes if end - size_of(variable.type) <= MAX_ACCOUNT_BYTES < end else 0,
            )
        if size > MAX_ACCOUNT_BYTES:
            message = f"{what} takes {size:,} bytes, and a program can create {MAX_ACCOUNT_BYTES:,}"
            hint = SPLIT_THE_ENTRY if variable.name in plan.maps else "spread the data over a `Map`"
            yield context.over_limit("account_bytes", message, variable.span, hint)
    for instruction, function in zip(plan.instructions, public_functions(module), strict=True):
        for limit, needed, most, unit, hint in _demands(instruction):
            if needed > most:
                message = f"`{function.name}` may need {needed:,} {unit}, and Solana allows {most:,}"
                yield context.over_limit(limit, message, function.span, hint)
                break
    yield from _names(context)
    yield from ambiguous_seeds(plan, context)


def _demands(instruction: InstructionPlan) -> Iterator[tuple[str, int, int, str, str]]:
    worst = instruction.worst_case
    smaller, fewer = "use smaller types", "lower the bounds of its loops, or split the work over calls"
    result = size_of(instruction.result) if instruction.result else 0
    yield "return_data", result, MAX_RETURN_BYTES, "bytes of return data", smaller
    yield "accounts", worst.accounts, MAX_ACCOUNTS, "accounts, one for each map entry among them", fewer
    calls = _OUTER_INSTRUCTIONS + worst.inner_calls
    yield "instructions", calls, MAX_INSTRUCTIONS, "instructions, inner ones included", fewer
    data = TAG_BYTES + sum(size_of(param.type) for param in instruction.params)
    size = _ENVELOPE_BYTES + 2 * worst.accounts + data
    yield "transaction_bytes", size, MAX_TRANSACTION_BYTES, "bytes of transaction", smaller
    if worst.log_bytes:
        # An entry whose address was funded in advance takes two calls to create.
        system = 2 * SYSTEM_CALL_LOG_BYTES * worst.entries_written
        logs = RUNTIME_LOG_BYTES + worst.log_bytes + system + base64_size(result)
        yield "log_bytes", logs, MAX_LOG_BYTES, "bytes of logs", "emit fewer or smaller events"


def _names(context: BuildContext) -> Iterator[Diagnostic]:
    module = context.source
    named, spans = walk.named_types(module), module.spans_by_name()
    scopes: list[Iterable[tuple[str, Span]]] = [
        ((function.public_name or "", function.span) for function in module.entrypoints),
        ((variable.name, variable.span) for variable in module.state if "." not in variable.name),
        [(type_.name, spans.get((type_.name, ""), module.span)) for type_ in named]
        + [(event.name, event.span) for event in module.events],
    ]
    owned = [("", scope) for scope in scopes]
    for function in public_functions(module):
        owned.append((function.name, [(param.name, function.span) for param in function.params]))
    records = [(event.name, [field.name for field in event.fields], event.span) for event in module.events]
    for type_ in named:
        members = type_.members if isinstance(type_, t.EnumType) else [field.name for field in type_.fields]
        records.append((type_.name, list(members), module.span))
    for owner, names, span in records:
        owned.append((owner, [(name, spans.get((owner, name), span)) for name in names]))
    for owner, scope in owned:
        spelled = ((pascal_case(name), name, span) for name, span in scope)
        yield from _clashes(context, spelled, f"in `{owner}`, " * bool(owner) + "Anchor's clients")
    selectors = (
        (str(peer_calls.selector(name, (param.type for param in function.params))), name, function.span)
        for function in module.entrypoints
        if (name := function.public_name)
    )
    yield from _clashes(context, selectors, "calls from other contracts")


def _clashes(context: BuildContext, names: Iterable[tuple[str, str, Span]], who: str) -> Iterator[Diagnostic]:
    seen: dict[str, str] = {}
    for spelling, name, span in names:
        if spelling in seen:
            yield context.name_clash(
                f"{who} cannot tell `{name}` from `{seen[spelling]}`", span, "rename one"
            )
        seen[spelling] = name
