"""A string of bytes as one integer: its length in the low 16 bits, and above them its bytes, first lowest.

Equal texts are equal integers, whatever their capacity, and the empty text is 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from proofforge.compiler import types as t
from proofforge.compiler.claims.symbolic import logic
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported

if TYPE_CHECKING:
    from proofforge.compiler.claims.symbolic.symbols import Symbols

_LENGTHS: Final = 1 << 16
_SPELLED_OUT: Final = 64
"""Up to this capacity the operations are exact. Beyond it they are opaque functions."""


def code(data: bytes) -> int:
    if 8 * len(data) > logic.MOST_BITS:
        raise Unsupported(f"it has a text of {len(data):,} bytes")
    return int.from_bytes(data, "little") * _LENGTHS + len(data)


def decoded(number: int) -> bytes:
    content, size = divmod(number, _LENGTHS)
    return (content % 256**size).to_bytes(size, "little")


def length(text: Term) -> Term:
    return logic.remainder(text, _LENGTHS)


def well_formed(text: Term, capacity: int) -> Term:
    content, size = logic.quotient(text, _LENGTHS), length(text)
    fits = logic.by_cases(size, min(capacity, _SPELLED_OUT) + 1, lambda each: content < 256**each, True)
    return logic.both(text >= 0, size <= capacity, fits)


def byte_at(symbols: Symbols, text: Term, index: Term, capacity: int) -> Term:
    """For an index below the length."""
    if capacity <= _SPELLED_OUT:
        return logic.remainder(_from(text, index, capacity), 256)
    byte = symbols.opaque("byte", (text, index), lambda a, at: int.from_bytes(decoded(a)[at : at + 1]))
    symbols.assume(logic.within(byte, 255))
    return byte


def sliced(symbols: Symbols, text: Term, start: Term, stop: Term, capacity: int) -> Term:
    size = logic.greatest(logic.least(stop, length(text)) - start, 0)
    if capacity > _SPELLED_OUT:
        part = symbols.opaque("slice", (text, start, stop), lambda a, i, j: code(decoded(a)[i:j]))
        in_range = logic.both(start >= 0, stop >= 0)
        symbols.assume(logic.implies(in_range, logic.both(part >= 0, logic.equal(length(part), size))))
        return part
    rest = _from(text, start, capacity)
    return logic.by_cases(size, capacity + 1, lambda n: logic.remainder(rest, 256**n) * _LENGTHS + n, 0)


def as_number(symbols: Symbols, text: Term, capacity: int) -> Term:
    """Big-endian. A number too large for a u256 may come back as another that is too large."""
    if capacity > _SPELLED_OUT:
        number = symbols.opaque("number", (text,), lambda a: min(int.from_bytes(decoded(a)), t.U256.max + 1))
        symbols.assume(number >= 0)
        return number
    number, size = 0, length(text)
    for index in range(capacity):
        number = logic.choose(index < size, number * 256 + byte_at(symbols, text, index, capacity), number)
    return number


def _from(text: Term, index: Term, capacity: int) -> Term:
    return logic.by_cases(index, capacity, lambda at: logic.quotient(text, _LENGTHS * 256**at), 0)
