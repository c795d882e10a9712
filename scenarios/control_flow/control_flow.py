"""Branches, the three kinds of loop, and every way out of them."""

from typing import Literal

from proofforge import Array, Contract, bounded, entry, u8, u64, u256, view

Items = Array[u64, Literal[5]]


def position(items: Items, wanted: u64) -> tuple[bool, u64]:
    for i in range(5):
        if items[i] == wanted:
            return True, i
    return False, 0


def clamp(x: u64, low: u64, high: u64) -> u64:
    if x < low:
        x = low
    elif x > high:
        return high
    return x


class ControlFlow(Contract):
    remaining: u64

    @view
    def grade(self, score: u8) -> u8:
        if score >= 90:
            grade: u8 = 4
        elif score >= 75:
            grade = 3
        elif score >= 50:
            grade = 2 if score % 2 == 0 else 1
        else:
            return 0
        return grade * 10

    @view
    def logic(self, a: bool, b: bool, c: bool) -> Array[bool, Literal[4]]:
        return Array[bool, Literal[4]]((a and b) or c, a and (b or c), not (a or b), (a == b) != c)

    @view
    def odd_sum_until_zero(self, items: Items) -> u64:
        summed = 0
        for item in items:
            if item == 0:
                break
            if item % 2 == 0:
                continue
            summed += item
        return summed

    @view
    def count_primes(self, below: u64) -> u64:
        """`break` and `continue` act on the innermost loop only."""
        found = 0
        for candidate in bounded(below, 50):
            if candidate < 2:
                continue
            prime = True
            for divisor in range(2, 8):
                if divisor >= candidate:
                    break
                if candidate % divisor != 0:
                    continue
                prime = False
                break
            if prime:
                found += 1
        return found

    @view
    def first_factors(self, product: u64) -> u64:
        for a in range(2, 10):
            for b in range(2, 10):
                if a * b == product:
                    return a * 10 + b
        return 0

    @view
    def stepped(self) -> u64:
        digits = 0
        for i in range(1, 9, 3):
            digits = digits * 10 + i
        for _ in range(0):
            digits = 0
        return digits

    @view
    def last_of_u8(self, count: u8) -> u8:
        """The counter has the count's type, and does not overflow on the way out."""
        last: u8 = 0
        for i in bounded(count, 255):
            last = i + 1
        return last

    @view
    def wide_count(self, count: u256) -> u256:
        summed: u256 = 0
        for i in bounded(count, 4):
            summed += i << 200
        return summed

    @entry
    def count_is_read_once(self, count: u64) -> u64:
        self.remaining = count
        rounds = 0
        for _ in bounded(self.remaining, 10):
            self.remaining -= 1
            rounds += 1
        return rounds

    @view
    def fibonacci(self, n: u64) -> u64:
        current = 0
        following = 1
        for _ in bounded(n, 100):
            current, following = following, current + following
        return current

    @view
    def find(self, items: Items, wanted: u64) -> u64:
        found, index = position(items, wanted)
        return index if found else 99

    @view
    def clamped(self, x: u64) -> u64:
        """A helper that assigns to its parameter does not change the caller's variable."""
        return clamp(x, 10, 20) * 100 + x
