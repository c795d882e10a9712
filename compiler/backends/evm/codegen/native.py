"""The routines of the prelude that the EVM does better with its own instructions. Only -O1 uses them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isqrt

from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.expressions import Locals
from proofforge.compiler.backends.evm.codegen.selects import choose
from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word
from proofforge.compiler.backends.evm.planning import layout
from proofforge.compiler.contract.failures import DIVISION_BY_ZERO, OVERFLOW
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.native import NativeRoutine


def _table(entry: Callable[[int], int]) -> int:
    """For BYTE, which gives zero past its 32 entries."""
    return int.from_bytes(bytes(map(entry, range(32))))


_LENGTHS = _table(int.bit_length)
_LENGTHS_PAST_FIVE_BITS = _table(lambda top: top and top.bit_length() + 5)
_ROOTS = _table(lambda top: isqrt(isqrt(max(top * (top + 1), top * 3) << 20)))
"""32 times the root of a number from `top` to `top + 1`, to within 11% from 2 on."""


def _excess(b: Builder, x: Word, bits: int, kept: int, spare: int) -> Word:
    """The least multiple of `kept` by which `x` must be shifted to fit `kept + spare` bits."""
    shift: Word = 0
    while (bits := bits // 2) >= kept:
        is_above = b.op("gt", b.op("shr", shift, x), (1 << bits + spare) - 1)
        shift = b.op("or", b.op("mul", is_above, bits), shift)
    return shift


def _bit_length(b: Builder, bits: int, x: Word) -> Word:
    shift = _excess(b, x, bits, kept=8, spare=0)
    top = b.op("shr", shift, x)
    length = b.op(
        "or", b.op("byte", top, _LENGTHS), b.op("byte", b.op("shr", 5, top), _LENGTHS_PAST_FIVE_BITS)
    )
    return b.op("add", length, shift)


def _isqrt(b: Builder, bits: int, x: Word) -> Word:
    """Newton's method squares `(guess - root) / (guess + root)`, which starts below `2**-4.29`.

    It then gives the root or one more. For zero it divides by zero, which gives zero.
    """
    shift = _excess(b, x, bits, kept=4, spare=1)
    scaled = b.op("byte", b.op("shr", shift, x), _ROOTS)
    root = b.op("shr", 5, b.op("shl", b.op("shr", 1, shift), scaled))
    for _ in range(max(bits.bit_length() - 4, 2)):
        root = b.op("shr", 1, b.op("add", b.op("div", x, root), root))
    return b.op("sub", root, b.op("lt", b.op("div", x, root), root))


def _widened(b: Builder, bits: int, x: Word) -> Word:
    return x if bits == layout.WORD_BITS else b.op("signextend", bits // 8 - 1, x)


def _narrowed(b: Builder, bits: int, x: Word) -> Word:
    narrow = b.op("and", x, (1 << bits) - 1)
    # At full width nothing else says that this sum may have wrapped.
    b.origins.pop(str(narrow), None)
    return narrow


def _require_fit(b: Builder, bits: int, wide: Word) -> None:
    b.fail_unless_fits(b.op("add", wide, 1 << bits - 1), bits, OVERFLOW)


def _is_positive(bits: int, x: Word) -> bool:
    return isinstance(x, int) and 0 < x < 1 << bits - 1


def _add(b: Builder, bits: int, left: Word, right: Word) -> Word:
    if isinstance(left, int):
        left, right = right, left
    return _stepped(b, bits, "add", left, right)


def _subtract(b: Builder, bits: int, left: Word, right: Word) -> Word:
    return _stepped(b, bits, "sub", left, right)


def _stepped(b: Builder, bits: int, name: str, left: Word, right: Word) -> Word:
    """It has wrapped if it moved the other way than the sign of `right` says."""
    result = _narrowed(b, bits, b.op(name, left, right))
    old, new = (b.op("shl", layout.WORD_BITS - bits, each) for each in (left, result))
    as_if_negative = b.op("slt", new, old) if name == "add" else b.op("slt", old, new)
    b.fail_if(b.op("xor", as_if_negative, b.op("shr", bits - 1, right)), OVERFLOW)
    return result


def _lesser(b: Builder, bits: int, left: Word, right: Word) -> Word:
    return choose(b, b.op("slt", _widened(b, bits, right), _widened(b, bits, left)), right, left)


def _greater(b: Builder, bits: int, left: Word, right: Word) -> Word:
    return choose(b, b.op("slt", _widened(b, bits, left), _widened(b, bits, right)), right, left)


def _resize(b: Builder, bits: int, x: Word, old_bits: int) -> Word:
    wide = _widened(b, old_bits, x)
    if bits < old_bits:
        _require_fit(b, bits, wide)
    return _narrowed(b, bits, wide)


def _multiply(b: Builder, bits: int, left: Word, right: Word) -> Word:
    if isinstance(left, int):
        left, right = right, left
    left, right = _widened(b, bits, left), _widened(b, bits, right)
    product = b.op("mul", left, right)
    if bits < layout.WORD_BITS:
        _require_fit(b, bits, product)
    elif _is_positive(bits, right):
        b.fail_if(b.op("xor", b.op("sdiv", product, right), left), OVERFLOW)
    else:
        # A product that wrapped does not give its factor back. The least number times -1 does, but its
        # sign gives it away.
        differs = b.op("gt", b.op("xor", b.op("sdiv", product, left), right), 0)
        all_negative = b.op("slt", b.op("and", b.op("and", left, right), product), 0)
        b.fail_if(b.op("or", b.op("mul", differs, left), all_negative), OVERFLOW)
    return _narrowed(b, bits, product)


def _rounds_up(b: Builder, remainder: Word, divisor: Word) -> Word:
    """Whether SDIV, which rounds towards zero, gave one more than Python."""
    return b.op("and", b.op("gt", remainder, 0), b.op("shr", 255, b.op("xor", remainder, divisor)))


def _divide(b: Builder, bits: int, left: Word, right: Word) -> Word:
    dividend, divisor = _widened(b, bits, left), _widened(b, bits, right)
    if _is_positive(bits, right):
        sign = b.op("sar", 255, dividend)
        return _narrowed(b, bits, b.op("xor", b.op("div", b.op("xor", dividend, sign), right), sign))
    b.fail_if(b.op("iszero", right), DIVISION_BY_ZERO)
    b.fail_if(b.op("and", b.op("eq", left, 1 << bits - 1), b.op("eq", divisor, ALL_ONES)), OVERFLOW)
    excess = _rounds_up(b, b.op("smod", dividend, divisor), divisor)
    return _narrowed(b, bits, b.op("sub", b.op("sdiv", dividend, divisor), excess))


def _modulo(b: Builder, bits: int, left: Word, right: Word) -> Word:
    b.fail_if(b.op("iszero", right), DIVISION_BY_ZERO)
    divisor = _widened(b, bits, right)
    remainder = b.op("smod", _widened(b, bits, left), divisor)
    wraps = b.op("shr", 255, remainder) if _is_positive(bits, right) else _rounds_up(b, remainder, divisor)
    return _narrowed(b, bits, b.op("add", remainder, b.op("mul", wraps, divisor)))


def _shift_left(b: Builder, bits: int, x: Word, count: Word) -> Word:
    wide = _widened(b, bits, x)
    shifted = _narrowed(b, bits, b.op("shl", count, wide))
    b.fail_if(b.op("xor", b.op("sar", count, _widened(b, bits, shifted)), wide), OVERFLOW)
    return shifted


def _shift_right(b: Builder, bits: int, x: Word, count: Word) -> Word:
    return _narrowed(b, bits, b.op("sar", count, _widened(b, bits, x)))


_ROUTINES: Mapping[str, Callable[..., Word]] = {
    "bit_length": _bit_length,
    "isqrt": _isqrt,
    "add": _add,
    "subtract": _subtract,
    "lesser": _lesser,
    "greater": _greater,
    "shift_left": _shift_left,
    "multiply": _multiply,
    "divide": _divide,
    "modulo": _modulo,
    "shift_right": _shift_right,
}
LONG = frozenset({"bit_length", "isqrt"})
"""Those that are worth a function when several places use them."""


@dataclass(frozen=True)
class InPlace:
    """Stands in for a helper's convention, and writes the routine out where it is called."""

    routine: NativeRoutine
    writes_state: bool = False

    def result(self, b: Builder, *args: Word) -> Word:
        routine, bits = self.routine, layout.stored_bits(self.routine.results[0])
        if routine.operation == "resize":
            return _resize(b, bits, args[0], layout.stored_bits(routine.params[0].type))
        return _ROUTINES[routine.operation](b, bits, *args)

    def call(self, values: Locals, targets: tuple[n.Var, ...], args: tuple[n.Atom, ...]) -> None:
        values.set(targets[0], self.result(values.b, *map(values.word, args)))
