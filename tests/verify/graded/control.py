"""Loops, helpers with claims of their own, and the full runtime."""

from typing import Literal

from proofforge import Array, Contract, Nat, bounded, ensures, entry, invariant, requires, u64, view


@requires(lambda divisor: divisor > 0)  # proved
@ensures(lambda amount, result: result[0] + result[1] <= amount)  # proved
def split(amount: u64, divisor: u64) -> tuple[u64, u64]:
    return amount // divisor, amount % divisor


@requires(lambda divisor: divisor > 0)  # refuted
def share(amount: u64, divisor: u64) -> u64:
    return amount // divisor


@requires(lambda index: index < 90_000)  # refuted
def visit(index: u64) -> None:
    pass


@requires(lambda index: index < 100_000)  # proved
def pass_by(index: u64) -> None:
    pass


@ensures(lambda n, result: result == n)  # proved
def depth(n: u64) -> u64:
    return 0 if n == 0 else 1 + depth(n - 1)


@invariant(lambda self: self.spins <= 7)  # proved
class Control(Contract):
    spins: u64
    other: u64

    @view
    def parts(self, amount: u64, divisor: u64) -> u64:
        each, rest = split(amount, divisor + 1)
        return each + rest

    @view
    @requires(lambda divisor: divisor > 0)
    @ensures(lambda amount, result: result <= amount)  # proved
    def portion(self, amount: u64, divisor: u64) -> u64:
        return share(amount, divisor)

    @view
    @ensures(lambda n, result: 2 * result == n * (n - 1))  # proved
    @ensures(lambda result: result != 1_081)  # refuted
    def triangle(self, n: u64) -> u64:
        sum_: u64 = 0
        for i in bounded(n, 50):
            sum_ += i
        return sum_

    @view
    @ensures(lambda items, wanted, result: result == 4 or items[result] == wanted)  # proved
    @ensures(lambda items, wanted, result: result < 3 or items[2] != wanted)  # proved
    @ensures(lambda items, wanted, result: result < 2 or items[1] != wanted)  # refuted
    def find(self, items: Array[u64, Literal[4]], wanted: u64) -> u64:
        found: u64 = 4
        for i in range(4):
            if i == 1:
                continue
            if items[i] == wanted:
                found = i
                break
        return found

    @entry
    @ensures(lambda self, old: self.spins == old.spins)  # proved
    @ensures(lambda self, old, n: self.other == old.other + n)  # unknown
    def spin(self, n: u64) -> None:
        for i in bounded(n, 100_000):
            self.other += 1
            pass_by(i)

    @view
    def tour(self, n: u64) -> None:
        for i in bounded(n, 100_000):
            visit(i + 89_990)

    @view
    @ensures(lambda result: result < 64)  # proved
    def count(self, n: u64) -> u64:
        return depth(n)

    @view
    @ensures(lambda a, b, result: result == (a + b if b > 5 else a))  # proved
    def apply(self, a: u64, b: u64) -> u64:
        items: list[u64] = []
        items.append(a)
        if b > 5:
            items.append(u64(Nat(a) + Nat(b)))
        return items.pop()
