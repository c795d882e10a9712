"""The EVM's own roots, bit lengths, wide quotients and signed arithmetic, against Python's integers."""

import itertools
import math
import operator
from random import Random

import pytest

from proofforge.harnesses.protocol import Call
from tests.evm.kit import deployed

WIDTHS = (8, 16, 32, 64, 128, 256)
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


def views(*signatures):
    members = (f"    @view\n    def {head}:\n        return {value}\n" for head, value in signatures)
    return deployed("import math\nclass Sample(Contract):\n" + "".join(members))


def answer(chain, method, *args):
    outcome = chain.call(Call(method, args))
    return outcome.failure or outcome.returns


def exactly(compute, args, low, high):
    try:
        return value if low <= (value := compute(*args)) <= high else "Overflow"
    except ZeroDivisionError:
        return "DivisionByZero"


@pytest.mark.parametrize("bits", WIDTHS)
def test_roots_and_bit_lengths(bits):
    word = f"(self, x: u{bits}) -> u{bits}"
    chain = views((f"root{word}", "math.isqrt(x)"), (f"length{word}", "x.bit_length()"))
    # The first guess is worst at the ends of a table's entry, and the last step matters next to a square.
    ends = [top << shift for top in range(2, 33) for shift in (0, bits - 8, bits - 4)]
    squares = [(math.isqrt(end) + more) ** 2 for end in ends for more in (0, 1)]
    for x in {x - less for x in (1, *ends, *squares) for less in (0, 1) if x - less < 1 << bits}:
        assert answer(chain, "root", x) == math.isqrt(x), x
    for x in {(1 << power) - less for power in range(bits + 1) for less in (0, 1)} - {1 << bits}:
        assert answer(chain, "length", x) == x.bit_length(), x


def test_a_routine_that_many_places_use_is_one_function():
    chain = views(("root(self, x: u256) -> u256", "math.isqrt(" * 4 + "x" + ")" * 4))
    assert [answer(chain, "root", x) for x in (0, 7**16 - 1, 7**16)] == [0, 6, 7]


@pytest.mark.parametrize("bits", (8, 128, 256))
@pytest.mark.parametrize("sign", OPERATORS)
def test_signed_arithmetic(sign, bits):
    low, high, word = -(1 << bits - 1), (1 << bits - 1) - 1, f"i{bits}"
    constants = (1, 2, 7, high, -1, -3, low)
    chain = views(
        (f"both(self, a: {word}, b: {word}) -> {word}", f"a {sign} b"),
        *((f"by{at}(self, a: {word}) -> {word}", f"a {sign} {k}") for at, k in enumerate(constants)),
    )
    edges = (low, low // 2, low // 7, -7, -1, 0, 1, 2, high // 7 + 1, high // 2 + 1, high)
    for args in itertools.product(edges, repeat=2):
        assert answer(chain, "both", *args) == exactly(OPERATORS[sign], args, low, high), args
    for a, (at, k) in itertools.product(edges, enumerate(constants)):
        assert answer(chain, f"by{at}", a) == exactly(OPERATORS[sign], (a, k), low, high), (a, k)


@pytest.mark.parametrize("bits", (8, 128, 256))
def test_signed_extremes_shifts_and_conversions(bits):
    low, high, word = -(1 << bits - 1), (1 << bits - 1) - 1, f"i{bits}"
    others = [width for width in (8, 64, 256) if width != bits]
    chain = views(
        *((f"{name}imum(self, a: {word}, b: {word}) -> {word}", f"{name}(a, b)") for name in ("min", "max")),
        (f"shifted(self, a: {word}, count: u64) -> {word}", "a << count"),
        *((f"to{width}(self, a: {word}) -> i{width}", f"i{width}(a)") for width in others),
    )
    near = (side * (1 << power) - less for side in (1, -1) for power in (7, 63) for less in (0, 1))
    edges = [x for x in (low, -2, -1, 0, 1, high, *near) if low <= x <= high]
    for a, b in itertools.product(edges[:6], repeat=2):
        assert (answer(chain, "minimum", a, b), answer(chain, "maximum", a, b)) == (min(a, b), max(a, b))
    for args in itertools.product(edges[:6], (0, 1, bits - 2, bits - 1, bits, 256, 300)):
        assert answer(chain, "shifted", *args) == exactly(operator.lshift, args, low, high), args
    for a, width in itertools.product(edges, others):
        assert answer(chain, f"to{width}", a) == exactly(int, (a,), -(1 << width - 1), (1 << width - 1) - 1)


def test_wide_quotients():
    head, most, rng = "(self, a: u256, b: u256, c: u256) -> u256", 2**256 - 1, Random(1)
    chain = views((f"down{head}", "mul_div(a, b, c)"), (f"up{head}", "mul_div_up(a, b, c)"))
    edges = itertools.product((0, 1, 3, 2**128, most // 3, most), repeat=3)
    drawn = [(rng.getrandbits(200), rng.getrandbits(220), rng.getrandbits(170) << at) for at in range(40)]
    for args in (*edges, *drawn):
        assert answer(chain, "down", *args) == exactly(lambda a, b, c: a * b // c, args, 0, most), args
        assert answer(chain, "up", *args) == exactly(lambda a, b, c: -(-a * b // c), args, 0, most), args
