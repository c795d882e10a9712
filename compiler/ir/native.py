"""Routines of the prelude that a backend replaces by code of its own."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields, replace

from proofforge.compiler.ir.module import Function, Module

_TYPES = re.compile(r"(_[iu]\d+)+\.\d+$")
"""How the name of a routine over integers ends."""


@dataclass(frozen=True, slots=True)
class NativeRoutine(Function):
    """No pass inlines it. Its body still says what it does, and what it may fail with."""

    operation: str = ""
    """Its name in the prelude."""


def with_native_routines(core: Module, source: Module, operations: Collection[str]) -> Module:
    """Marks those that lowering added to `source`, whose own helpers may have any name."""
    own = source.functions_by_name()

    def marked(function: Function) -> Function:
        operation = _TYPES.sub("", function.name)
        if function.name in own or operation not in operations:
            return function
        parts = {field.name: getattr(function, field.name) for field in fields(function)}
        return NativeRoutine(**parts, operation=operation)

    return replace(core, functions=tuple(map(marked, core.functions)))
