"""A contract's `print` calls. They stand beside its functions, so no pass, backend or prover meets one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.ir import nodes as n

CONVERSIONS: Final = {"": lambda item: item, "s": str, "r": repr, "a": ascii}


@dataclass(frozen=True, slots=True)
class Formatted:
    """As `{value!conversion:spec}` in an f-string."""

    operand: n.Atom
    conversion: str = ""
    spec: str = ""

    def text(self, value: Any) -> str:
        return format(CONVERSIONS[self.conversion](as_in_python(self.operand.type, value)), self.spec)


@dataclass(frozen=True, slots=True)
class Print(n.Node):
    """Runs `code`, which only assigns locals of its own, and shows the pieces one after another."""

    code: n.Block
    pieces: tuple[Formatted, ...]
    function: str = ""
    block: int = 0
    """Which of the function's `walk.all_blocks` it stands in."""
    after: int = 0
    """How many of that block's `stretches` come before it."""


def literal(text: str) -> Formatted:
    return Formatted(n.Const(text, t.StringType(max(1, len(text.encode())))))


def stretches(block: n.Block) -> list[n.Stmt]:
    """The first of each run of statements with one span. Spelling out an implied check moves none."""
    return [each for at, each in enumerate(block) if at == 0 or each.span != block[at - 1].span]


class _Spelt:
    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def as_in_python(type_: t.Type, value: Any) -> object:
    """Something that prints as the value would. An address is its name, and a struct is as a dataclass."""
    inside = [as_in_python(*item) for item in values.items(type_, value)]
    if isinstance(type_, t.StructType):
        fields = (f"{field.name}={item!r}" for field, item in zip(type_.fields, inside, strict=True))
        return _Spelt(f"{type_.name}({', '.join(fields)})")
    if isinstance(type_, t.OptionalType):
        return inside[0] if inside else None
    if isinstance(type_, t.EnumType):
        return _Spelt(f"{type_.name}.{type_.members[value]}")
    if isinstance(type_, t.HashType):
        return _Spelt(f"0x{value.hex()}")
    if isinstance(type_, t.ClosureType):
        return _Spelt(f"<function {value.function.partition('.')[0]}>")
    return inside if isinstance(value, tuple) else value
