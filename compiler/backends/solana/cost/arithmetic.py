"""Summaries of the routines on wide integers and text, which work on whole numbers at once."""

import math
from collections.abc import Callable, Iterator
from typing import Final

from proofforge.compiler.backends.solana.cost import arithmetic_prices as prices
from proofforge.compiler.backends.solana.cost.knowledge import (
    ANY_WORD,
    Knowledge,
    Range,
    Unknown,
    Word,
    within,
)
from proofforge.compiler.backends.solana.cost.operations import computed
from proofforge.compiler.backends.solana.cost.paths import Paths
from proofforge.compiler.backends.solana.syntax.instructions import WORD_MASK


def _multiply(paths: Paths, size: int) -> Iterator[Paths]:
    """Products that fit are kept apart from the others, since a check often lets only those go on."""
    product, *factors = paths.registers[1:4]
    left, right = (_limbs(paths.known, factor, size) for factor in factors)
    (a, b), (c, d), top = _range(paths.known, left), _range(paths.known, right), prices.anything(size)[1]
    for limb in range(size // 8, size // 4):
        if b * d >> 64 * limb and not a * c >> 64 * limb + 64:
            overflowing = paths.fork()
            overflowing.pay(prices.multiplication(size, (a, b), (c, d)))
            high = min(b * d, (1 << 64 * limb + 64) - 1)
            _store(overflowing.known, product, (max(a * c, 1 << 64 * limb), high), 2 * size)
            yield overflowing
    if a * c <= top:
        b, d = min(b, top // max(c, 1)), min(d, top // max(a, 1))
        if left == right:
            b = d = min(b, math.isqrt(top))
        paths.pay(prices.multiplication(size, (a, b), (c, d), fitting=True))
        for limbs, high in ((left, b), (right, d)):
            for at, word in enumerate(limbs):
                paths.known.narrow(word, 0, high >> 64 * at)
        _store(paths.known, product, (a * c, min(b * d, top)), 2 * size)
        yield paths


def _multiply_two_limbs(paths: Paths, size: int) -> Iterator[Paths]:
    known, (product, *factors) = paths.known, paths.registers[1:4]
    (a, b), (c, d) = (_range(known, _limbs(known, factor, size)) for factor in factors)
    paths.pay(prices.two_limb_product((a, b), (c, d)))
    _store(known, product, (a * c, b * d), 2 * size)
    yield paths


def _divide(paths: Paths, size: int) -> Iterator[Paths]:
    divisor_size = paths.registers[5]
    assert isinstance(divisor_size, int)
    paths.pay(prices.division((size, divisor_size), *_divide_by_limbs(paths, size, divisor_size)))
    yield paths


def _divide_two_limbs(paths: Paths, size: int) -> Iterator[Paths]:
    paths.pay(prices.two_limb_division(_divide_by_limbs(paths, size, size)[1]))
    yield paths


def _divide_by_two_limbs(paths: Paths, size: int) -> Iterator[Paths]:
    paths.pay(prices.division_by_two_limbs(size, _divide_by_limbs(paths, size, 16)[0]))
    yield paths


def _divide_by_limbs(paths: Paths, size: int, divisor_size: int) -> tuple[Range, Range]:
    """Stores the quotient and the remainder, and gives the operands' ranges.

    A divisor comes here only if it does not fit in half its size.
    """
    known, (result, dividend, divisor) = paths.known, paths.registers[1:4]
    a, b = _range(known, _limbs(known, dividend, size))
    c, d = (max(end, 1 << 4 * divisor_size) for end in _range(known, _limbs(known, divisor, divisor_size)))
    _store(known, result, (a // d, b // c), size)
    _store(known, computed(known, "add64", result, size), _remainder((a, b), (c, d)), divisor_size)
    return (a, b), (c, d)


def _divide_by_word(paths: Paths, size: int) -> Iterator[Paths]:
    known, (quotient, dividend, divisor) = paths.known, paths.registers[1:4]
    a, b = _range(known, _limbs(known, dividend, size))
    c, d = (max(end, 1) for end in known.range(divisor))
    paths.pay(prices.division_by_word(size, (a, b), (c, d)))
    _store(known, quotient, (a // d, b // c), size)
    paths.registers[1] = within(*_remainder((a, b), (c, d)))
    yield paths


def _remainder(dividend: Range, divisor: Range) -> Range:
    (a, b), (c, d) = dividend, divisor
    return (a % c, a % c) if (a, c) == (b, d) else (0, min(b, d - 1))


def _power(paths: Paths, size: int) -> Iterator[Paths]:
    known, (result, base, exponent) = paths.known, paths.registers[1:4]
    paths.pay(prices.power(size, _range(known, _limbs(known, base, size)), known.range(exponent)))
    known.forget(result, size)
    known.forget(base, size)
    yield paths


def _check_utf8(paths: Paths, size: int) -> Iterator[Paths]:
    paths.pay(prices.utf8_check(min(size, paths.known.range(paths.registers[2])[1])))
    yield paths


SUMMARIES: Final[dict[str, Callable[[Paths, int], Iterator[Paths]]]] = {
    "wide_multiply": _multiply,
    "wide_divide": _divide,
    "multiply_two_limbs": _multiply_two_limbs,
    "divide_two_limbs": _divide_two_limbs,
    "divide_by_two_limbs": _divide_by_two_limbs,
    "divide_by_word": _divide_by_word,
    "wide_power": _power,
    "check_utf8": _check_utf8,
}


def _limbs(known: Knowledge, address: Word, size: int) -> list[Word]:
    return [known.load(computed(known, "add64", address, at)) for at in range(0, size, 8)]


def _range(known: Knowledge, limbs: list[Word]) -> Range:
    low, high = (sum(known.range(word)[end] << 64 * at for at, word in enumerate(limbs)) for end in (0, 1))
    return low, high


def _store(known: Knowledge, address: Word, numbers: Range, size: int) -> None:
    for at in range(0, size, 8):
        low, high = numbers[0] >> 8 * at, numbers[1] >> 8 * at
        word = within(low & WORD_MASK, high & WORD_MASK) if low >> 64 == high >> 64 else Unknown(ANY_WORD)
        known.store(computed(known, "add64", address, at), word)
