"""What is too long to unfold, and so is summarised: nothing that it can change may be taken to stay."""

from collections.abc import Callable
from typing import Literal

from proofforge import Array, Contract, Nat, Struct, bounded, ensures, entry, u8, u64, view


class Box(Struct):
    items: Array[u64, Literal[2]]


def ping(n: u64) -> u64:
    return 0 if n == 0 else 1 + pong(n - 1)


def pong(n: u64) -> u64:
    return 0 if n == 0 else ping(n - 1)


def adder(by: u64) -> Callable[[u64], u64]:
    return lambda x: x + by


class Unfolding(Contract):
    late: u64
    deep: u64

    def touch(self, at: u64) -> u64:
        if at == 20_000:
            self.late = 1
        return at

    @entry
    @ensures(lambda self, old: self.late == old.late)  # unknown
    @ensures(lambda self, old: self.deep == old.deep)  # proved
    def through_a_helper(self, n: u64) -> None:
        for at in bounded(n, 100_000):
            self.touch(at)

    @view
    @ensures(lambda result: result == 0)  # unknown
    def part_of_a_local(self, n: u64) -> u64:
        box = Box(Array[u64, Literal[2]]())
        for at in bounded(n, 100_000):
            if at == 20_000:
                box.items[1] = 1
        return box.items[1]

    @view
    @ensures(lambda result: result == 0)  # unknown
    @ensures(lambda result: result in (0, 20_000))  # proved
    def early_return(self, n: u64) -> u64:
        for at in bounded(n, 100_000):
            for _ in range(2):
                if at == 20_000:
                    return at
        return 0

    @view
    @ensures(lambda result: result == 0)  # unknown
    def growing_list(self, n: u64) -> u64:
        items: list[u8] = []
        for at in bounded(n, 100_000):
            if at == 20_000:
                items.append(1)
        return len(items)

    @view
    @ensures(lambda result: result == 1)  # unknown
    def changing_closure(self, n: u64) -> u64:
        step = adder(1)
        for at in bounded(n, 100_000):
            if at == 20_000:
                step = adder(2)
        return step(0)

    @view
    @ensures(lambda result: result == 5)  # refuted
    def otherwise(self, n: u64) -> u64:
        found: u64 = 5
        for at in bounded(n, 100_000):
            if at == 20_000:
                break
        else:
            found = 6
        return found

    @view
    @ensures(lambda result: result != 32)  # refuted
    @ensures(lambda result: result <= 32)  # proved
    def mutual(self, n: u64) -> u64:
        return ping(n)

    def dive(self, n: u64) -> None:
        if n == 50:
            self.deep = 1
        elif n < 50:
            self.dive(n + 1)
            if n == 49:
                self.dive(51)

    @entry
    @ensures(lambda self, old: self.deep == old.deep)  # refuted
    def recurse(self) -> None:
        self.dive(0)

    @view
    @ensures(lambda by: by < 8_192)  # proved
    @ensures(lambda by: by < 300)  # refuted
    def widen(self, by: u64) -> bool:
        return Nat(1) << by > Nat(0)
