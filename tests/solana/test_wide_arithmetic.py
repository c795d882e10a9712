"""The run-time routines for wide integers, against Python's, on the digits that long division fears."""

import random

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import Call
from tests.solana.contracts import build, started

SOURCE = """
class Wide(Contract):
    @view
    def quotient(self, a: T, b: T, c: T) -> T:
        return a // b

    @view
    def remainder(self, a: T, b: T, c: T) -> T:
        return a % b

    @view
    def by_digit(self, a: T, b: T, c: T) -> T:
        return a // 2_147_483_647 ^ b % 1_000

    @view
    def product(self, a: T, b: T, c: T) -> T:
        return a * b

    @view
    def scaled_up(self, a: T, b: T, c: T) -> T:
        return mul_div_up(a, b, c)

    @view
    def left(self, a: T, b: T, c: T) -> T:
        return a << b % 300

    @view
    def right(self, a: T, b: T, c: T) -> T:
        return a >> b % 300

    @view
    def power(self, a: T, b: T, c: T) -> T:
        return (a % 1000) ** (b % 300)
"""
MEANINGS = {
    "quotient": lambda a, b, c: a // b,
    "remainder": lambda a, b, c: a % b,
    "by_digit": lambda a, b, c: a // 2_147_483_647 ^ b % 1_000,
    "product": lambda a, b, c: a * b,
    "scaled_up": lambda a, b, c: -(-a * b // c),
    "left": lambda a, b, c: a << b % 300,
    "right": lambda a, b, c: a >> b % 300,
    "power": lambda a, b, c: (a % 1000) ** (b % 300),
}
DIGITS = [0, 0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, 0x8000_0001, 0xFFFF_FFFE, 0xFFFF_FFFF, 0xFFFF_FFFF]


def awkward_number(chance, bits):
    count = chance.randint(1, bits // 32)
    return sum(chance.choice([*DIGITS, chance.getrandbits(32)]) << 32 * at for at in range(count))


def expected(method, args, bits):
    try:
        result = MEANINGS[method](*args)
    except ZeroDivisionError:
        return None, "DivisionByZero"
    return (result, None) if result < 1 << bits else (None, "Overflow")


@pytest.mark.parametrize("bits", [64, 128, 256])
def test_results_equal_pythons_and_stay_within_the_cost_bound(bits):
    source = SOURCE.replace(" T", f" u{bits}")
    chain, bounds = started(source), pipeline.cost_bounds(build(source))
    chance = random.Random(bits)
    for _ in range(500):
        args = tuple(awkward_number(chance, bits) for _ in range(3))
        for method in MEANINGS:
            outcome = chain.call(Call(method, args))
            assert (outcome.returns, outcome.failure) == expected(method, args, bits), (method, args)
            assert outcome.cost <= bounds[method].total, (method, args)


def near_a_multiple(chance, bits):
    """A remainder just short of the divisor is what makes a guess at a digit of the quotient too large."""
    divisor = awkward_number(chance, bits) or 1
    multiple = divisor * (awkward_number(chance, bits) % ((1 << bits) // divisor))
    return (multiple - chance.choice([0, 1, awkward_number(chance, bits) % divisor])) % (1 << bits), divisor


@pytest.mark.parametrize("bits", [128, 256])
def test_division_next_to_a_multiple_of_the_divisor_equals_pythons(bits):
    source = SOURCE.replace(" T", f" u{bits}")
    chain, bounds = started(source), pipeline.cost_bounds(build(source))
    chance = random.Random(bits)
    for _ in range(1_000):
        dividend, divisor = near_a_multiple(chance, bits)
        for method, args in (
            ("quotient", (dividend, divisor, 0)),
            ("remainder", (dividend, divisor, 0)),
            ("scaled_up", (dividend, 1 << chance.randrange(bits), divisor)),
            ("scaled_up", (divisor - 1, dividend, divisor)),
        ):
            outcome = chain.call(Call(method, args))
            assert (outcome.returns, outcome.failure) == expected(method, args, bits), (method, args)
            assert outcome.cost <= bounds[method].total, (method, args)


@pytest.mark.parametrize("bits", [128, 256])
def test_constant_operands_and_results_in_place_equal_pythons(bits):
    statements = [f"a {op}= {count}" for op in ("<<", ">>") for count in (1, 63, 64, 65, 127, bits - 1, bits)]
    constants = (997, 10**18, 2**64, 10**30, 2**bits - 3)
    statements += [f"a {op}= {constant}" for op in ("*", "//", "%") for constant in constants]
    statements += ["a *= a", "a = b // a", "a = b % a", "a *= T(u64(b % 2**64))", "a //= T(u64(b % 2**64))"]
    # The loop keeps `a` in one place.
    source = "class Wide(Contract):\n" + "".join(
        f"    @view\n    def m{number}(self, a: T, b: T, turns: u8) -> T:\n"
        f"        for _ in bounded(u64(turns), 100):\n            {statement}\n        return a\n"
        for number, statement in enumerate(statements)
    )
    chain, chance = started(source.replace("T", f"u{bits}")), random.Random(bits)
    for number, statement in enumerate(statements):
        for _ in range(30):
            a, b = awkward_number(chance, bits), awkward_number(chance, bits)
            names = {"a": a, "b": b, "T": int, "u64": int}
            try:
                exec(statement, names)
                wanted = (names["a"], None) if names["a"] < 1 << bits else (None, "Overflow")
            except ZeroDivisionError:
                wanted = None, "DivisionByZero"
            outcome = chain.call(Call(f"m{number}", (a, b, 1)))
            assert (outcome.returns, outcome.failure) == wanted, (statement, a, b)
