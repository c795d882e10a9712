"""Every operator on u32, with operands that arrive at run time.

Written by tests/corpus/operator_suite.py.
"""

from typing import Literal

from proofforge import (
    Array,
    Contract,
    mul_div,
    mul_div_up,
    u8,
    u32,
    view,
    wrapping_add,
    wrapping_mul,
    wrapping_sub,
)

Batch = Array[u32, Literal[16]]
Verdicts = Array[u8, Literal[16]]


class OperatorsU32(Contract):
    @view
    def add(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] + b[i]
        return results

    @view
    def subtract(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] - b[i]
        return results

    @view
    def multiply(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] * b[i]
        return results

    @view
    def divide(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] // b[i]
        return results

    @view
    def remainder(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] % b[i]
        return results

    @view
    def power(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] ** b[i]
        return results

    @view
    def shift_left(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] << b[i]
        return results

    @view
    def shift_right(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] >> b[i]
        return results

    @view
    def bit_and(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] & b[i]
        return results

    @view
    def bit_or(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] | b[i]
        return results

    @view
    def bit_xor(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = a[i] ^ b[i]
        return results

    @view
    def smaller(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = min(a[i], b[i])
        return results

    @view
    def larger(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = max(a[i], b[i])
        return results

    @view
    def scale_down(self, a: Batch, b: Batch, c: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = mul_div(a[i], b[i], c[i])
        return results

    @view
    def scale_up(self, a: Batch, b: Batch, c: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = mul_div_up(a[i], b[i], c[i])
        return results

    @view
    def add_wrapping(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = wrapping_add(a[i], b[i])
        return results

    @view
    def subtract_wrapping(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = wrapping_sub(a[i], b[i])
        return results

    @view
    def multiply_wrapping(self, a: Batch, b: Batch) -> Batch:
        results = Batch()
        for i in range(16):
            results[i] = wrapping_mul(a[i], b[i])
        return results

    @view
    def compare(self, a: Batch, b: Batch) -> Verdicts:
        verdicts = Verdicts()
        for i in range(16):
            if a[i] < b[i]:
                verdicts[i] |= 1
            if a[i] <= b[i]:
                verdicts[i] |= 2
            if a[i] == b[i]:
                verdicts[i] |= 4
            if a[i] != b[i]:
                verdicts[i] |= 8
            if a[i] >= b[i]:
                verdicts[i] |= 16
            if a[i] > b[i]:
                verdicts[i] |= 32
        return verdicts
