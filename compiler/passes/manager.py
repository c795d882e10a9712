"""The list of passes that -O1 runs, each with a switch."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from proofforge.compiler.ir.module import Module
from proofforge.compiler.passes.dead_code import remove_dead_code
from proofforge.compiler.passes.inline import inline_helpers
from proofforge.compiler.passes.scalars import replace_aggregates
from proofforge.compiler.passes.simplify import simplify
from proofforge.compiler.passes.stores import merge_stores
from proofforge.compiler.passes.strength import reduce_strength


@dataclass(frozen=True)
class Pass:
    name: str
    run: Callable[[Module], Module]
    restructures: bool = False
    """Whether its output would be hard to recognise in generated source."""


PASSES: tuple[Pass, ...] = (
    Pass("inline", inline_helpers, restructures=True),
    Pass("dead_code", remove_dead_code),
    Pass("scalars", replace_aggregates, restructures=True),
    Pass("simplify", simplify),
    Pass("strength", reduce_strength, restructures=True),
    Pass("stores", merge_stores),
    Pass("dead_code", remove_dead_code),
)


def optimize(module: Module, disabled: Collection[str] = (), keep_structure: bool = False) -> Module:
    for each in PASSES:
        if each.name not in disabled and not (keep_structure and each.restructures):
            module = each.run(module)
    return module
