"""The notes in the code that tell the cost model what it cannot work out, and their arithmetic.

Notes on control:

    (@times n [x])       at the top of a loop: it is entered at most n times, and once for each part of x
    (@turns n)           at the top of a branch in a loop: at most n turns take it
    (@on_turn k)         there too: turn k takes it, and no other
    (@either a b)        a condition, noted as a if it holds and as b if it does not
    (@unusual)           well-formed, compact JSON never gets here
    (@sizes x)           at the top of a function: it is priced for each size of x in turn
    (@at id call)        the call belongs to that statement of the IR

Notes on values:

    (@at_most n value)   the value is at most n
    (@bytes n)           in a host call: at most n bytes come back
    (@about x ...)       in a call: the callee's subject, which has parts if there are several

Terms, which stand only in notes, as do constants, locals and Wasm's arithmetic:

    (@it [k])            the subject, or its part k. A statement's parts are its operands, then its targets
    (@item)              the part that this turn of the loop is about
    (@case)              the size that `@sizes` has chosen
    (@given $param)      what a parameter was at first
    (@spare x)           by how many bytes x's JSON is sure to fall short of its type's longest
    (@minus a b), (@product a b), (@digits x), (@size x), (@squarings base exponent size)    see below
"""

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from proofforge.compiler.limits import MAX_NAT_BITS


class Extent(NamedTuple):
    """The range of a number, of a text's length, or of the count of an aggregate's parts."""

    low: int
    high: int
    spare: int = 0
    parts: tuple["Extent", ...] = ()
    """An array may have just one, which then stands for every item."""

    def part(self, at: int) -> "Extent":
        return self.parts[at % len(self.parts)] if self.parts else UNKNOWN

    def hull(self, other: "Extent") -> "Extent":
        return Extent(min(self.low, other.low), max(self.high, other.high))

    def capped(self, most: int) -> "Extent":
        return Extent(min(self.low, most), min(self.high, most))


UNKNOWN: Final = Extent(0, (1 << MAX_NAT_BITS) - 1)
ANY_WORD: Final = Extent(0, (1 << 64) - 1)
_MOST_DIGITS: Final = len(str(1 << 256))


def exactly(number: int) -> Extent:
    return Extent(number, number)


def bundle(parts: Sequence[Extent]) -> Extent:
    return Extent(len(parts), len(parts), sum(part.spare for part in parts), tuple(parts))


def _minus(a: Extent, b: Extent) -> Extent:
    """Stops at zero."""
    return Extent(max(a.low - b.high, 0), max(a.high - b.low, 0))


def _product(a: Extent, b: Extent) -> Extent:
    return Extent(a.low * b.low, a.high * b.high)


def _digits(number: Extent) -> Extent:
    """In decimal, of an integer that JSON can carry."""
    return Extent(1, len(str(number.high)) if number.high.bit_length() <= 256 else _MOST_DIGITS)


def _size(number: Extent) -> Extent:
    """In bytes of 32-bit limbs, without leading zeros."""
    return Extent(*(-(-end.bit_length() // 32) * 4 for end in (number.low, number.high)))


def _squarings(base: Extent, exponent: Extent, size: Extent) -> Extent:
    """The base at each turn of a power by squaring, in a type of `size` bytes.

    A shorter run counts as the last turns. Each base but the last was squared without an overflow, so
    it is at most the root of the next.
    """
    bits, turns = 8 * size.high, min(max(exponent.high.bit_length(), 1), 64)
    if base.low > 1:
        turns = min(turns, ((bits - 1) // (base.low.bit_length() - 1)).bit_length())
    lengths = (min(base.high.bit_length() << at, -(-bits >> (turns - 1 - at))) for at in range(turns))
    return bundle([Extent(0, (1 << max(length, 1)) - 1) for length in lengths])


MEASURES: Final[dict[str, Callable[..., Extent]]] = {
    "@minus": _minus,
    "@product": _product,
    "@digits": _digits,
    "@size": _size,
    "@squarings": _squarings,
    "@spare": lambda value: exactly(value.spare),
    "@at_most": lambda most, value: value.capped(most.high),
}


def word_result(instruction: str, operands: Sequence[Extent]) -> Extent:
    """What a Wasm instruction can yield."""
    width, _, operation = instruction.partition(".")
    bits = 32 if width == "i32" else 64
    match operation or instruction, operands:
        case "extend_i32_u" | "wrap_i64", [a]:
            low, high = a.low, a.high
        case "select", [a, b, _]:
            return a.hull(b)
        case "add", [a, b]:
            low, high = a.low + b.low, a.high + b.high
        case "sub", [a, b]:
            low, high = a.low - b.high, a.high - b.low
        case "mul", [a, b]:
            low, high = a.low * b.low, a.high * b.high
        case "div_u", [a, b] if b.low:
            low, high = a.low // b.high, a.high // b.low
        case "and", [a, b] if a.low == a.high and b.low == b.high:
            low = high = a.low & b.low
        case "and", [a, b]:
            low, high = 0, min(a.high, b.high)
        case "shl", [a, b] if b.high < bits:
            low, high = a.low << b.low, a.high << b.high
        case "shr_u", [a, b] if b.high < bits:
            low, high = a.low >> b.high, a.high >> b.low
        case _:
            return ANY_WORD
    return Extent(low, high) if low >= 0 and high >> bits == 0 else ANY_WORD
