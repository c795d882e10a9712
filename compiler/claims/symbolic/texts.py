"""A string of bytes as one integer: its length in the low 16 bits, and above them its bytes, first lowest.

Equal texts are equal integers, whatever their capacity, and the empty text is 0.
"""

from __future__ import annotations

from itertools import accumulate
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
    return (content % (1 << 8 * size)).to_bytes(size, "little")


def well_formed(symbols: Symbols, text: Term, type_: t.StringType | t.BytesType) -> None:
    """Assumes that an unknown is a text of the type."""
    if isinstance(type_, t.BytesType) and type_.capacity <= _SPELLED_OUT:
        _spelling(symbols, text, type_.capacity)
        return
    content, size = logic.quotient(text, _LENGTHS), logic.remainder(text, _LENGTHS)
    fits = logic.by_cases(size, min(type_.capacity, _SPELLED_OUT) + 1, lambda n: content < 256**n, True)
    symbols.assume(logic.both(text >= 0, size <= type_.capacity, fits))


def length(symbols: Symbols, text: Term, capacity: int) -> Term:
    if capacity > _SPELLED_OUT:
        return logic.remainder(text, _LENGTHS)
    return _spelling(symbols, text, capacity)[0]


def byte_at(symbols: Symbols, text: Term, index: Term, capacity: int) -> Term:
    """For an index below the length."""
    if capacity <= _SPELLED_OUT:
        return logic.by_cases(index, capacity, _spelling(symbols, text, capacity)[1].__getitem__, 0)
    byte = symbols.opaque("byte", (text, index), lambda a, at: int.from_bytes(decoded(a)[at : at + 1]))
    symbols.assume(logic.within(byte, 255))
    return byte


def sliced(symbols: Symbols, text: Term, start: Term, stop: Term, capacity: int) -> Term:
    start, stop = logic.greatest(start, 0), logic.greatest(stop, 0)  # Even where no run gets.
    size = logic.greatest(logic.least(stop, length(symbols, text, capacity)) - start, 0)
    if capacity > _SPELLED_OUT:
        part = symbols.opaque("slice", (text, start, stop), lambda a, i, j: code(decoded(a)[i:j]))
        symbols.assume(logic.both(part >= 0, logic.equal(logic.remainder(part, _LENGTHS), size)))
        return part
    content = [
        logic.choose(at < size, byte_at(symbols, text, start + at, capacity), 0) for at in range(capacity)
    ]
    part = _joined(size, content)
    symbols.spellings[logic.identity(part)] = part, size, content
    return part


def as_number(symbols: Symbols, text: Term, capacity: int) -> Term:
    """Big-endian. A number too large for a u256 may come back as another that is too large."""
    if capacity > _SPELLED_OUT:
        number = symbols.opaque("number", (text,), lambda a: min(int.from_bytes(decoded(a)), t.U256.max + 1))
        symbols.assume(number >= 0)
        return number
    size, content = _spelling(symbols, text, capacity)
    prefixes = list(accumulate(content, lambda number, byte: number * 256 + byte, initial=0))
    return logic.by_cases(size, capacity + 1, prefixes.__getitem__, 0)


def _spelling(symbols: Symbols, text: Term, capacity: int) -> tuple[Term, list[Term]]:
    """The length, and `capacity` bytes that are zero past it. Every term of a text's type is a text."""
    if logic.known(text):
        return len(data := decoded(text)), list(data.ljust(capacity, b"\0"))
    if logic.identity(text) not in symbols.spellings:
        size = logic.applied("length", (text,))
        content = [logic.applied(f"byte {at}", (text,)) for at in range(capacity)]
        symbols.assume(logic.both(logic.within(size, capacity), text == _joined(size, content)))
        for at, byte in enumerate(content):
            symbols.assume(logic.within(byte, logic.choose(at < size, 255, 0)))
        symbols.spellings[logic.identity(text)] = text, size, content
    _, size, content = symbols.spellings[logic.identity(text)]
    return size, (content + [0] * capacity)[:capacity]


def _joined(size: Term, content: list[Term]) -> Term:
    return logic.added([size, *(byte * (_LENGTHS * 256**at) for at, byte in enumerate(content))])
