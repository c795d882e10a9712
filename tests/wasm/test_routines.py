"""The run-time library's arithmetic and hashes, against Python's own on values that stress their loops."""

import hashlib
import operator
import random

import pytest
from eth_hash.auto import keccak

from proofforge.harnesses.protocol import Call
from tests.wasm.kit import BOTH, build, deploy, run

LIMBS = [0, 0, 1, 2, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF]


def awkward(rng, bits):
    """Limbs at their edges are what make a digit estimate wrong, or a carry run far."""
    limbs = [rng.choice([*LIMBS, rng.getrandbits(32)]) for _ in range(rng.randint(1, bits // 32))]
    return sum(limb << 32 * at for at, limb in enumerate(limbs))


@pytest.mark.parametrize("bits", [64, 128, 256])
def test_long_division(bits):
    source = f"""
    class Division(Contract):
        @view
        def split(self, a: u{bits}, b: u{bits}) -> Array[u{bits}, Literal[2]]:
            return Array[u{bits}, Literal[2]](a // b, a % b)

        @view
        def scale(self, a: u{bits}, b: u{bits}, c: u{bits}) -> Array[u{bits}, Literal[2]]:
            return Array[u{bits}, Literal[2]](mul_div(a, b, c), mul_div_up(a, b, c))
    """
    chain, rng = deploy(build(source, "near").artifact), random.Random(bits)
    for _ in range(700):
        a, b, c = (awkward(rng, bits) for _ in range(3))
        assert run(chain, "split", a, b) == (divmod(a, b) if b else "DivisionByZero")
        rounded = (a * b // c, -(-a * b // c)) if c else None
        expected = "DivisionByZero" if not c else "Overflow" if rounded[1] >> bits else rounded
        assert run(chain, "scale", a, b, c) == expected


NAT_OPERATORS = {
    "a + b": operator.add,
    "a - b": operator.sub,
    "a * b": operator.mul,
    "a // b": operator.floordiv,
    "a % b": operator.mod,
    "a & b": operator.and_,
    "a | b": operator.or_,
    "a ^ b": operator.xor,
    "min(a, b)": min,
    "max(a, b)": max,
}
NAT_COUNTED = {
    "a << count": operator.lshift,
    "a >> count": operator.rshift,
    "a ** (count % 40)": lambda a, n: a ** (n % 40),
}
PRIME = 2**255 - 19


@BOTH
def test_nat_operators(target):
    """Operands of up to 8,192 bits are made on chain, and results come back as a residue."""
    methods = "".join(
        f"""
        @view
        def op{at}(self, x: u256, y: u256, left: u64, right: u64, count: u64) -> u256:
            a = (Nat(x) << left) + Nat(y)
            b = (Nat(y) << right) | Nat(x >> 200)
            return u256(({spelling}) % Nat({PRIME}))
        """
        for at, spelling in enumerate(NAT_OPERATORS | NAT_COUNTED)
    )
    chain, rng = deploy(build(f"\n    class Naturals(Contract):{methods}", target).artifact), random.Random(8)
    seen = set()
    for at, (spelling, function) in list(enumerate((NAT_OPERATORS | NAT_COUNTED).items())) * 40:
        x, y = awkward(rng, 256), awkward(rng, 256)
        left, right, count = (
            rng.choice([0, 31, 32, 7_935, rng.randrange(300), rng.randrange(7_900)]) for _ in range(3)
        )
        a, b = (x << left) + y, y << right | x >> 200
        try:
            result = function(a, count if spelling in NAT_COUNTED else b)
            expected = "Overflow" if result < 0 else "OutOfMemory" if result >> 8_192 else result % PRIME
        except ZeroDivisionError:
            expected = "DivisionByZero"
        assert run(chain, f"op{at}", x, y, left, right, count) == expected, (
            spelling,
            x,
            y,
            left,
            right,
            count,
        )
        seen.add(expected)
    assert {"Overflow", "OutOfMemory"} <= seen


@BOTH
def test_hashes_at_every_length_across_their_blocks(target):
    source = """
    class Hashes(Contract):
        @view
        def both(self, data: Bytes[Literal[300]]) -> Array[Hash, Literal[3]]:
            return Array[Hash, Literal[3]](sha256(data), keccak256(data), sha256(u16(258), data, u32(7)))
    """
    chain, data = deploy(build(source, target).artifact), random.Random(3).randbytes(300)
    for length in range(301):
        part = data[:length]
        joined = hashlib.sha256(b"\x01\x02" + part + b"\0\0\0\x07").digest()
        assert run(chain, "both", part) == (hashlib.sha256(part).digest(), keccak(part), joined)


@BOTH
def test_more_values_than_a_function_may_have_parameters_or_locals(target):
    count = 130
    params = ", ".join(f"p{at}: {'u128' if at % 7 == 0 else 'u64'}" for at in range(count))
    fields = "\n        ".join(f"p{at}: u8" for at in range(count))
    source = f"""
    class Many(Event):
        {fields}

    def weigh(depth: u64, {params}) -> u128:
        below = weigh(depth - 1, {", ".join(f"p{at} + 1" for at in range(count))}) if depth > 0 else u128(0)
        total = below
        {"; ".join(f"total += u128(p{at}) * {at}" for at in range(count))}
        return total

    class Crowd(Contract):
        @entry
        def weigh(self, seed: u8) -> u128:
            emit(Many({", ".join(f"seed + {at}" for at in range(count))}))
            return weigh(2, {", ".join(str(at) for at in range(count))})
    """
    for optimize in (False, True):
        outcome = deploy(build(source, target, optimize=optimize).artifact).call(Call("weigh", (5,)))
        assert outcome.returns == sum((at + depth) * at for at in range(count) for depth in range(3))
        assert [event.values for event in outcome.events] == [tuple(range(5, 5 + count))]
