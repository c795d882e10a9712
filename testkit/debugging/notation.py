"""Values, places and calls, written as the contract's source would write them."""

from collections.abc import Iterable

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.prints import as_in_python
from proofforge.compiler.reference.tracing import Access, Called
from proofforge.harnesses.protocol import MAIN

_LONGEST_VALUE = 200


def say_value(type_: t.Type, value: Value) -> str:
    is_binary = isinstance(value, bytes) and not (value.isascii() and value.decode().isprintable())
    text = f"0x{value.hex()}" if isinstance(value, bytes) and is_binary else repr(as_in_python(type_, value))
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def say_named(named: Iterable[n.Var | t.Member], values: Iterable[Value]) -> str:
    pairs = zip(named, values, strict=True)
    return ", ".join(f"{source_name(each.name)}={say_value(each.type, value)}" for each, value in pairs)


def say_place(access: Access) -> str:
    text, operands, parts_left = f"self.{access.place.root.name}", iter(access.operands), 0
    for within, step in access.place.steps():
        if isinstance(step, n.Index):
            text += f"[{next(operands)!r}]"
        elif isinstance(step, n.Key) and isinstance(within, t.MapType):
            text = f"{text[:-1]}, " if parts_left else f"{text}["
            text += f"{say_value(within.key, next(operands))}]"
            parts_left = (parts_left or within.key_parts) - 1
        elif isinstance(within, t.BoundedListType):
            text = f"len({text})"
        elif isinstance(within, t.OptionalType):
            text = f"({text} is not None)" if step == n.Field(t.PRESENT) else text
        elif isinstance(step, n.Field):
            text += f".{step.name}"
    return text


def function_name(called: Called) -> str:
    """With the contract's address, unless that is the main one."""
    name = source_name(called.function.name)
    return name if called.contract == MAIN else f"{called.contract}.{name}"


def source_name(name: str) -> str:
    """Empty for a temporary."""
    return name.partition(".")[0]


def only_forwards(called: Called, callee: object) -> bool:
    """An entrypoint that the contract also calls is two functions in the IR, and one in the source."""
    return (
        isinstance(callee, Called)
        and callee.function is not called.function
        and (callee.contract, callee.function.span) == (called.contract, called.function.span)
        and source_name(callee.function.name) == source_name(called.function.name)
    )
