"""Generates strict JSON readers for types, on the routines of runtime/json_read.wat."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import Final, TypeVar, assert_never

from proofforge.compiler.backends.wasm.codegen import memory
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.layout import is_scalar
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.targets.wasm import LENGTH_BYTES

_TO: Final = w.get("$to")
_MASK_BITS: Final = 31
_Type = TypeVar("_Type", bound=t.Portable)


def expect(character: str) -> Node:
    return w.call("$json.expect", w.i32(ord(character)))


def _consumes(character: str) -> Node:
    return w.call("$json.consumes", w.i32(ord(character)))


def code_points(name: str) -> Node:
    """A name as `$json.match_unicode` wants it."""
    return w.text(name.encode("utf-32-le") + b"\xff" * 4)


def matches(name: str, compared: int | None = None) -> Node:
    """Consumes the next string if it is `name`. It is sure to be told within `compared` characters."""
    turns = w.i32(compared or len(name) + 1)
    if name.isascii() and name.isprintable() and not set(name) & set('"\\/'):
        return w.about(turns, w.call("$json.match", w.text(name.encode() + b"\xff")))
    return w.about(turns, w.call("$json.match_unicode", code_points(name)))


def _choices(names: Sequence[str]) -> list[Node]:
    """A test for each name. Any other of the names fails it just after the start that they share."""
    shared = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(names)):
        for name in pair:
            shared[name] = max(shared[name], len(commonprefix(pair)))  # noqa: RUF071
    return [("@either", matches(name), matches(name, shared[name] + 1)) for name in names]


def read_value(unit: Unit, type_: t.Type, to: Node, subject: Node) -> Node:
    """Reads the next value into memory that holds its zero. `subject` is what the cost model knows of it."""
    read = w.about(subject, _read_call(unit, type_, to))
    return memory.write(unit, t.lowered(type_), to, read) if is_scalar(type_) else read


def _read_call(unit: Unit, type_: t.Type, to: Node) -> Node:
    """It yields a scalar, and leaves any other value at `to`."""
    if spelling := unit.spellings.get(type_):
        return w.call(f"$json.{spelling}", to)
    match type_ := t.portable(type_):
        case t.BoolType():
            return w.call("$json.bool")
        case t.IntType(bits) if bits <= 64:
            return w.call("$json.u64") if bits == 64 else w.call("$json.number", w.i64(bits))
        case t.SignedType(bits) if bits <= 64:
            return w.call("$json.i64") if bits == 64 else w.call("$json.signed_number", w.i64(bits))
        case t.EnumType():
            return w.call(unit.shared(("read", type_), ("read", type_.name), lambda name: _enum(name, type_)))
        case t.IntType():
            return w.call("$json.wide", to, w.i32(unit.layout.size(type_)))
        case t.SignedType():
            return w.call("$json.signed_wide", to, w.i32(unit.layout.size(type_)))
        case t.AddressType() | t.HashType():
            return w.call(f"$json.{type_.tag}", to)
        case t.StringType() | t.BytesType():
            return w.call(f"$json.{type_.tag}", to, w.i32(type_.capacity))
        case t.StructType():
            return read_object(unit, type_.fields, to)
        case t.ArrayType():
            return _generated(unit, type_, _array, to)
        case t.BoundedListType():
            return _generated(unit, type_, _list, to)
        case t.OptionalType():
            return _generated(unit, type_, _optional, to)
        case _:
            assert_never(type_)


def _generated(unit: Unit, type_: _Type, define: Callable[[Unit, str, _Type], Node], to: Node) -> Node:
    return w.call(
        unit.shared(("read", type_), ("read", type_.tag), lambda name: define(unit, name, type_)), to
    )


def read_object(unit: Unit, members: Sequence[t.Member], to: Node) -> Node:
    words = ("read", *(member.name for member in members[:3]))
    return w.call(unit.shared(("read", *members), words, lambda name: _object(unit, name, members)), to)


def _enum(name: str, type_: t.EnumType) -> Node:
    tests = [w.when(test, [("return", w.i64(at))]) for at, test in enumerate(_choices(type_.members))]
    return w.function(name, [*tests, w.call("$json.require", w.i32(0)), ("unreachable",)], result=w.I64)


def _repeat(times: int, body: Code) -> Code:
    """`times` items with commas between them, counted in `$count`."""
    count = ("local.tee", "$count", ("i32.add", w.get("$count"), w.i32(1)))
    more = w.when(("i32.lt_u", count, w.i32(times)), [expect(","), ("br", "$items")])
    return [w.loop("$items", times, [*body, more], over=w.SUBJECT)]


def _array(unit: Unit, name: str, type_: t.ArrayType) -> Node:
    step = w.put("$to", w.offset(_TO, unit.layout.size(type_.element)))
    items = _repeat(type_.length, [read_value(unit, type_.element, _TO, w.ITEM), step])
    return w.function(name, [expect("["), *items, expect("]")], [("$to", w.I32)], None, [("$count", w.I32)])


def _until(closing: str, most: int, body: Code) -> Code:
    """Any number of items with commas between them. It is for `body` to refuse more than `most`."""
    items = w.loop("$items", most, [*body, ("br_if", "$items", _consumes(","))], over=w.SUBJECT)
    return [w.when(w.negate(_consumes(closing)), [items, expect(closing)])]


def _list(unit: Unit, name: str, type_: t.BoundedListType) -> Node:
    item, length = w.offset(w.get("$item"), LENGTH_BYTES), memory.length_of(_TO)
    turn = [
        w.call("$json.require", ("i32.lt_u", length, w.i32(type_.capacity))),
        ("i32.store", _TO, w.offset(length, 1)),
        *([] if is_scalar(type_.element) else [memory.zero(unit, t.lowered(type_.element), item)]),
        read_value(unit, type_.element, item, w.ITEM),
        w.put("$item", w.offset(w.get("$item"), unit.layout.size(type_.element))),
    ]
    body = [w.put("$item", _TO), expect("["), *_until("]", type_.capacity, turn)]
    return w.function(name, body, [("$to", w.I32)], None, [("$item", w.I32)])


def _optional(unit: Unit, name: str, type_: t.OptionalType) -> Node:
    present = [("i32.store8", _TO, w.i32(1)), read_value(unit, type_.inner, w.offset(_TO, 1), w.part(1))]
    return w.function(name, [w.when(w.negate(w.call("$json.null")), present)], [("$to", w.I32)])


def _object(unit: Unit, name: str, members: Sequence[t.Member]) -> Node:
    """Reads as many members as there are, and then sees that each was among them. So none came twice.

    Where some may be missing, it must look out for a repeated one instead.
    """
    optional = [isinstance(member.type, t.OptionalType) for member in members]
    starts = unit.layout.offsets([member.type for member in members])
    values = [
        [expect(":"), read_value(unit, member.type, w.offset(_TO, starts[at]), w.part(at))]
        for at, member in enumerate(members)
    ]
    if len(members) <= 1 and not any(optional):
        keys = [w.call("$json.require", matches(member.name)) for member in members]
        body = [*keys, *(node for value in values for node in value)]
        return w.function(name, [expect("{"), *body, expect("}")], [("$to", w.I32)])
    masks: dict[str, int] = {}
    choices: Code = []
    for at, test in enumerate(_choices([member.name for member in members])):
        mask, bit = f"$seen{at // _MASK_BITS}", 1 << at % _MASK_BITS
        masks[mask] = masks.get(mask, 0) | (0 if optional[at] else bit)
        seen = [w.put(mask, ("i32.or", w.get(mask), w.i32(bit)))]
        if any(optional):
            seen.insert(0, w.call("$json.require", w.negate(("i32.and", w.get(mask), w.i32(bit)))))
        # The members cost the same in any order.
        choices.append(w.when(test, [("@on_turn", at), *seen, *values[at], ("br", "$member")]))
    turn: Code = [("block", "$member", *choices)]
    if any(optional):
        body = _until("}", len(members), turn)
        for mask, due in masks.items():
            body.append(w.call("$json.require", ("i32.eq", ("i32.and", w.get(mask), w.i32(due)), w.i32(due))))
    else:
        body = _repeat(len(members), turn)
        body += [
            w.call("$json.require", ("i32.eq", w.get(mask), w.i32(full))) for mask, full in masks.items()
        ]
        body.append(expect("}"))
    locals_ = [(local, w.I32) for local in ("$count", *masks)]
    return w.function(name, [expect("{"), *body], [("$to", w.I32)], None, locals_)
