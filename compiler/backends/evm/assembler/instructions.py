"""Symbolic EVM instructions, between the scheduler and the bytes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from proofforge.compiler.backends.evm.syntax.nodes import ObjectRef, Trips
from proofforge.compiler.contract.diagnostics import Span


@dataclass(frozen=True, slots=True)
class Op:
    """A Yul builtin, `dupN` or `swapN`. `extent` and `gas` are as in a Yul call."""

    name: str
    extent: int | None = None
    gas: int | None = None
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Push:
    value: int


@dataclass(frozen=True, slots=True)
class PushLabel:
    label: str


@dataclass(frozen=True, slots=True)
class PushTable:
    """The labels' addresses as one constant, a byte each, counted from `base` if there is one."""

    labels: tuple[str, ...]
    base: str | None


@dataclass(frozen=True, slots=True)
class Label:
    label: str
    trips: Trips | None = None
    """Set on the head of a loop."""


@dataclass(frozen=True, slots=True)
class Jump:
    label: str
    conditional: bool = False
    returns: bool = False
    """A call: control comes back to the next instruction."""
    extent: int | None = None
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class JumpTop:
    """A jump to the address on the stack: one of `labels`, or with none the caller's return address."""

    labels: tuple[str, ...] = ()


Instruction: TypeAlias = Op | Push | PushLabel | PushTable | ObjectRef | Label | Jump | JumpTop


@dataclass(slots=True)
class Routine:
    """Code that is entered only at its start and that control never runs off the end of."""

    name: str
    code: list[Instruction] = field(default_factory=list)
    cold: bool = False
    """It only reverts, so its size matters more than its gas."""


def byte_length(value: int) -> int:
    return (value.bit_length() + 7) // 8
