"""The list of passes that -O1 runs, each with a switch."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from proofforge.compiler.ir.module import Module


@dataclass(frozen=True)
class Pass:
    name: str
    run: Callable[[Module], Module]
    restructures: bool = False


PASSES: tuple[Pass, ...] = ()
PASS_NAMES = tuple(dict.fromkeys(each.name for each in PASSES))


def optimize(module: Module, disabled: Collection[str] = (), keep_structure: bool = False) -> Module:
    return module
