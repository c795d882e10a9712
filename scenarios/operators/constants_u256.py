"""Every operator on u256, with operands that the compiler knows.

Written by tests/corpus/operator_suite.py.
"""

from typing import Final, Literal

from proofforge import (
    Array,
    Contract,
    mul_div,
    mul_div_up,
    u256,
    view,
    wrapping_add,
    wrapping_mul,
    wrapping_sub,
)

BITS: Final = 0x100
LAST: Final = 0xFF
ROOT: Final = 0x100000000000000000000000000000000
HALF: Final = 0x8000000000000000000000000000000000000000000000000000000000000000
TOP: Final = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
Batch = Array[u256, Literal[8]]


class ConstantsU256(Contract):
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
        )

    @view
    def folded_0(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE
        x2: u256 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0x0
        x4: u256 = 0x1
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0x0
        x7: u256 = 0x8000000000000000000000000000000000000000000000000000000000000000
        return Batch(
            x0 + 0,
            x1 + 1,
            HALF + x2,
            x3 + TOP,
            x4 - 1,
            x5 - TOP,
            0 - x6,
            HALF - x7,
        )

    @view
    def folded_failure_0(self) -> u256:
        x: u256 = 0x1
        return x + TOP

    @view
    def mixed_1(self, x: Batch) -> Batch:
        return Batch(
            TOP - x[0],
            x[1] * 0,
            x[2] * 1,
            x[3] * 2,
            10 * x[4],
            x[5] * ROOT,
            x[6] * TOP,
            x[7] // 1,
        )

    @view
    def folded_1(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0x1999999999999999999999999999999999999999999999999999999999999999
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0x1
        x7: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            TOP - x0,
            x1 * 0,
            x2 * 1,
            x3 * 2,
            10 * x4,
            x5 * ROOT,
            x6 * TOP,
            x7 // 1,
        )

    @view
    def folded_failure_1(self) -> u256:
        x: u256 = 0x199999999999999999999999999999999999999999999999999999999999999A
        return 10 * x

    @view
    def mixed_2(self, x: Batch) -> Batch:
        return Batch(
            x[0] // 2,
            x[1] // 7,
            x[2] // 10,
            x[3] // ROOT,
            x[4] // HALF,
            x[5] // TOP,
            TOP // x[6],
            x[7] % 1,
        )

    @view
    def folded_2(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0x1
        x7: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 // 2,
            x1 // 7,
            x2 // 10,
            x3 // ROOT,
            x4 // HALF,
            x5 // TOP,
            TOP // x6,
            x7 % 1,
        )

    @view
    def folded_failure_2(self) -> u256:
        x: u256 = 0x0
        return TOP // x

    @view
    def mixed_3(self, x: Batch) -> Batch:
        return Batch(
            x[0] % 2,
            x[1] % 10,
            x[2] % ROOT,
            x[3] % HALF,
            x[4] % TOP,
            TOP % x[5],
            x[6] ** 0,
            x[7] ** 1,
        )

    @view
    def folded_3(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u256 = 0x1
        x6: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x7: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 % 2,
            x1 % 10,
            x2 % ROOT,
            x3 % HALF,
            x4 % TOP,
            TOP % x5,
            x6**0,
            x7**1,
        )

    @view
    def folded_failure_3(self) -> u256:
        x: u256 = 0x0
        return TOP % x

    @view
    def mixed_4(self, x: Batch) -> Batch:
        return Batch(
            x[0] ** 2,
            x[1] ** 3,
            0 ** x[2],
            2 ** x[3],
            10 ** x[4],
            x[5] << 0,
            x[6] << 1,
            x[7] << LAST,
        )

    @view
    def folded_4(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0x285145F31AE515C447BB56
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0xFF
        x4: u256 = 0x4D
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x7: u256 = 0x1
        return Batch(
            x0**2,
            x1**3,
            0**x2,
            2**x3,
            10**x4,
            x5 << 0,
            x6 << 1,
            x7 << LAST,
        )

    @view
    def folded_failure_4(self) -> u256:
        x: u256 = 0x2
        return x << LAST

    @view
    def mixed_5(self, x: Batch) -> Batch:
        return Batch(
            x[0] << BITS,
            1 << x[1],
            3 << x[2],
            x[3] >> 0,
            x[4] >> 5,
            x[5] >> LAST,
            x[6] >> BITS,
            TOP >> x[7],
        )

    @view
    def folded_5(self) -> Batch:
        x0: u256 = 0x0
        x1: u256 = 0xFF
        x2: u256 = 0xFE
        x3: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x7: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 << BITS,
            1 << x1,
            3 << x2,
            x3 >> 0,
            x4 >> 5,
            x5 >> LAST,
            x6 >> BITS,
            TOP >> x7,
        )

    @view
    def folded_failure_5(self) -> u256:
        x: u256 = 0x100
        return 1 << x

    @view
    def mixed_6(self, x: Batch) -> Batch:
        return Batch(
            x[0] & TOP,
            HALF & x[1],
            x[2] | ROOT,
            x[3] ^ TOP,
            min(x[4], HALF),
            max(ROOT, x[5]),
            mul_div(x[6], 3, 2),
            mul_div(x[7], TOP, TOP),
        )

    @view
    def folded_6(self) -> Batch:
        x0: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x1: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
        x7: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            x0 & TOP,
            HALF & x1,
            x2 | ROOT,
            x3 ^ TOP,
            min(x4, HALF),
            max(ROOT, x5),
            mul_div(x6, 3, 2),
            mul_div(x7, TOP, TOP),
        )

    @view
    def folded_failure_6(self) -> u256:
        x: u256 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB
        return mul_div(x, 3, 2)

    @view
    def mixed_7(self, x: Batch) -> Batch:
        return Batch(
            mul_div(TOP, 2, x[0]),
            mul_div_up(x[1], 3, 2),
            mul_div_up(x[2], 1, ROOT),
            wrapping_add(x[3], TOP),
            wrapping_sub(1, x[4]),
            wrapping_mul(x[5], ROOT),
            wrapping_mul(x[6], TOP),
        )

    @view
    def folded_7(self) -> Batch:
        x0: u256 = 0x2
        x1: u256 = 0xAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
        x2: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x3: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x4: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x5: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        x6: u256 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
        return Batch(
            mul_div(TOP, 2, x0),
            mul_div_up(x1, 3, 2),
            mul_div_up(x2, 1, ROOT),
            wrapping_add(x3, TOP),
            wrapping_sub(1, x4),
            wrapping_mul(x5, ROOT),
            wrapping_mul(x6, TOP),
        )

    @view
    def folded_failure_7(self) -> u256:
        x: u256 = 0x1
        return mul_div(TOP, 2, x)
