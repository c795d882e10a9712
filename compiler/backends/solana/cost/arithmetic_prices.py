"""What the routines for wide integers and for text cost, given the ranges of their operands.

Each price is the longest path through the routine itself, with its loops at the lengths in question.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Final

from proofforge.compiler.backends.solana.assembler.linker import runtime_routine
from proofforge.compiler.backends.solana.cost.flow import Flow
from proofforge.compiler.backends.solana.cost.knowledge import Range
from proofforge.compiler.backends.solana.cost.longest_path import LongestPaths

_DIGIT_BITS: Final = 32
_LARGEST_EXPONENT: Final = 256
"""`wide_power` takes any larger one for this."""


def anything(size: int) -> Range:
    return 0, (1 << 8 * size) - 1


@cache
def runtime_flow(name: str) -> Flow:
    return Flow(runtime_routine(name))


def multiplication(size: int, left: Range, right: Range, fitting: bool = False) -> int:
    """If `fitting`, only of factors whose product takes no more than `size` bytes."""
    most = 0
    for length in _lengths(right):
        least = max(right[0], 1 << _DIGIT_BITS * length - _DIGIT_BITS if length else 0)
        high = min(left[1], anything(size)[1] // least) if fitting and least else left[1]
        if high >= left[0]:
            most = max(most, _product(size, _rows((left[0], high)), -(-length // 2)))
    return most


def division(sizes: tuple[int, int], dividend: Range, divisor: Range) -> int:
    lengths = ((max(m, n), n) for m in _lengths(dividend) for n in _lengths(divisor) if n > 4)
    return max((_quotient(*sizes, *pair) for pair in lengths), default=0)


def two_limb_product(left: Range, right: Range) -> int:
    short = ["long_left", "both_long"] * (left[1] >> 64 == 0) + ["long_right"] * (right[1] >> 64 == 0)
    return _through("multiply_two_limbs", 0, *(f"multiply_two_limbs.{label}" for label in short))


def two_limb_division(divisor: Range) -> int:
    return _through("divide_two_limbs", 0, *["divide_two_limbs.three_digits"] * (divisor[0] >> 96 > 0))


def division_by_two_limbs(size: int, dividend: Range) -> int:
    """Each limb of the dividend costs more than one that is trimmed."""
    return _by_two_limbs(size, max(-(-dividend[1].bit_length() // 64), 2))


@cache
def _by_two_limbs(size: int, limbs: int) -> int:
    names = {"ZERO_LIMBS": size // 8 - limbs, "QUOTIENT_LIMBS": limbs - 1}
    return LongestPaths(runtime_flow, names).through("divide_by_two_limbs")


def division_by_word(size: int, dividend: Range, divisor: Range) -> int:
    """Only the limbs below the dividend's highest can have a remainder carried into them."""
    plain = _through("divide_by_word", size, "divide_by_word.carried")
    dearest = _through("divide_by_word", size, *["divide_words.two_digits"] * (divisor[1] >> 32 == 0))
    carried = max(dividend[1].bit_length() - 1, 0) // 64
    return plain + (dearest - plain) // (size // 8) * carried


@lru_cache(maxsize=256)
def power(size: int, base: Range, exponent: Range) -> int:
    """It stops at the first overflow, so a base that gets far is a small one."""
    step = LongestPaths(runtime_flow, {}, lambda *_: 0).through("wide_multiply_into", size)

    @cache
    def spent(steps: tuple[tuple[int, int], ...], bases: Range) -> int:
        if not steps:
            return 0
        factor, value = ((bases[0] ** each, bases[1] ** each) for each in steps[-1])
        return spent(steps[:-1], bases) + step + _product(size, _rows(factor), -(-_digits(value[1]) // 2))

    most = 0
    for each in range(min(exponent[0], _LARGEST_EXPONENT), min(exponent[1], _LARGEST_EXPONENT) + 1):
        steps, bases = tuple(_power_steps(each)), base
        most = max(most, _power_frame(1))
        for done, powers in enumerate(steps, 1):
            most = max(most, _power_frame(each.bit_length()) + spent(steps[:done], bases))
            bases = bases[0], min(bases[1], _largest_base(size, sum(powers)))
            if bases[0] > bases[1]:
                break
    return most


def utf8_check(length: int) -> int:
    """A character's first byte is the dearest, but the dearer it is, the more cheap ones follow."""
    continuation = _utf8_turn("one")
    first = [_utf8_turn("continuation", longer) for longer in ("two", "three", "four")]
    first.append(_utf8_turn("continuation"))
    whole = max(-(-length * (turn + more * continuation) // (more + 1)) for more, turn in enumerate(first))
    return whole + first[-1] + LongestPaths(runtime_flow, {}).through("check_utf8")


DEAREST: Final[dict[str, Callable[[int], int]]] = {
    "wide_multiply": lambda size: multiplication(size, anything(size), anything(size)),
    "wide_divide": lambda size: division((size, 32), anything(size), anything(32)),
    "divide_by_two_limbs": lambda size: division_by_two_limbs(size, anything(size)),
    "multiply_two_limbs": lambda size: two_limb_product(anything(size), anything(size)),
    "divide_two_limbs": lambda size: two_limb_division(anything(size)),
    "divide_by_word": lambda size: division_by_word(size, anything(size), anything(8)),
    "wide_power": lambda size: power(size, anything(size), anything(8)),
    "check_utf8": utf8_check,
}
"""By the call's size, whatever the operands."""


@cache
def _through(routine: str, size: int, *avoiding: str) -> int:
    return LongestPaths(runtime_flow, {}, avoiding=avoiding).through(routine, size)


def _digits(number: int) -> int:
    return -(-number.bit_length() // _DIGIT_BITS)


def _lengths(numbers: Range) -> range:
    return range(_digits(numbers[0]), _digits(numbers[1]) + 1)


def _rows(factor: Range) -> int:
    """The most digits that are not zero."""
    low, high = factor
    if low < high:
        return _digits(high)
    return sum(bool(high >> at & 0xFFFF_FFFF) for at in range(0, high.bit_length(), _DIGIT_BITS))


@cache
def _product(size: int, rows: int, limbs: int) -> int:
    def through(*avoiding: str) -> int:
        names = {"LIMBS": limbs, "ZERO_LIMBS": size // 8 - max(limbs, 1)}
        return LongestPaths(runtime_flow, names, avoiding=avoiding).through("wide_multiply", size)

    if not limbs:
        return through("wide_multiply.row")
    skipping = through("wide_multiply.limb")
    return skipping + math.ceil((through() - skipping) * rows / (size // 4))


@cache
def _quotient(dividend_size: int, divisor_size: int, dividend_digits: int, divisor_digits: int) -> int:
    names = {
        "RESULT_BYTES": dividend_size + divisor_size,
        "DIVIDEND_ZEROS": dividend_size // 4 - dividend_digits,
        "DIVISOR_ZEROS": divisor_size // 4 - divisor_digits,
        "DIVISOR_DIGITS": divisor_digits,
        "QUOTIENT_DIGITS": dividend_digits - divisor_digits + 1,
        "MEAN_DIGITS": -(-(dividend_digits + divisor_digits) // 2),
    }
    return LongestPaths(runtime_flow, names).through("wide_divide")


def _power_steps(exponent: int) -> Iterator[tuple[int, int]]:
    """For each multiplication, the powers of the base that are the factor and the value."""
    for bit in range(exponent.bit_length()):
        if exponent >> bit & 1:
            yield 1 << bit, exponent % (1 << bit)
        if exponent >> bit + 1:
            yield 1 << bit, 1 << bit


@cache
def _power_frame(bits: int) -> int:
    return LongestPaths(runtime_flow, {"EXPONENT_BITS": bits}, lambda *_: 0).through("wide_power")


@cache
def _largest_base(size: int, exponent: int) -> int:
    root = 0
    for bit in reversed(range(8 * size // exponent + 1)):
        if (root | 1 << bit) ** exponent <= anything(size)[1]:
            root |= 1 << bit
    return root


@cache
def _utf8_turn(*avoiding: str) -> int:
    paths = LongestPaths(runtime_flow, {}, avoiding=[f"check_utf8.{label}" for label in avoiding])
    return paths.through("check_utf8", 1) - paths.through("check_utf8", 0)
