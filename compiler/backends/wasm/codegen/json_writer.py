"""Generates writers of compact JSON for types, on the routines of runtime/json_write.wat."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Final, TypeAlias, assert_never

from proofforge.compiler.backends.wasm.codegen import lists, memory
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.layout import Layout
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.targets.wasm import LENGTH_BYTES

Piece: TypeAlias = str | Node
"""Literal text, or an instruction."""

_VALUE: Final = w.get("$value")
_LONGEST_ESCAPE: Final = len("\\u0000")


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def write(pieces: Iterable[Piece]) -> Code:
    code: Code = []
    literal = b""
    for piece in (*pieces, None):
        if isinstance(piece, str):
            literal += piece.encode()
            continue
        if len(literal) > 1:
            code.append(w.call("$out.bytes", w.text(literal), w.i32(len(literal))))
        elif literal:
            code.append(w.call("$out.byte", w.i32(literal[0])))
        literal = b""
        code += [piece] if piece else []
    return code


def write_value(unit: Unit, type_: t.Type, value: Node, subject: Node = w.SUBJECT) -> Node:
    """Evaluates `value` once. `subject` is what the cost model knows of it."""
    return w.about(subject, _write_call(unit, type_, value))


def _write_call(unit: Unit, type_: t.Type, value: Node) -> Node:
    def generated(body: Callable[[], Code], *locals_: str) -> Node:
        def define(name: str) -> Node:
            params = [("$value", memory.wasm_type(type_))]
            return w.function(name, body(), params, None, [(local, w.I32) for local in locals_])

        return w.call(
            unit.shared(("write", type_), ("write", getattr(type_, "name", type_.tag)), define), value
        )

    if spelling := unit.spellings.get(type_):
        return w.call(f"$out.{spelling}", value)
    match portable := t.portable(type_):
        case t.BoolType() | t.AddressType():
            return w.call(f"$out.{type_.tag}", value)
        case t.IntType(bits) if bits <= 64:
            return w.call("$out.u64" if bits == 64 else "$out.number", value)
        case t.IntType(bits):
            return w.call("$out.wide", value, w.i32(bits // 8))
        case t.SignedType(bits) if bits <= 64:
            return (
                w.call("$out.i64", value) if bits == 64 else w.call("$out.signed_number", value, w.i64(bits))
            )
        case t.SignedType(bits):
            return w.call("$out.signed_wide", value, w.i32(bits // 8))
        case t.HashType():
            return w.call("$out.hex", value, w.i32(32))
        case t.StringType() | t.BytesType():
            routine = "$out.string" if isinstance(portable, t.StringType) else "$out.hex"
            start, length = memory.contents(unit.layout, portable, _VALUE)
            return generated(lambda: [w.call(routine, start, ("@at_most", w.SUBJECT, length))])
        case t.EnumType():
            return generated(partial(_enum, portable))
        case t.StructType():
            return generated(partial(_struct, unit, portable))
        case t.ArrayType():
            return generated(partial(_array, unit, portable), "$at")
        case t.BoundedListType():
            return generated(partial(_list, unit, portable), lists.LEFT)
        case t.OptionalType():
            return generated(partial(_optional, unit, portable))
        case _:
            assert_never(portable)


def object_pieces(unit: Unit, members: Sequence[tuple[str, t.Type, Node]], first: int = 0) -> list[Piece]:
    """The members are the parts of the cost model's subject from `first` on."""
    pieces: list[Piece] = ["{"]
    for at, (name, type_, value) in enumerate(members):
        pieces += ["," * (at > 0) + quote(name) + ":", write_value(unit, type_, value, w.part(first + at))]
    return [*pieces, "}"]


def _enum(type_: t.EnumType) -> Code:
    tests = [
        w.when(("i64.eq", _VALUE, w.i64(at)), [*write([quote(member)]), ("return",)])
        for at, member in enumerate(type_.members[:-1])
    ]
    return [*tests, *write([quote(type_.members[-1])])]


def _struct(unit: Unit, type_: t.StructType) -> Code:
    values = memory.read_all(unit.layout, _VALUE, [member.type for member in type_.fields])
    members = [(member.name, member.type, at) for member, at in zip(type_.fields, values, strict=True)]
    return write(object_pieces(unit, members))


def _array(unit: Unit, type_: t.ArrayType) -> Code:
    layout = unit.layout
    item = memory.read(layout, type_.element, ("i32.add", _VALUE, w.get("$at")))
    step = ("local.tee", "$at", w.offset(w.get("$at"), layout.size(type_.element)))
    more = w.when(("i32.lt_u", step, w.i32(layout.size(type_))), [*write([","]), ("br", "$items")])
    turn = [write_value(unit, type_.element, item, w.ITEM), more]
    return write(["[", w.loop("$items", type_.length, turn, over=w.SUBJECT), "]"])


def _list(unit: Unit, type_: t.BoundedListType) -> Code:
    item = memory.read(unit.layout, type_.element, w.offset(_VALUE, LENGTH_BYTES))
    step = w.put("$value", w.offset(_VALUE, unit.layout.size(type_.element)))
    turn = write([write_value(unit, type_.element, item, w.ITEM), ",", step])
    items = lists.each_item(memory.length_of(_VALUE), type_.capacity, turn, over=w.SUBJECT)
    return write(["[", *items, w.call("$out.close_list")])


def _optional(unit: Unit, type_: t.OptionalType) -> Code:
    present, value = memory.read_all(unit.layout, _VALUE, [t.BOOL, type_.inner])
    return [w.when(("i64.eqz", present), write(["null"]), [write_value(unit, type_.inner, value, w.part(1))])]


def longest_json(layout: Layout, type_: t.Type) -> int:
    """In bytes, written compactly."""
    match type_ := t.portable(type_):
        case t.BoolType():
            return len("false")
        case t.IntType():
            return len(str(type_.max)) + 2 * (type_.bits > 32)
        case t.SignedType(bits):
            # At two widths this is a byte too many, which the cost model needs: it knows only the bits.
            return len("-") + longest_json(layout, t.IntType(bits))
        case t.OptionalType(inner):
            return max(len("null"), longest_json(layout, inner))
        case t.AddressType():
            return layout.address_bytes + 2
        case t.HashType() | t.BytesType():
            return 2 * getattr(type_, "capacity", 32) + len('"0x"')
        case t.StringType():
            return _LONGEST_ESCAPE * type_.capacity + 2
        case t.EnumType():
            return max(len(quote(member).encode()) for member in type_.members)
        case t.StructType():
            return longest_object(layout, [(member.name, member.type) for member in type_.fields])
        case t.ArrayType(element, count) | t.BoundedListType(element, count):
            return count * (longest_json(layout, element) + 1) + 1
        case _:
            assert_never(type_)


def longest_object(layout: Layout, members: Sequence[tuple[str, t.Type]]) -> int:
    return max(
        2, 1 + sum(len(quote(name).encode()) + longest_json(layout, type_) + 2 for name, type_ in members)
    )
