"""Benchmark: the arithmetic that protocols run, as built-ins and then as plain loops."""

from math import isqrt
from typing import Final, Literal

from proofforge import Array, Contract, bounded, i256, mul_div, mul_div_up, u64, u128, u256, view

WAD: Final = 10**18
ONES: Final = 2**256 - 1
LN_2: Final = 693_147_180_559_945_309
TICK_FACTORS: Final = Array[u128, Literal[16]](
    0xFFFCB933BD6FAD37AA2D162D1A594001,
    0xFFF97272373D413259A46990580E2139,
    0xFFF2E50F5F656932EF12357CF3C7FDCB,
    0xFFE5CACA7E10E4E61C3624EAA0941CCF,
    0xFFCB9843D60F6159C9DB58835C926643,
    0xFF973B41FA98C081472E6896DFB254BF,
    0xFF2EA16466C96A3843EC78B326B52860,
    0xFE5DEE046A99A2A811C461F1969C3052,
    0xFCBE86C7900A88AEDCFFC83B479AA3A3,
    0xF987A7253AC413176F2B074CF7815E53,
    0xF3392B0822B70005940C7A398E4B70F2,
    0xE7159475A2C29B7443B29C7FA6E889D8,
    0xD097F3BDFD2022B8845AD8F792AA5825,
    0xA9F746462D870FDF8A65DC1F90E061E4,
    0x70D869A156D2A1B890BB3DF62BAF32F6,
    0x31BE135F97D08FD981231505542FCFA5,
)
"""`2**128 / sqrt(1.0001) ** 2**k`, rounded down."""


class Maths(Contract):
    @view
    def square_root(self, x: u256) -> u256:
        return isqrt(x)

    @view
    def square_root_128(self, x: u128) -> u128:
        return isqrt(x)

    @view
    def bit_length(self, x: u256) -> u256:
        return x.bit_length()

    @view
    def scale(self, a: u256, b: u256, divisor: u256) -> u256:
        return mul_div(a, b, divisor)

    @view
    def scale_up(self, a: u256, b: u256, divisor: u256) -> u256:
        return mul_div_up(a, b, divisor)

    @view
    def newton_root(self, x: u256) -> u256:
        if x == 0:
            return 0
        root: u256 = 1 << (x.bit_length() + 1) // 2
        for _ in range(7):
            root = (root + x // root) // 2
        return min(root, x // root)

    @view
    def cube_root(self, x: u256) -> u256:
        if x == 0:
            return 0
        root: u256 = 1 << (x.bit_length() + 2) // 3
        for _ in range(10):
            better = (2 * root + x // (root * root)) // 3
            if better >= root:
                break
            root = better
        return root

    @view
    def log2(self, x: u256) -> u64:
        result = 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            if x >> step != 0:
                x >>= step
                result += step
        return result

    @view
    def log10(self, x: u256) -> u64:
        result = 0
        for digits in (64, 32, 16, 8, 4, 2, 1):
            power: u256 = 10**digits
            if x >= power:
                x //= power
                result += digits
        return result

    @view
    def power(self, base: u256, exponent: u64) -> u256:
        """In 18 decimals, rounding each product to the nearest."""
        result: u256 = base if exponent % 2 == 1 else WAD
        for _ in range(64):
            exponent //= 2
            if exponent == 0:
                break
            base = (base * base + WAD // 2) // WAD
            if exponent % 2 == 1:
                result = (result * base + WAD // 2) // WAD
        return result

    @view
    def exponential(self, x: i256) -> i256:
        """In 18 decimals: a power of two, times a Taylor series for what is left."""
        doublings = (x + LN_2 // 2) // LN_2
        rest = x - doublings * LN_2
        term: i256 = WAD
        total: i256 = WAD
        for k in range(1, 13):
            term = term * rest // (i256(k) * WAD)
            total += term
        return total << u64(doublings) if doublings >= 0 else total >> u64(-doublings)

    @view
    def price_at_tick(self, tick: u64) -> u256:
        """`2**128 / sqrt(1.0001) ** tick`."""
        assert tick < 2**16, "BadTick"
        ratio: u256 = 1 << 128
        for bit in range(16):
            if tick >> bit & 1 == 1:
                ratio = ratio * TICK_FACTORS[bit] >> 128
        return ratio

    @view
    def gcd(self, a: u256, b: u256) -> u256:
        for _ in range(370):
            if b == 0:
                break
            a, b = b, a % b
        return a

    @view
    def factorial(self, n: u64) -> u256:
        product: u256 = 1
        for i in bounded(n, 57):
            product *= u256(i + 1)
        return product

    @view
    def count_bits(self, bitmap: u256) -> u256:
        for level in range(8):
            width: u64 = 1 << level
            mask: u256 = ONES // ((1 << width) + 1)
            bitmap = (bitmap & mask) + (bitmap >> width & mask)
        return bitmap

    @view
    def lowest_bit(self, bitmap: u256) -> u64:
        if bitmap == 0:
            return 256
        position = 0
        for width in (128, 64, 32, 16, 8, 4, 2, 1):
            if bitmap & (1 << width) - 1 == 0:
                bitmap >>= width
                position += width
        return position
