"""Helpers that call themselves and each other, up to the 64 running calls that every target allows."""

from typing import Literal

from proofforge import Array, Contract, entry, u64, u256, view


def factorial(n: u256) -> u256:
    return 1 if n == 0 else n * factorial(n - 1)


def fibonacci(n: u64) -> u64:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def is_even(n: u64) -> bool:
    return n == 0 or is_odd(n - 1)


def is_odd(n: u64) -> bool:
    return n != 0 and is_even(n - 1)


def own_frame(n: u64) -> u64:
    """Each level's array must survive the levels below it."""
    if n == 0:
        return 0
    marks = Array[u64, Literal[3]]()
    marks[n % 3] = n
    below = own_frame(n - 1)
    return below * 10 + marks[0] + marks[1] + marks[2]


class Recursion(Contract):
    calls: u64

    def descend(self, levels: u64) -> None:
        self.calls += 1
        if levels > 1:
            self.descend(levels - 1)

    @entry
    def dive_twice(self, levels: u64) -> u64:
        self.descend(levels)
        self.descend(levels)
        return self.calls

    @view
    def factorial_of(self, n: u256) -> u256:
        return factorial(n)

    @view
    def fibonacci_of(self, n: u64) -> u64:
        return fibonacci(n)

    @view
    def even(self, n: u64) -> bool:
        return is_even(n)

    @view
    def frames(self, n: u64) -> u64:
        return own_frame(n)
