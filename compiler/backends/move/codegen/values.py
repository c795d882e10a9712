"""Move expressions for constants and zeros, and statements that fail."""

from typing import Any, assert_never

from proofforge.compiler.backends.move.planning.plan import ZERO_HASH, Plan, StructPlan
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values


def constant(plan: Plan, type_: t.Type, value: Any) -> s.Expr:
    """An aggregate's only constant is its zero."""
    match type_ := t.fixed(type_):
        case t.BoolType():
            return s.Literal("true" if value else "false")
        case t.IntType(bits):
            # Move takes a bare number for a u64 wherever nothing says otherwise.
            return s.Literal(f"{value}" if bits == 64 else f"{value}u{bits}")
        case t.EnumType(name):
            return s.Literal(plan.enums[name][value])
        case t.AddressType():
            return s.Literal("@0x0")
        case t.StringType():
            return s.apply("string::utf8", text_bytes(value))
        case t.HashType() | t.BytesType():
            return s.Literal(ZERO_HASH if type_ == t.HASH and not any(value) else f'x"{value.hex()}"')
        case t.StructType(name):
            inner = t.optional_value(type_)
            return s.apply(f"option::none<{plan.type_of(inner)}>" if inner else plan.zeros[name])
        case t.BoundedListType(element):
            return s.Vector(plan.type_of(element))
        case t.ArrayType(element, length):
            return s.apply("runtime::filled", zero(plan, element), number(length))
        case _:
            assert_never(type_)


def zero(plan: Plan, type_: t.Type) -> s.Expr:
    return constant(plan, type_, values.zero(type_))


def number(value: int) -> s.Literal:
    """A literal that takes its type from its place."""
    return s.Literal(str(value))


def pack(struct: StructPlan, items: tuple[s.Expr, ...]) -> s.Pack:
    return s.Pack(struct.name, tuple(struct.fields.values()), operands=items)


def check(plan: Plan, condition: s.Expr, failure: str) -> s.Abort:
    return s.Abort(failure, plan.abort_codes[failure].constant, operands=(condition,))


def length_of(items: s.Expr) -> s.Expr:
    return s.apply("vector::length", s.borrow(items))


def is_some(optional: s.Expr) -> s.Expr:
    return s.apply("option::is_some", s.borrow(optional))


def text_bytes(text: str) -> s.Literal:
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\x{byte:02x}"
        for byte in text.encode()
    )
    return s.Literal(f'b"{"".join(escaped)}"')
