"""Gets an argument from its BCS, through the test module's tables of constants, to a value of its Move type.

No constant can be a string or an `Option`. So a list or an optional value is kept as bytes, last byte first,
and unpacked in the test, as a node would unpack it before the call.
"""

import re
from collections.abc import Iterable
from typing import assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.targets.move import travels_natively
from proofforge.harnesses.wire import bcs


def tabled(type_: t.Type, encoded: bytes) -> tuple[str, bytes]:
    """The name of the argument's table, and the BCS of what goes in it."""
    return _table_name(type_), bcs.blob(encoded[::-1]) if _is_packed(type_) else encoded


def fetched(type_: t.Type, column: int) -> str:
    """The argument whose reference lies at this column of `row`."""
    value = f"{_table_name(type_)}_at(tables, row, {column})"
    if _is_packed(type_):
        return f"{_unpacker_name(type_)}(&mut {value})"
    return f"std::string::utf8({value})" if isinstance(type_, t.StringType) else value


def table_unpackers(types: Iterable[t.Type]) -> dict[str, str]:
    """For the table of each type, an expression that takes one of its values off `input`."""
    return {
        name: "take_bytes(input)" if name == "bytes" else _unpacked(type_)[1]
        for type_ in types
        for name in [_table_name(type_)]
    }


def unpackers(types: Iterable[t.Type]) -> Iterable[str]:
    """The functions that `fetched` calls for these types."""
    functions = {
        _unpacker_name(type_): f"(input: &mut vector<u8>): {' { '.join(_unpacked(type_))} }}"
        for type_ in filter(_is_packed, types)
    }
    return (f"fun {name}{rest}" for name, rest in functions.items())


def move_type(type_: t.Type) -> str:
    """Of a type that travels natively."""
    return _unpacked(type_)[0]


def _is_packed(type_: t.Type) -> bool:
    return isinstance(type_, t.BoundedListType | t.OptionalType) and travels_natively(type_)


def _table_name(type_: t.Type) -> str:
    if isinstance(type_, t.IntType | t.SignedType | t.BoolType | t.AddressType | t.EnumType):
        return _unpacked(type_)[0]
    return "bytes"


def _unpacker_name(type_: t.Type) -> str:
    return "unpack_" + "_".join(re.findall(r"\w+", _unpacked(type_)[0].replace("std::string::", "")))


def _unpacked(type_: t.Type) -> tuple[str, str]:
    """The Move type, and an expression that takes a value of it off `input`."""
    match portable := t.portable(type_):
        case t.IntType(bits) | t.SignedType(bits):
            return f"u{bits}", f"(take_number(input, {bits}) as u{bits})"
        case t.EnumType():
            return "u8", "input.pop_back()"
        case t.BoolType():
            return "bool", "input.pop_back() == 1"
        case t.AddressType():
            return "address", "sui::address::from_bytes(take(input, 32))"
        case t.HashType() | t.BytesType():
            return "vector<u8>", "take_bytes(input)"
        case t.StringType():
            return "std::string::String", "std::string::utf8(take_bytes(input))"
        case t.OptionalType(inner):
            spelled, value = _unpacked(inner)
            return (
                f"Option<{spelled}>",
                f"if (input.pop_back() == 0) option::none() else option::some({value})",
            )
        case t.BoundedListType(element):
            spelled, item = _unpacked(element)
            return f"vector<{spelled}>", (
                f"{{ let (mut items, length) = (vector<{spelled}>[], take_length(input)); "
                f"while (items.length() < length) {{ let item = {item}; items.push_back(item) }}; items }}"
            )
        case t.StructType() | t.ArrayType():
            raise TypeError(f"{type_} does not travel natively")
        case _:
            assert_never(portable)
