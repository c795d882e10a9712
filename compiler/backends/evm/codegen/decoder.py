"""Write the code that decodes the Solidity ABI into values of the core, by their declared types.

It accepts only what an encoder writes: exact offsets, clean high bits, zero padding, and values that fit.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from proofforge.compiler.backends.evm.codegen import arithmetic, memory
from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.memory import Frame, Ref
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.contract import types as t


@dataclass(frozen=True)
class Decoder:
    """Reading past the data's end is harmless: the size is compared with the encoding's at the end."""

    b: Builder
    frame: Frame
    failure: str

    def decode(
        self, source: Ref, types: Sequence[t.Type], names: Sequence[str]
    ) -> tuple[list[Word | Ref], Word]:
        """The values of a tuple, and where its encoding ends. Those that can stay where they are do."""
        b = self.b
        values: list[Word | Ref] = []
        head, end = source, b.op("add", source.address, sum(map(abi.head_size, types)))
        for type_, name in zip(types, names, strict=True):
            b.hint = name
            if _needs_no_room(type_):
                values.append(self._checked(head, type_))
            elif isinstance(type_, t.BoundedListType) and abi.is_verbatim(type_.element):
                values.append(body := self._tail(source.address, head, end))
                end = self._items(type_, body, None)
            else:
                target = self.frame.reserve(layout.memory_size(type_))
                end = self._member(type_, source.address, head, end, target)
                values.append(Ref(target))
            head = memory.offset(b, head, abi.head_size(type_))
        b.hint = ""
        return values, end

    def _checked(self, source: Ref, type_: t.Type) -> Word | Ref:
        """A scalar, or a value that is verbatim."""
        b, value = self.b, memory.read(self.b, source, type_)
        match declared := t.portable(type_):
            case t.EnumType(_, members):
                b.fail_if(b.op("gt", memory.word(value), len(members) - 1), self.failure)
            case t.IntType() | t.BoolType() | t.AddressType() | t.HashType():
                bits = 1 if type_ == t.BOOL else layout.stored_bits(type_)
                b.fail_unless_fits(memory.word(value), bits, self.failure)
            case t.SignedType(bits):
                word = memory.word(value)
                if abi.is_extended(declared):
                    b.fail_if(b.op("xor", arithmetic.sign_extended(b, word, declared), word), self.failure)
                return b.op("and", word, (1 << bits) - 1)
            case t.StructType() | t.OptionalType():
                for field in memory.fields(b, source, abi.as_struct(declared)):
                    self._checked(*field)
                self._check_absence(source, declared)
            case t.ArrayType(_, length):
                self._check_items(source, declared, length)
            case t.StringType() | t.BytesType() | t.BoundedListType():
                raise AssertionError(f"{type_} is not verbatim")
            case _:
                assert_never(declared)
        return value

    def _check_items(self, first: Ref, array: t.ArrayType, count: Word) -> None:
        def turn(index: Word) -> None:
            self._checked(memory.element(self.b, first, array.element, index), array.element)

        def gather(index: Word, found: Word) -> Word:
            item = memory.element(self.b, first, array.element, index)
            return self.b.op("or", memory.load_word(self.b, item), found)

        if not any(map(_has_spare_bits, t.parts(t.lowered(array)))):
            return
        if isinstance(array.element, t.IntType | t.AddressType):
            every = self.b.fold(count, 0, gather, most=array.length)
            self.b.fail_unless_fits(every, layout.stored_bits(array.element), self.failure)
        else:
            self.b.repeat(count, turn, most=array.length)

    def _check_absence(self, value: Ref, type_: t.StructType | t.OptionalType) -> None:
        """`None` has one encoding: false, with the zero of its type."""
        if isinstance(type_, t.OptionalType):
            b = self.b
            stray = _not_zero(b, memory.offset(b, value, WORD), t.lowered(type_.inner))
            b.fail_if(b.op("mul", b.op("iszero", memory.load_word(b, value)), stray), self.failure)

    def _member(self, type_: t.Type, start: Word, head: Ref, end: Word, target: Word) -> Word:
        """Decode the member whose head is at `head` into memory, and return the new end of the tails."""
        b = self.b
        if abi.is_dynamic(type_):
            return self._value(type_, self._tail(start, head, end), target)
        if _needs_no_room(type_):
            memory.write(b, target, self._checked(head, type_), type_)
        else:
            self._value(type_, head, target)
        return end

    def _tail(self, start: Word, head: Ref, end: Word) -> Ref:
        """A dynamic value must come right after the tails before it."""
        b = self.b
        b.fail_if(b.op("xor", memory.load_word(b, head), b.op("sub", end, start)), self.failure)
        return Ref(end, head.in_calldata)

    def _value(self, type_: t.Type, source: Ref, target: Word) -> Word:
        """Decode a value that needs room into memory, and return where its encoding ends."""
        b, start = self.b, source.address
        match declared := t.portable(type_):
            case t.StructType() | t.OptionalType():
                struct = abi.as_struct(declared)
                head, tail = source, b.op("add", start, sum(map(abi.head_size, t.children(struct))))
                for field, part in memory.fields(b, Ref(target), struct):
                    tail = self._member(part, start, head, tail, field.address)
                    head = memory.offset(b, head, abi.head_size(part))
                self._check_absence(Ref(target), declared)
                return tail
            case t.ArrayType() | t.BoundedListType():
                return self._items(declared, source, target)
            case t.StringType() | t.BytesType():
                return b.op("add", start, self._bytes(declared, source, target))
            case t.IntType() | t.SignedType() | t.BoolType() | t.AddressType() | t.HashType() | t.EnumType():
                raise AssertionError(f"{type_} needs no room")
            case _:
                assert_never(declared)

    def _items(self, sequence: t.ArrayType | t.BoundedListType, source: Ref, target: Word | None) -> Word:
        """Verbatim items need no `target`."""
        b, item, room = self.b, sequence.element, layout.room_of(sequence)
        count = memory.item_count(b, source, sequence)
        if isinstance(sequence, t.BoundedListType):
            b.fail_if(b.op("gt", count, sequence.capacity), self.failure)
            b.settle_checks()
        first, heads = memory.first_item(b, source, sequence), b.op("mul", count, abi.head_size(item))
        if target is None or abi.is_verbatim(item):
            self._check_items(first, room, count)
            if target is not None:
                memory.write(b, target, source, sequence)
            return b.op("add", first.address, heads)
        if isinstance(sequence, t.BoundedListType):
            b.mstore(target, count)
        to = memory.first_item(b, Ref(target), sequence)

        def turn(index: Word, tail: Word) -> Word:
            address = memory.element(b, to, item, index).address
            head = memory.offset(b, first, b.op("mul", index, abi.head_size(item)))
            return self._member(item, first.address, head, tail, address)

        return b.fold(count, b.op("add", first.address, heads), turn, most=room.length)

    def _bytes(self, type_: t.StringType | t.BytesType, source: Ref, target: Word) -> Word:
        b = self.b
        length = memory.load_word(b, source)
        b.fail_if(b.op("gt", length, type_.capacity), self.failure)
        b.settle_checks()
        size = memory.used_size(b, length)
        memory.copy(b, target, source, size, layout.memory_size(type_))
        # With no data this is the length, and a whole word is shifted out.
        last = memory.load_word(b, memory.offset(b, source, b.op("sub", size, WORD)))
        used_bits = b.op("add", b.op("and", b.op("sub", b.op("shl", 3, length), 1), 0xFF), 1)
        b.fail_if(b.op("shl", used_bits, last), self.failure)
        if isinstance(type_, t.StringType):
            b.fail_if(b.call("malformed_utf8", target, results=1, extent=type_.capacity)[0], self.failure)
        return size


def _needs_no_room(type_: t.Type) -> bool:
    return layout.is_word(type_) or abi.is_verbatim(type_)


def _not_zero(b: Builder, value: Ref, type_: t.Type) -> Word:
    """A word that is zero exactly when the value is the zero of its type."""
    match core := t.fixed(type_):
        case t.StructType():
            found: Word = 0
            for field in memory.fields(b, value, core):
                found = b.op("or", found, _not_zero(b, *field))
            return found
        case t.ArrayType(item, length):

            def turn(index: Word, found: Word) -> Word:
                return b.op("or", found, _not_zero(b, memory.element(b, value, item, index), item))

            return b.fold(length, 0, turn)
        case t.IntType() | t.BoolType() | t.AddressType() | t.HashType() | t.EnumType():
            return memory.load_word(b, value)
        case t.StringType() | t.BytesType() | t.BoundedListType():
            return memory.load_word(b, value)
        case _:
            assert_never(core)


def _has_spare_bits(type_: t.Type) -> bool:
    return layout.stored_bits(type_) < layout.WORD_BITS
