"""Every operator on u64, with operands that the compiler knows.

Written by tests/corpus/operator_suite.py.
"""

from typing import Final, Literal

from proofforge import (
    Array,
    Contract,
    mul_div,
    mul_div_up,
    u64,
    view,
    wrapping_add,
    wrapping_mul,
    wrapping_sub,
)

BITS: Final = 0x40
LAST: Final = 0x3F
ROOT: Final = 0x100000000
HALF: Final = 0x8000000000000000
TOP: Final = 0xFFFFFFFFFFFFFFFF
Batch = Array[u64, Literal[16]]


class ConstantsU64(Contract):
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
        x0: u64 = 0xFFFFFFFFFFFFFFFF
        x1: u64 = 0xFFFFFFFFFFFFFFFE
        x2: u64 = 0x7FFFFFFFFFFFFFFF
        x3: u64 = 0x0
        x4: u64 = 0x1
        x5: u64 = 0xFFFFFFFFFFFFFFFF
        x6: u64 = 0x0
        x7: u64 = 0x8000000000000000
        x8: u64 = 0xFFFFFFFFFFFFFFFF
        x9: u64 = 0xFFFFFFFFFFFFFFFF
        x10: u64 = 0xFFFFFFFFFFFFFFFF
        x11: u64 = 0x7FFFFFFFFFFFFFFF
        x12: u64 = 0x1999999999999999
        x13: u64 = 0xFFFFFFFF
        x14: u64 = 0x1
        x15: u64 = 0xFFFFFFFFFFFFFFFF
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
    def folded_failure_0(self) -> u64:
        x: u64 = 0x8000000000000001
        return HALF - x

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
        x0: u64 = 0xFFFFFFFFFFFFFFFF
        x1: u64 = 0xFFFFFFFFFFFFFFFF
        x2: u64 = 0xFFFFFFFFFFFFFFFF
        x3: u64 = 0xFFFFFFFFFFFFFFFF
        x4: u64 = 0xFFFFFFFFFFFFFFFF
        x5: u64 = 0xFFFFFFFFFFFFFFFF
        x6: u64 = 0x1
        x7: u64 = 0xFFFFFFFFFFFFFFFF
        x8: u64 = 0xFFFFFFFFFFFFFFFF
        x9: u64 = 0xFFFFFFFFFFFFFFFF
        x10: u64 = 0xFFFFFFFFFFFFFFFF
        x11: u64 = 0xFFFFFFFFFFFFFFFF
        x12: u64 = 0xFFFFFFFFFFFFFFFF
        x13: u64 = 0x1
        x14: u64 = 0xFFFFFFFFFFFFFFFF
        x15: u64 = 0xFFFFFFFFFFFFFFFF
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
    def folded_failure_1(self) -> u64:
        x: u64 = 0x0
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
        x0: u64 = 0xFFFFFFFF
        x1: u64 = 0x285145
        x2: u64 = 0xFFFFFFFFFFFFFFFF
        x3: u64 = 0x3F
        x4: u64 = 0x13
        x5: u64 = 0xFFFFFFFFFFFFFFFF
        x6: u64 = 0x7FFFFFFFFFFFFFFF
        x7: u64 = 0x1
        x8: u64 = 0x0
        x9: u64 = 0x3F
        x10: u64 = 0x3E
        x11: u64 = 0xFFFFFFFFFFFFFFFF
        x12: u64 = 0xFFFFFFFFFFFFFFFF
        x13: u64 = 0xFFFFFFFFFFFFFFFF
        x14: u64 = 0xFFFFFFFFFFFFFFFF
        x15: u64 = 0xFFFFFFFFFFFFFFFF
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
    def folded_failure_2(self) -> u64:
        x: u64 = 0x40
        return 1 << x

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
        x0: u64 = 0xFFFFFFFFFFFFFFFF
        x1: u64 = 0xFFFFFFFFFFFFFFFF
        x2: u64 = 0xFFFFFFFFFFFFFFFF
        x3: u64 = 0xFFFFFFFFFFFFFFFF
        x4: u64 = 0xFFFFFFFFFFFFFFFF
        x5: u64 = 0xFFFFFFFFFFFFFFFF
        x6: u64 = 0xAAAAAAAAAAAAAAAA
        x7: u64 = 0xFFFFFFFFFFFFFFFF
        x8: u64 = 0x2
        x9: u64 = 0xAAAAAAAAAAAAAAAA
        x10: u64 = 0xFFFFFFFFFFFFFFFF
        x11: u64 = 0xFFFFFFFFFFFFFFFF
        x12: u64 = 0xFFFFFFFFFFFFFFFF
        x13: u64 = 0xFFFFFFFFFFFFFFFF
        x14: u64 = 0xFFFFFFFFFFFFFFFF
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
    def folded_failure_3(self) -> u64:
        x: u64 = 0xAAAAAAAAAAAAAAAB
        return mul_div_up(x, 3, 2)
