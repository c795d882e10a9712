"""The built-in assembler: a Yul object in, bytecode out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from proofforge.compiler.backends.evm.assembler.constants import shorten_constants
from proofforge.compiler.backends.evm.assembler.instructions import Routine
from proofforge.compiler.backends.evm.assembler.link import Stretch, link
from proofforge.compiler.backends.evm.assembler.scheduler import schedule
from proofforge.compiler.backends.evm.syntax.nodes import Object


@dataclass(frozen=True, slots=True)
class Assembly:
    code: bytes
    routines: Mapping[str, Routine]
    offsets: Mapping[str, int]
    child: Assembly | None
    stretches: tuple[Stretch, ...]


def assemble(unit: Object) -> Assembly:
    child = None if unit.child is None else assemble(unit.child)
    routines = schedule(unit)
    for routine in routines.values():
        shorten_constants(routine)
    linked = link(routines, unit.name, b"" if child is None else child.code, unit.trailer)
    return Assembly(linked.code, routines, linked.offsets, child, linked.stretches)
