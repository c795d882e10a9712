"""Whether a target can carry a module: capabilities, features, the allocator and sizes."""

from collections.abc import Iterator, Sequence

from proofforge.compiler import capabilities as c
from proofforge.compiler.backends.protocol import BackendOutput
from proofforge.compiler.checks.needs import Need
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.ir.heap import worst_case_heap
from proofforge.compiler.ir.module import FunctionKind, Module
from proofforge.compiler.targets.model import AllocatorBinding, ReleaseMode, Target
from proofforge.compiler.targets.registry import default_targets

_PORTABLE_WAYS = {
    c.CLOSURES: "call a helper by its name",
    c.RECURSION: "use a bounded loop",
    c.BIGNUM: "use `u256`, with `mul_div` for wide products",
    c.HEAP_OBJECTS: "use a `List`, which has a capacity, as in `List[u64, Literal[8]]`",
}


def check_needs(target: Target, needs: Sequence[Need]) -> Iterator[Diagnostic]:
    """One diagnostic for each missing id, at its first use in a statement."""
    first: dict[str, Need] = {}
    for need in sorted(needs, key=lambda need: need.statement is None):
        first.setdefault(need.id, need)
    for id_, need in first.items():
        if id_ in c.FEATURES and id_ not in target.profile.features:
            hint = (
                target.hints.get(id_) or f"{_PORTABLE_WAYS[id_]}, or build for targets with the full runtime"
            )
            yield _refuse(target, "PF0302", id_, f"does not allow feature `{id_}`", need.span, hint)
        elif id_ not in c.FEATURES and not target.lowering(id_):
            hint = target.hints.get(id_) or _elsewhere(id_)
            yield _refuse(target, "PF0301", id_, f"does not support capability `{id_}`", need.span, hint)


def _elsewhere(capability: str) -> str:
    able = " ".join(f"-t {target.short_name}" for target in default_targets() if target.lowering(capability))
    return f"build for the targets that have it: `{able}`" if able else "no installed target has it"


def check_upgrades(module: Module, target: Target) -> Iterator[Diagnostic]:
    if target.code_swap is None and (module.upgradeable or module.migration):
        message, hint = "has no way to `upgrade` a contract", "drop `upgradeable=True` and `@migrate`"
        yield _refuse(target, "PF0301", "upgrade", message, (module.migration or module).span, hint)


def check_assets(module: Module, target: Target) -> Iterator[Diagnostic]:
    style, own = target.assets, module.issued
    if own and own.issued and own.issued.max_supply > style.amount.max:
        message = f"exceeds `limit.supply`: its tokens count in `{style.amount}`, and `max_supply` is larger"
        hint = f"keep `max_supply` within `2**{style.amount.bits} - 1`, with fewer `decimals` if need be"
        yield _refuse(target, "PF0308", "limit.supply", message, own.span, hint)
    for entry in module.entrypoints:
        foreign = [paid for paid in entry.paid if module.asset(paid.asset).bound_by]
        if style.most_paid is not None and len(foreign) > style.most_paid:
            message = (
                f"exceeds `limit.paid`: `{entry.name}` is paid in {len(foreign)} tokens of others, and there "
                "a token makes the call that brings it, so one call brings only one"
            )
            hint = "take each token in an entry of its own, and keep what has arrived in a map"
            yield _refuse(target, "PF0308", "limit.paid", message, entry.span, hint)


def check_added_names(source: Module, target: Target) -> Iterator[Diagnostic]:
    """`source` has the entrypoints and events of a token standard after the contract's own."""
    for kind, named in (
        ("method", [(f.public_name, f.span) for f in source.entrypoints]),
        ("event", [(event.name, event.span) for event in source.events]),
    ):
        first: dict[str | None, Span] = {}
        for name, span in named:
            if name in first:
                message = f"cannot use this name: the contract is its own token, with the {kind} `{name}`"
                yield _refuse(target, "PF0309", "limit.names", message, first[name], f"rename this {kind}")
            first[name] = span


def check_allocator(module: Module, target: Target, binding: AllocatorBinding) -> Iterator[Diagnostic]:
    reuses = binding.release is ReleaseMode.REUSE
    if module.demands_reuse and not reuses:
        message = f'cannot meet `release="reuse"`: its allocator `{binding.id}` does not reuse memory'
        hint = "drop the class keyword, or build where the allocator reuses (see `proofforge targets`)"
        yield _refuse(target, "PF0306", binding.id, message, module.span, hint)
    if binding.region is None or binding.region.size is None:
        return
    worst = worst_case_heap(module, target.heap_block_size, reuses)
    for function in module.functions:
        use = worst[function.name]
        if function.role is not FunctionKind.HELPER and use.size > binding.region.size:
            message = (
                f"could overrun the region of `{binding.id}`: `{function.name}` may allocate "
                f"{use.size:,} bytes of {binding.region.size:,}"
            )
            options = [option.key for option in target.options if ".allocator" in option.key]
            hint = "make the aggregate once, outside the loop, or lower the loop's bound"
            hint += "".join(f"; see the option `{key}`" for key in options[:1])
            yield _refuse(target, "PF0305", binding.id, message, use.span, hint)


def check_sizes(module: Module, target: Target, output: BackendOutput) -> Iterator[Diagnostic]:
    most = target.profile.max_stack_bytes
    for frame in output.frames:
        if most is not None and frame.size > most:
            message = f"exceeds `limit.frame`: `{frame.function}` needs {frame.size:,} bytes of {most:,}"
            hint = "split the function, or make its local aggregates smaller"
            yield _refuse(target, "PF0303", "limit.frame", message, frame.span, hint)
    most = target.profile.max_artifact_bytes
    if output.code_bytes is not None and output.code_bytes > most:
        message = f"exceeds `limit.artifact`: the code takes {output.code_bytes:,} bytes of {most:,}"
        yield _refuse(target, "PF0304", "limit.artifact", message, module.span, "split the contract")


def no_backend(module: Module, target: Target) -> Diagnostic:
    return _refuse(target, "PF0307", "backend", "has no backend", module.span, "choose another target")


def _refuse(target: Target, code: str, subject: str, message: str, span: Span, hint: str) -> Diagnostic:
    return Diagnostic(code, f"target `{target.id}` {message}", span, hint, target.id, subject)
