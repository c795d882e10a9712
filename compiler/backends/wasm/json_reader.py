"""Generates strict JSON readers for types, on the routines of runtime/json_read.wat."""

from collections.abc import Sequence
from typing import Final

from proofforge.compiler import types as t
from proofforge.compiler.backends.wasm import memory
from proofforge.compiler.backends.wasm import tree as w
from proofforge.compiler.backends.wasm.tree import Code, Node
from proofforge.compiler.backends.wasm.unit import Unit

_TO: Final = w.get("$to")
_MASK_BITS: Final = 31


def expect(character: str) -> Node:
    return w.call("$json.expect", w.i32(ord(character)))


def code_points(name: str) -> Node:
    """A name as `$json.match_unicode` wants it."""
    return w.text(name.encode("utf-32-le") + b"\xff" * 4)


def matches(name: str) -> Node:
    """Consumes the next string if it is `name`."""
    compared = len(name) + 1
    if name.isascii() and name.isprintable() and not set(name) & set('"\\/'):
        return w.call("$json.match", w.at_most(compared, w.text(name.encode() + b"\xff")))
    return w.call("$json.match_unicode", w.at_most(compared, code_points(name)))


def read_value(unit: Unit, type_: t.Type, to: Node) -> Node:
    """Reads the next value into memory that holds zeros."""
    layout = unit.layout
    match type_:
        case t.BoolType():
            value = w.call("$json.bool")
        case t.IntType(bits) if bits <= 64:
            value = w.call("$json.u64") if bits == 64 else w.call("$json.number", w.i64(bits))
        case t.EnumType():
            value = w.call(
                unit.shared(("read", type_), ("read", type_.name), lambda name: _enum(name, type_))
            )
        case t.IntType():
            return w.call("$json.wide", to, w.i32(layout.size(type_)))
        case t.AddressType() | t.HashType():
            return w.call(f"$json.{type_.tag}", to)
        case t.StringType() | t.BytesType():
            return w.call(f"$json.{type_.tag}", to, w.i32(type_.capacity))
        case t.StructType():
            return read_object(unit, type_.fields, to)
        case t.ArrayType():
            return w.call(
                unit.shared(("read", type_), ("read", "array"), lambda name: _array(unit, name, type_)), to
            )
        case _:
            raise TypeError(f"{type_} has no JSON form")
    return memory.write(layout, type_, to, value)


def read_object(unit: Unit, members: Sequence[t.Member], to: Node) -> Node:
    words = ("read", *(member.name for member in members[:3]))
    return w.call(unit.shared(("read", *members), words, lambda name: _object(unit, name, members)), to)


def _enum(name: str, type_: t.EnumType) -> Node:
    tests = [w.when(matches(member), [("return", w.i64(at))]) for at, member in enumerate(type_.members)]
    return w.function(name, [*tests, w.call("$json.require", w.i32(0)), ("unreachable",)], result=w.I64)


def _repeat(times: int, body: Code) -> Code:
    """`times` items with commas between them, counted in `$count`."""
    count = ("local.tee", "$count", ("i32.add", w.get("$count"), w.i32(1)))
    more = w.when(("i32.lt_u", count, w.i32(times)), [expect(","), ("br", "$items")])
    return [w.loop("$items", times, [*body, more])]


def _array(unit: Unit, name: str, type_: t.ArrayType) -> Node:
    step = w.put("$to", w.offset(_TO, unit.layout.size(type_.element)))
    items = _repeat(type_.length, [read_value(unit, type_.element, _TO), step])
    return w.function(name, [expect("["), *items, expect("]")], [("$to", w.I32)], None, [("$count", w.I32)])


def _object(unit: Unit, name: str, members: Sequence[t.Member]) -> Node:
    """Reads as many members as there are, and then sees that each was among them. So none came twice."""
    starts = unit.layout.offsets([member.type for member in members])
    values = [
        [expect(":"), read_value(unit, member.type, w.offset(_TO, start))]
        for member, start in zip(members, starts, strict=False)
    ]
    if len(members) <= 1:
        keys = [w.call("$json.require", matches(member.name)) for member in members]
        body = [*keys, *(node for value in values for node in value)]
        return w.function(name, [expect("{"), *body, expect("}")], [("$to", w.I32)])
    masks: dict[str, int] = {}
    choices: Code = []
    for at, member in enumerate(members):
        mask, bit = f"$seen{at // _MASK_BITS}", 1 << at % _MASK_BITS
        masks[mask] = masks.get(mask, 0) | bit
        seen = w.put(mask, ("i32.or", w.get(mask), w.i32(bit)))
        choices.append(w.when(matches(member.name), [("@once",), seen, *values[at], ("br", "$member")]))
    body = _repeat(len(members), [("block", "$member", *choices)])
    body += [w.call("$json.require", ("i32.eq", w.get(mask), w.i32(full))) for mask, full in masks.items()]
    locals_ = [(local, w.I32) for local in ("$count", *masks)]
    return w.function(name, [expect("{"), *body, expect("}")], [("$to", w.I32)], None, locals_)
