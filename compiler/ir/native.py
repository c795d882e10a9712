"""Routines of the prelude that stay calls: those that a backend replaces by code of its own, and others."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from typing import Any

from proofforge.compiler.ir.module import Function, Module

_TYPES = re.compile(r"(_[iu]\d+)+\.\d+$")
"""How the name of a routine over integers ends."""


@dataclass(frozen=True, slots=True)
class KeptRoutine(Function):
    """No pass inlines it, so nothing that it learns of state outlasts one call of it."""


@dataclass(frozen=True, slots=True)
class NativeRoutine(KeptRoutine):
    """Its body still says what it does, and what it may fail with."""

    operation: str = ""
    """Its name in the prelude."""


def with_native_routines(core: Module, source: Module, operations: Collection[str]) -> Module:
    """Marks those that lowering added to `source`, whose own helpers may have any name."""
    own = source.functions_by_name()

    def marked(function: Function) -> Function:
        operation = _TYPES.sub("", function.name)
        if function.name in own or operation not in operations:
            return function
        return NativeRoutine(**_parts(function), operation=operation)

    return replace(core, functions=tuple(map(marked, core.functions)))


def with_kept_routines(core: Module, names: Collection[str]) -> Module:
    functions = (KeptRoutine(**_parts(each)) if each.name in names else each for each in core.functions)
    return replace(core, functions=tuple(functions))


def _parts(function: Function) -> dict[str, Any]:
    return {field.name: getattr(function, field.name) for field in fields(function)}
