"""Lay routines out one after another, give labels their addresses, and write the bytes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from proofforge.compiler.backends.evm.assembler.instructions import (
    Instruction,
    Jump,
    JumpTop,
    Label,
    Op,
    Push,
    PushLabel,
    PushTable,
    Routine,
    byte_length,
)
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS
from proofforge.compiler.backends.evm.syntax.nodes import ObjectRef
from proofforge.compiler.contract.diagnostics import Span

_PUSH0, _JUMP, _JUMPI, _JUMPDEST = 0x5F, 0x56, 0x57, 0x5B
_OPCODES = (
    {name: builtin.opcode for name, builtin in BUILTINS.items()}
    | {f"dup{n}": 0x7F + n for n in range(1, 17)}
    | {f"swap{n}": 0x8F + n for n in range(1, 17)}
)


class Stretch(NamedTuple):
    """Bytes that were written for one line of the source."""

    routine: str
    start: int
    end: int
    span: Span


@dataclass(frozen=True, slots=True)
class Linked:
    code: bytes
    offsets: Mapping[str, int]
    """Where each routine starts, in the order of the code."""
    stretches: tuple[Stretch, ...]


def most_bytes(item: Instruction) -> int:
    """An upper bound on an instruction's size, in code of at most 64 KiB."""
    if isinstance(item, Push):
        return 1 + byte_length(item.value)
    if isinstance(item, PushTable):
        return 1 + len(item.labels)
    return 4 if isinstance(item, Jump | PushLabel | ObjectRef) else 1


def link(routines: Mapping[str, Routine], name: str, child: bytes, trailer: bytes) -> Linked:
    """The code of object `name`, then its child's, then its trailer."""
    items: list[Instruction] = []
    for routine in _order(routines):
        for item in (Label(routine.name), *routine.code):
            if isinstance(item, Label):
                _drop_jump_to(item.label, items)
            items.append(item)
    wanted = {label for item in items for label in _references(item)}

    # Runs of fixed bytes are encoded once; only what holds an address is encoded again until all is stable.
    pieces: list[bytes | Instruction] = []
    run = bytearray()
    for item in items:
        if isinstance(item, Op):
            run.append(_OPCODES[item.name])
        elif isinstance(item, Push):
            run += _push(item.value)
        else:
            pieces += [bytes(run), item]
            run.clear()
    pieces.append(bytes(run))
    layout = _Layout(name, len(child), len(child) + len(trailer))
    while True:
        code, addresses = bytearray(), {}
        for piece in pieces:
            if isinstance(piece, Label):
                addresses[piece.label] = len(code)
                if piece.label in wanted:
                    code.append(_JUMPDEST)
            else:
                code += piece if isinstance(piece, bytes) else layout.encode(piece)
        if addresses == layout.addresses and len(code) == layout.size:
            offsets = {label: address for label, address in addresses.items() if label in routines}
            return Linked(bytes(code) + child + trailer, offsets, _stretches(items, layout, offsets, wanted))
        layout.addresses, layout.size = addresses, len(code)


def _stretches(
    items: list[Instruction], layout: _Layout, routines: Mapping[str, int], wanted: set[str]
) -> tuple[Stretch, ...]:
    """An operation takes with it the instructions just before it, which fetch its operands."""
    found: list[Stretch] = []
    routine, start, at = "", 0, 0
    for item in items:
        if isinstance(item, Label):
            routine = item.label if item.label in routines else routine
            start = at = layout.addresses[item.label] + (item.label in wanted)
            continue
        at += most_bytes(item) if isinstance(item, Op | Push) else len(layout.encode(item))
        span = item.span if isinstance(item, Op | Jump) else None
        if (
            span
            and found
            and (found[-1].routine, found[-1].span.file, found[-1].span.line)
            == (routine, span.file, span.line)
        ):
            found[-1] = found[-1]._replace(end=at)
        elif span:
            found.append(Stretch(routine, start, at, span))
        if span or isinstance(item, Jump | JumpTop):
            start = at
    return tuple(found)


def _references(item: Instruction) -> tuple[str, ...]:
    if isinstance(item, Jump | PushLabel):
        return (item.label,)
    return item.labels if isinstance(item, JumpTop) else ()


def _drop_jump_to(label: str, items: list[Instruction]) -> None:
    position = len(items) - 1
    while position >= 0 and isinstance(items[position], Label):
        position -= 1
    if (
        position >= 0
        and isinstance(last := items[position], Jump)
        and last.label == label
        and not last.conditional
    ):
        del items[position]


def _order(routines: Mapping[str, Routine]) -> list[Routine]:
    """What the first routine can reach. The most wanted per byte come early, where an address is one byte."""
    first = next(iter(routines))
    wanted: Counter[str] = Counter({first: 0})
    pending = [first]
    while pending:
        for item in routines[pending.pop()].code:
            if isinstance(item, Jump) and item.label in routines:
                if item.label not in wanted:
                    pending.append(item.label)
                wanted[item.label] += 1
    ranked = sorted(wanted, key=lambda name: (name != first, -wanted[name] / _size(routines[name])))
    placed: dict[str, Routine] = {}
    for name in ranked:
        while name in routines and name not in placed:
            placed[name] = routines[name]
            last = routines[name].code[-1]
            name = last.label if isinstance(last, Jump) else name
    return list(placed.values())


def _size(routine: Routine) -> int:
    return sum(map(most_bytes, routine.code))


def _push(value: int, at_least: int = 0) -> bytes:
    width = max(byte_length(value), at_least)
    return bytes([_PUSH0 + width]) + value.to_bytes(width, "big")


class _Layout:
    """The addresses found by the last pass. They start at zero and only grow, so the passes settle."""

    def __init__(self, name: str, child_size: int, tail_size: int) -> None:
        self.name = name
        self.child_size = child_size
        self.tail_size = tail_size
        self.addresses: dict[str, int] = {}
        self.size = 0

    def encode(self, item: Instruction) -> bytes:
        match item:
            case Jump(label, conditional):
                return _push(self.addresses.get(label, 0), 1) + bytes([_JUMPI if conditional else _JUMP])
            case PushLabel(label):
                return _push(self.addresses.get(label, 0), 1)
            case JumpTop():
                return bytes([_JUMP])
            case PushTable(labels, base):
                origin = self.addresses.get(base, 0) if base else 0
                return bytes(
                    [_PUSH0 + len(labels), *(self.addresses.get(label, 0) - origin for label in labels)]
                )
            case ObjectRef("dataoffset", name):
                return _push(0 if name == self.name else self.size, 1)
            case ObjectRef(_, name):
                return _push(self.size + self.tail_size if name == self.name else self.child_size, 1)
            case Op() | Push() | Label():
                raise AssertionError(f"{item} holds no address")
            case _:
                assert_never(item)
