"""The algebra of 256-bit words: what the builder folds and simplifies as it writes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias

from proofforge.compiler.backends.evm.syntax import nodes as y

ALL_ONES = 2**256 - 1
_SIGN = 2**255

Word: TypeAlias = y.Expr
"""A literal, a variable that keeps its value, or a builtin like `caller()` that is cheaper than a DUP."""

FOLD: Mapping[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a // b if b else 0,
    "sdiv": lambda a, b: int(Fraction(_signed(a, 256), _signed(b, 256))) if b else 0,
    "mod": lambda a, b: a % b if b else 0,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "lt": operator.lt,
    "gt": operator.gt,
    "eq": operator.eq,
    "iszero": operator.not_,
    "shl": lambda count, value: value << min(count, 256),
    "shr": lambda count, value: value >> min(count, 256),
    "sar": lambda count, value: _signed(value, 256) >> min(count, 256),
    "slt": lambda a, b: _signed(a, 256) < _signed(b, 256),
    "byte": lambda at, value: value >> 8 * (31 - at) & 0xFF if at < 32 else 0,
    "signextend": lambda top, value: _signed(value, 8 * min(top + 1, 32)),
}
_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "eq"})


def _signed(word: int, bits: int) -> int:
    sign = 1 << bits - 1
    return (word & sign - 1) - (word & sign)


def is_flag(word: Word, origins: Mapping[str, y.Call]) -> bool:
    """Whether it is sure to be 0 or 1."""
    match origins.get(word) if isinstance(word, str) else word:
        case 0 | 1 | y.Call("lt" | "slt" | "eq" | "iszero") | y.Call("and", (_, 1)):
            return True
    return False


def _of_tests(
    name: str, args: tuple[Word, ...], origins: Mapping[str, y.Call]
) -> Word | tuple[str, tuple[Word, ...]] | None:
    made = [origins.get(arg, arg) if isinstance(arg, str) else arg for arg in args]
    match name, made:
        case "iszero", [y.Call("iszero", (inner,))]:
            return inner if is_flag(inner, origins) else simplify("lt", (0, inner), origins)
        case "iszero", [y.Call("lt", (0, inner))]:
            return simplify("iszero", (inner,), origins)
        case "iszero", [y.Call("lt", (int(bound), inner))] if bound < ALL_ONES:
            return "lt", (inner, bound + 1)
        case "iszero", [y.Call("lt", (inner, int(bound)))] if bound:
            return "lt", (bound - 1, inner)
        case "lt", [0, y.Call("shr", (int(count), inner))] if count < 256:
            return "lt", ((1 << count) - 1, inner)
        case "eq", [_, 1] if is_flag(args[0], origins):
            return args[0]
        case "lt" | "gt", [left, right]:
            # This is how the core compares signed numbers.
            plain = [_without_rank(each) for each in (left, right)]
            if plain[0] is not None and plain[1] is not None:
                return "slt", (plain[0], plain[1]) if name == "lt" else (plain[1], plain[0])
    return None


def _without_rank(made: Word) -> Word | None:
    if isinstance(made, y.Call) and made.name == "xor" and made.args[1] == _SIGN:
        return made.args[0]
    return made ^ _SIGN if isinstance(made, int) else None


def simplify(
    name: str, args: tuple[Word, ...], origins: Mapping[str, y.Call]
) -> Word | tuple[str, tuple[Word, ...]]:
    """The word that a pure builtin yields, if that is known, or else the cheapest call that yields it."""
    if name in FOLD and all(isinstance(arg, int) for arg in args):
        return FOLD[name](*args) & ALL_ONES
    if (simpler := _of_tests(name, args, origins)) is not None:
        return simpler
    if len(args) != 2:
        return name, args
    left, right = args
    if name == "gt":
        name, left, right = "lt", right, left
    elif name in _COMMUTATIVE and isinstance(left, int):
        left, right = right, left
    if name in ("shl", "shr") and left == 0:
        return right
    for one, other in ((left, right), (right, left)) if name == "add" else ():
        match origins.get(one) if isinstance(one, str) else None:
            case y.Call("sub", (whole, part)) if part == other:
                return whole
    if not isinstance(right, int):
        return name, (left, right)
    if right == 0:
        if name in ("add", "sub", "or", "xor"):
            return left
        if name in ("mul", "and", "shl", "shr", "lt"):
            return 0
        if name == "eq":
            return "iszero", (left,)
    elif name == "and" and right == 1 and is_flag(left, origins):
        return left
    elif right & (right - 1) == 0 and name in ("mul", "div", "mod"):
        if name == "mod":
            return simplify("and", (left, right - 1), origins)
        return simplify("shl" if name == "mul" else "shr", (right.bit_length() - 1, left), origins)
    elif name == "and" and right == ALL_ONES:
        return left
    elif name == "add" and isinstance(left, str):
        match origins.get(left):
            case y.Call("add", (inner, int(constant))):
                return simplify("add", (inner, (constant + right) & ALL_ONES), origins)
    return name, (left, right)
