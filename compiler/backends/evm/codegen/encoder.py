"""Write the code that encodes values of the core in the Solidity ABI, by their declared types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from proofforge.compiler.backends.evm.codegen import arithmetic, memory
from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.memory import Ref
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.contract import types as t


def encode(b: Builder, values: Sequence[Word | Ref], types: Sequence[t.Type], start: Word) -> Word:
    """Encode a tuple at `start`, and return where it ends."""
    head, end = start, b.op("add", start, sum(map(abi.head_size, types)))
    for value, type_ in zip(values, types, strict=True):
        end = _encode_member(b, value, type_, start, head, end)
        head = b.op("add", head, abi.head_size(type_))
    return end


def in_place(b: Builder, value: Ref, type_: t.Type) -> tuple[Word, Word] | None:
    """The start and size of a lone value's encoding, if all that it lacks where it lies is its offset.

    That takes the word before it, so the call must end next.
    """
    if abi.is_bytes(type_):
        size = memory.used_size(b, memory.load_word(b, value))
    elif isinstance(type_, t.BoundedListType) and abi.is_verbatim(type_.element):
        size = b.op("add", b.op("mul", memory.load_word(b, value), abi.head_size(type_.element)), WORD)
    else:
        return None
    b.mstore(start := b.op("sub", value.address, WORD), WORD)
    return start, b.op("add", size, WORD)


def _encode_member(b: Builder, value: Word | Ref, type_: t.Type, start: Word, head: Word, end: Word) -> Word:
    if abi.is_dynamic(type_):
        b.mstore(head, b.op("sub", end, start))
        return _encode_value(b, value, type_, end)
    if abi.is_verbatim(type_):
        memory.write(b, head, value, type_)
    else:
        _encode_value(b, value, type_, head)
    return end


def _encode_value(b: Builder, value: Word | Ref, type_: t.Type, at: Word) -> Word:
    match declared := t.portable(type_):
        case t.IntType() | t.SignedType() | t.BoolType() | t.AddressType() | t.HashType() | t.EnumType():
            b.mstore(at, arithmetic.sign_extended(b, memory.word(value), declared))
            return b.op("add", at, WORD)
        case t.StructType() | t.OptionalType():
            struct = abi.as_struct(declared)
            fields = [memory.read(b, *field) for field in memory.fields(b, memory.ref(value), struct)]
            return encode(b, fields, t.children(struct), at)
        case t.ArrayType() | t.BoundedListType():
            return _encode_items(b, memory.ref(value), declared, at)
        case t.StringType() | t.BytesType():
            size = memory.used_size(b, memory.load_word(b, memory.ref(value)))
            memory.copy(b, at, memory.ref(value), size, layout.memory_size(type_))
            return b.op("add", at, size)
        case _:
            assert_never(declared)


def _encode_items(b: Builder, value: Ref, sequence: t.ArrayType | t.BoundedListType, at: Word) -> Word:
    item, room, count = sequence.element, layout.room_of(sequence), memory.item_count(b, value, sequence)
    if isinstance(sequence, t.BoundedListType):
        b.mstore(at, count)
    first, start = memory.first_item(b, value, sequence), memory.first_item(b, Ref(at), sequence).address
    heads = b.op("mul", count, abi.head_size(item))
    if abi.is_verbatim(item):
        memory.copy(b, start, first, heads, layout.memory_size(room))
        return b.op("add", start, heads)

    def turn(index: Word, tail: Word) -> Word:
        head = b.op("add", start, b.op("mul", index, abi.head_size(item)))
        return _encode_member(
            b, memory.read(b, memory.element(b, first, item, index), item), item, start, head, tail
        )

    return b.fold(count, b.op("add", start, heads), turn, most=room.length)
