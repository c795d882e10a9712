"""Every operator on u128, with operands that the compiler knows.

Written by tests/corpus/operator_suite.py.
"""

from typing import Final, Literal

from proofforge import (
    Array,
    Contract,
    mul_div,
    mul_div_up,
    u128,
    view,
    wrapping_add,
    wrapping_mul,
    wrapping_sub,
)

BITS: Final = 0x80
LAST: Final = 0x7F
ROOT: Final = 0x10000000000000000
HALF: Final = 0x80000000000000000000000000000000
TOP: Final = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
Batch = Array[u128, Literal[16]]


class ConstantsU128(Contract):
    @view
    def mixed_0(self, x: Batch) -> Batch:
        return Batch(
            x[0] + 0,
            x[1] + 1,
            HALF + x[2],
            x[3] + TOP,
            x[4] - 1,
            x[5] - TOP,
            0 - x[6],
            HALF - x[7],
            TOP - x[8],
            x[9] * 0,
            x[10] * 1,
            x[11] * 2,
            10 * x[12],
            x[13] * ROOT,
            x[14] * TOP,
            x[15] // 1,
        )

    @view
    def folded_0(self) -> Batch:
        x0: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE
        x2: u128 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u128 = 0x0
        x4: u128 = 0x1
        x5: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u128 = 0x0
        x7: u128 = 0x80000000000000000000000000000000
        x8: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x9: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x10: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x11: u128 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x12: u128 = 0x19999999999999999999999999999999
        x13: u128 = 0xFFFFFFFFFFFFFFFF
        x14: u128 = 0x1
        x15: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 + 0,
            x1 + 1,
            HALF + x2,
            x3 + TOP,
            x4 - 1,
            x5 - TOP,
            0 - x6,
            HALF - x7,
            TOP - x8,
            x9 * 0,
            x10 * 1,
            x11 * 2,
            10 * x12,
            x13 * ROOT,
            x14 * TOP,
            x15 // 1,
        )

    @view
    def folded_failure_0(self) -> u128:
        x: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return x + 1

    @view
    def mixed_1(self, x: Batch) -> Batch:
        return Batch(
            x[0] // 2,
            x[1] // 7,
            x[2] // 10,
            x[3] // ROOT,
            x[4] // HALF,
            x[5] // TOP,
            TOP // x[6],
            x[7] % 1,
            x[8] % 2,
            x[9] % 10,
            x[10] % ROOT,
            x[11] % HALF,
            x[12] % TOP,
            TOP % x[13],
            x[14] ** 0,
            x[15] ** 1,
        )

    @view
    def folded_1(self) -> Batch:
        x0: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u128 = 0x1
        x7: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x8: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x9: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x10: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x11: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x12: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x13: u128 = 0x1
        x14: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x15: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 // 2,
            x1 // 7,
            x2 // 10,
            x3 // ROOT,
            x4 // HALF,
            x5 // TOP,
            TOP // x6,
            x7 % 1,
            x8 % 2,
            x9 % 10,
            x10 % ROOT,
            x11 % HALF,
            x12 % TOP,
            TOP % x13,
            x14**0,
            x15**1,
        )

    @view
    def folded_failure_1(self) -> u128:
        x: u128 = 0x0
        return TOP % x

    @view
    def mixed_2(self, x: Batch) -> Batch:
        return Batch(
            x[0] ** 2,
            x[1] ** 3,
            0 ** x[2],
            2 ** x[3],
            10 ** x[4],
            x[5] << 0,
            x[6] << 1,
            x[7] << LAST,
            x[8] << BITS,
            1 << x[9],
            3 << x[10],
            x[11] >> 0,
            x[12] >> 5,
            x[13] >> LAST,
            x[14] >> BITS,
            TOP >> x[15],
        )

    @view
    def folded_2(self) -> Batch:
        x0: u128 = 0xFFFFFFFFFFFFFFFF
        x1: u128 = 0x6597FA94F5B
        x2: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u128 = 0x7F
        x4: u128 = 0x26
        x5: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u128 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x7: u128 = 0x1
        x8: u128 = 0x0
        x9: u128 = 0x7F
        x10: u128 = 0x7E
        x11: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x12: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x13: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x14: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x15: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0**2,
            x1**3,
            0**x2,
            2**x3,
            10**x4,
            x5 << 0,
            x6 << 1,
            x7 << LAST,
            x8 << BITS,
            1 << x9,
            3 << x10,
            x11 >> 0,
            x12 >> 5,
            x13 >> LAST,
            x14 >> BITS,
            TOP >> x15,
        )

    @view
    def folded_failure_2(self) -> u128:
        x: u128 = 0x80000000000000000000000000000000
        return x << 1

    @view
    def mixed_3(self, x: Batch) -> Batch:
        return Batch(
            x[0] & TOP,
            HALF & x[1],
            x[2] | ROOT,
            x[3] ^ TOP,
            min(x[4], HALF),
            max(ROOT, x[5]),
            mul_div(x[6], 3, 2),
            mul_div(x[7], TOP, TOP),
            mul_div(TOP, 2, x[8]),
            mul_div_up(x[9], 3, 2),
            mul_div_up(x[10], 1, ROOT),
            wrapping_add(x[11], TOP),
            wrapping_sub(1, x[12]),
            wrapping_mul(x[13], ROOT),
            wrapping_mul(x[14], TOP),
        )

    @view
    def folded_3(self) -> Batch:
        x0: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u128 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
        x7: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x8: u128 = 0x2
        x9: u128 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
        x10: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x11: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x12: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x13: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x14: u128 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 & TOP,
            HALF & x1,
            x2 | ROOT,
            x3 ^ TOP,
            min(x4, HALF),
            max(ROOT, x5),
            mul_div(x6, 3, 2),
            mul_div(x7, TOP, TOP),
            mul_div(TOP, 2, x8),
            mul_div_up(x9, 3, 2),
            mul_div_up(x10, 1, ROOT),
            wrapping_add(x11, TOP),
            wrapping_sub(1, x12),
            wrapping_mul(x13, ROOT),
            wrapping_mul(x14, TOP),
        )

    @view
    def folded_failure_3(self) -> u128:
        x: u128 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB
        return mul_div(x, 3, 2)
