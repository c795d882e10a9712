"""Compute long constants, such as masks, from short ones where the bytes saved are worth the gas."""

from __future__ import annotations

from functools import lru_cache

from proofforge.compiler.backends.evm.assembler.instructions import (
    Instruction,
    Jump,
    Label,
    Op,
    Push,
    Routine,
)
from proofforge.compiler.backends.evm.assembler.link import most_bytes

_WORD = 2**256 - 1
_BYTES_PER_GAS = 1.5
"""Outside loops and failures, one more gas on each call has to save this many bytes of code."""


def shorten_constants(routine: Routine) -> None:
    repeated = {item.label for item in routine.code if isinstance(item, Label) and item.trips is not None}
    repeated &= {item.label for item in routine.code if isinstance(item, Jump)}
    code: list[Instruction] = []
    depth = 0
    for item in routine.code:
        if isinstance(item, Label | Jump) and item.label in repeated:
            depth += 1 if isinstance(item, Label) else -1
        if isinstance(item, Push) and item.value >> 40 and not depth:
            code += _cheapest(item.value, 0.0 if routine.cold else _BYTES_PER_GAS)
        else:
            code.append(item)
    routine.code = code


@lru_cache(maxsize=1024)
def _cheapest(value: int, bytes_per_gas: float) -> tuple[Instruction, ...]:
    forms = _forms(value) + [(*form, Op("not")) for form in _forms(_WORD ^ value)]
    return min(forms, key=lambda form: sum(most_bytes(item) + 3 * bytes_per_gas for item in form))


def _forms(value: int) -> list[tuple[Instruction, ...]]:
    forms: list[tuple[Instruction, ...]] = [(Push(value),)]
    if value and (zeros := (value & -value).bit_length() - 1):
        forms.append((Push(value >> zeros), Push(zeros), Op("shl")))
    if value and value & (value + 1) == 0:
        forms.append((Push(0), Op("not"), Push(256 - value.bit_length()), Op("shr")))
    return forms
