"""Lambdas that capture values, and helpers that take them."""

from collections.abc import Callable
from typing import Literal

from proofforge import Array, Contract, caller, entry, self_address, u64, u256, view

Items = Array[u64, Literal[4]]


def mapped(items: Items, change: Callable[[u64], u64]) -> Items:
    result = Items()
    for i in range(4):
        result[i] = change(items[i])
    return result


def folded(items: Items, combine: Callable[[u256, u64], u256]) -> u256:
    result: u256 = 0
    for item in items:
        result = combine(result, item)
    return result


def twice(change: Callable[[u64], u64], x: u64) -> u64:
    return change(change(x))


def adder(amount: u64) -> Callable[[u64], u64]:
    return lambda x: x + amount


class Closures(Contract):
    last: u64

    @view
    def scale(self, items: Items, factor: u64, offset: u64) -> Items:
        return mapped(items, lambda x: x * factor + offset)

    @view
    def in_base(self, digits: Items, base: u256) -> u256:
        return folded(digits, lambda so_far, digit: so_far * base + u256(digit))

    @view
    def nested(self, x: u64, divisor: u64) -> u64:
        return twice(lambda outer: twice(lambda inner: inner // divisor + outer, outer), x)

    @entry
    def two_adders(self, a: u64, b: u64) -> u64:
        """Closures of one lambda keep their own captures, after the helper that made them has returned."""
        add_a = adder(a)
        add_b = adder(b)
        self.last = add_a(self.last) * 1000 + twice(add_b, 0)
        return self.last

    def count(self, by: u64) -> u64:
        self.last += by
        return self.last + u64(caller() == self_address())

    @entry
    def count_twice(self, by: u64) -> u64:
        """The views call closures of this type too, and still neither write nor read the caller."""
        return twice(lambda step: self.count(step), by)
