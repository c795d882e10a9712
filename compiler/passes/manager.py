"""The list of passes that -O1 runs, each with a switch."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from proofforge.compiler.ir.module import Module
from proofforge.compiler.passes.dead_code import remove_dead_code
from proofforge.compiler.passes.hoist import hoist_invariants
from proofforge.compiler.passes.inline import inline_freely, inline_helpers
from proofforge.compiler.passes.jumps import thread_jumps
from proofforge.compiler.passes.lengths import name_lengths
from proofforge.compiler.passes.scalars import replace_aggregates
from proofforge.compiler.passes.simplify import simplify
from proofforge.compiler.passes.stores import merge_stores
from proofforge.compiler.passes.strength import reduce_strength
from proofforge.compiler.passes.unroll import group_rounds, unroll_loops


@dataclass(frozen=True)
class Pass:
    name: str
    run: Callable[[Module], Module]
    restructures: bool = False
    """Whether its output would be hard to recognise in generated source."""
    extra: bool = False
    """Whether it buys speed with size, so that only a target that asks for it gets it."""


PASSES: tuple[Pass, ...] = (
    Pass("inline", inline_helpers, restructures=True),
    Pass("inline_freely", inline_freely, restructures=True, extra=True),
    Pass("dead_code", remove_dead_code),
    Pass("unroll", unroll_loops, restructures=True, extra=True),
    Pass("scalars", replace_aggregates, restructures=True),
    Pass("lengths", name_lengths, restructures=True),
    Pass("simplify", simplify),
    Pass("strength", reduce_strength, restructures=True),
    Pass("stores", merge_stores),
    Pass("jumps", thread_jumps, restructures=True),
    Pass("dead_code", remove_dead_code),
    Pass("hoist", hoist_invariants, restructures=True),
    Pass("group", group_rounds, restructures=True, extra=True),
)


def chosen(keep_structure: bool, extras: Collection[str]) -> list[Pass]:
    wanted = (each for each in PASSES if not each.extra or each.name in extras)
    return [each for each in wanted if not (keep_structure and each.restructures)]


def optimize(
    module: Module, disabled: Collection[str] = (), keep_structure: bool = False, extras: Collection[str] = ()
) -> Module:
    for each in chosen(keep_structure, extras):
        if each.name not in disabled:
            module = each.run(module)
    return module
