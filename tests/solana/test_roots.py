"""The backend's own `isqrt` and `bit_length` against Python's, around squares and powers of two."""

import math
import random

import pytest

from proofforge.harnesses.protocol import Call
from tests.solana.contracts import started

SOURCE = """
import math

class Roots(Contract):
    @view
    def both(self, a: T) -> Array[T, Literal[2]]:
        return [math.isqrt(a), a.bit_length()]
"""


@pytest.mark.parametrize("bits", [8, 16, 32, 64, 128, 256])
def test_they_equal_python_s(bits):
    rng, chain = random.Random(bits), started(SOURCE.replace("T", f"u{bits}"))
    roots = [rng.getrandbits(width) | 1 << width - 1 for width in range(1, bits // 2 + 1)]
    # A lower digit of all ones or all zeros is where a step from the upper one is most often wrong.
    roots += [root | (1 << root.bit_length() // 2) - 1 for root in roots]
    edges = [*(1 << at for at in range(bits + 1)), *((root + step) ** 2 for root in roots for step in (0, 1))]
    for value in {edge - less for edge in edges for less in (0, 1)} - {1 << bits}:
        assert chain.call(Call("both", (value,))).returns == (math.isqrt(value), value.bit_length()), value
