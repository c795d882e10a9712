"""When several things in one call would fail, the one that CPython reaches first gives the name."""

from typing import Literal

from proofforge import Array, Contract, Struct, bounded, entry, mul_div, u8, u64, view

Cells = Array[u8, Literal[2]]


class Couple(Struct):
    a: u8
    b: u8


def positive(x: u8) -> u8:
    assert x > 0, "NotPositive"
    return x


class FailureOrder(Contract):
    cells: Cells

    @view
    def sum_then_quotient(self, a: u8, b: u8) -> u8:
        return (a + 1) & (a // b)

    @view
    def quotient_then_sum(self, a: u8, b: u8) -> u8:
        return (a // b) & (a + 1)

    @view
    def used_in_reverse(self, a: u8, b: u8) -> u8:
        first = a + 1
        second = a // b
        return second & first

    @view
    def across_a_check(self, a: u8, b: u8) -> u8:
        early = a + 1
        assert b > 0, "NotPositive"
        return early

    @view
    def keyword_fields(self, a: u8, b: u8) -> Couple:
        return Couple(b=positive(b), a=a + 1)

    @entry
    def assign(self, index: u64, divisor: u8) -> None:
        self.cells[index] = 200 // divisor

    @entry
    def augment(self, index: u64, divisor: u8) -> None:
        self.cells[index] += 200 // divisor

    @view
    def guarded(self, cells: Cells, index: u64) -> bool:
        return index < 2 and (cells[index] == 0 or 100 // cells[index] > 9)

    @view
    def arm_not_taken(self, a: u8, b: u8) -> u8:
        return a // b if b > 0 else a - 1

    @view
    def loop_invariant(self, rounds: u8, divisor: u8) -> u8:
        result: u8 = 0
        for _ in bounded(rounds, 3):
            result += 100 // divisor
        return result

    @view
    def later_round(self, start: u8, hole: u8) -> u8:
        result = start
        for i in range(4):
            result += 100
            result -= 99 + 0 // (u8(i) ^ hole)
        return result

    @view
    def scaled(self, a: u8, divisor: u8) -> u8:
        return mul_div(a, a, divisor)
