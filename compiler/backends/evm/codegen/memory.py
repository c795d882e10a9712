"""Values in memory, and the fixed addresses that a function's values take.

Nothing recurses, so a function's frame has a fixed place just above the frames of all that it calls. The two
words below the first frame are scratch space, and the heap starts above the last.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract import types as t

SCRATCH_SIZE = 2 * WORD
_COPIED_WHOLE = 8 * WORD
"""Up to this size, copying all of a string's room costs less than working out how much is in use."""


@dataclass(frozen=True, slots=True)
class Ref:
    """Where a value that is not a word lies."""

    address: Word
    in_calldata: bool = False


def word(value: Word | Ref) -> Word:
    assert not isinstance(value, Ref)
    return value


def ref(value: Word | Ref) -> Ref:
    assert isinstance(value, Ref)
    return value


class Frame:
    def __init__(self, start: int) -> None:
        self.end = start
        self._buffer = (0, SCRATCH_SIZE)

    def reserve(self, size: int) -> int:
        self.end += size
        return self.end - size

    def buffer(self, size: int) -> int:
        """Room that is free until the next request for a buffer, or the next call of a function."""
        if size <= SCRATCH_SIZE:
            return 0
        start, held = self._buffer
        if size > held:
            start = start if start + held == self.end else self.end
            self._buffer, self.end = (start, abi.padded(size)), start + abi.padded(size)
        return start


def offset(b: Builder, ref: Ref, distance: Word) -> Ref:
    return Ref(b.op("add", ref.address, distance), ref.in_calldata)


def element(b: Builder, ref: Ref, type_: t.Type, index: Word) -> Ref:
    size = layout.memory_size(type_)
    match b.origin(index):
        # Neighbouring elements then share one multiplication.
        case y.Call("add", (inner, int(constant))):
            return offset(b, offset(b, ref, b.op("mul", inner, size)), b.op("mul", constant, size))
        case y.Call("sub", (inner, int(constant))):
            if isinstance(ref.address, int) and ref.address >= constant * size:
                return offset(
                    b, Ref(ref.address - constant * size, ref.in_calldata), b.op("mul", inner, size)
                )
    return offset(b, ref, b.op("mul", index, size))


def load_word(b: Builder, ref: Ref) -> Word:
    return b.op("calldataload", ref.address) if ref.in_calldata else b.read("mload", ref.address)


def read(b: Builder, ref: Ref, type_: t.Type) -> Word | Ref:
    return load_word(b, ref) if layout.is_word(type_) else ref


def fields(b: Builder, ref: Ref, struct: t.StructType) -> Iterator[tuple[Ref, t.Type]]:
    for distance, type_ in zip(layout.field_offsets(struct), t.children(struct), strict=True):
        yield offset(b, ref, distance), type_


def first_item(b: Builder, ref: Ref, sequence: t.ArrayType | t.BoundedListType) -> Ref:
    return offset(b, ref, WORD if isinstance(sequence, t.BoundedListType) else 0)


def item_count(b: Builder, ref: Ref, sequence: t.ArrayType | t.BoundedListType) -> Word:
    return load_word(b, ref) if isinstance(sequence, t.BoundedListType) else sequence.length


def write(b: Builder, target: Word, value: Word | Ref, type_: t.Type) -> None:
    """It costs by the length of each list in the value, and not by its capacity."""
    if not isinstance(value, Ref):
        b.mstore(target, value)
        return
    if value == Ref(target):
        return
    room = layout.memory_size(type_)
    if not t.holds_list(type_):
        size = used_size(b, load_word(b, value)) if abi.is_bytes(type_) and room > _COPIED_WHOLE else room
        copy(b, target, value, size, room)
    elif isinstance(type_, t.BoundedListType) and not t.holds_list(type_.element):
        size = b.op("mul", load_word(b, value), layout.memory_size(type_.element))
        copy(b, target, value, b.op("add", size, WORD), room)
    else:
        _write_parts(b, Ref(target), value, type_)


def _write_parts(b: Builder, target: Ref, value: Ref, type_: t.Type) -> None:
    if isinstance(type_, t.StructType):
        for (to, part), (source, _) in zip(fields(b, target, type_), fields(b, value, type_), strict=True):
            write(b, to.address, read(b, source, part), part)
        return
    assert isinstance(type_, t.ArrayType | t.BoundedListType)
    room, count = layout.room_of(type_), item_count(b, value, type_)
    if isinstance(type_, t.BoundedListType):
        b.mstore(target.address, count)

    def turn(index: Word) -> None:
        to, source = (element(b, first_item(b, each, type_), room.element, index) for each in (target, value))
        write(b, to.address, source, room.element)

    b.repeat(count, turn, most=room.length)


def write_zero(b: Builder, target: Ref, type_: t.Type) -> None:
    """Of a list, only the length."""
    if isinstance(type_, t.BoundedListType) or layout.is_word(type_):
        b.mstore(target.address, 0)
    elif isinstance(type_, t.StructType) and t.holds_list(type_):
        for place, part in fields(b, target, type_):
            write_zero(b, place, part)
    elif isinstance(type_, t.ArrayType) and t.holds_list(type_):
        item = type_.element
        b.repeat(type_.length, lambda index: write_zero(b, element(b, target, item, index), item))
    else:
        size = layout.memory_size(type_)
        clear(b, target.address, size, size)


def copy(b: Builder, target: Word, source: Ref, size: Word, extent: int) -> None:
    b.facts.scratch.clear()
    b.do("calldatacopy" if source.in_calldata else "mcopy", target, source.address, size, extent=extent)


def used_size(b: Builder, length: Word) -> Word:
    """Of a string or bytes: the length word and the padded data."""
    return b.op("and", b.op("add", length, 2 * WORD - 1), b.op("not", WORD - 1))


def clear(b: Builder, target: Word, size: Word, extent: int) -> None:
    b.do("calldatacopy", target, y.call("calldatasize"), size, extent=extent)


def write_bytes(b: Builder, target: Word, data: bytes) -> None:
    b.mstore(target, len(data))
    for start in range(0, len(data), WORD):
        b.mstore(
            b.op("add", target, WORD + start), int.from_bytes(data[start : start + WORD].ljust(WORD, b"\0"))
        )
