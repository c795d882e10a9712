"""Prints in every kind of place. With each of them replaced by `pass`, it must build to the same bytes."""

from enum import Enum
from typing import Literal

from proofforge import Address, Array, Contract, Map, Struct, caller, entry, i64, u64, view


class Side(Enum):
    BUY = 1
    SELL = 2


class Order(Struct):
    amount: u64
    side: Side


RATES = Array[u64, Literal[3]](5, 6, 7)


def halved(number: u64) -> u64:
    print("halving", number)
    return number // 2


class Fuzzed(Contract):
    total: u64
    orders: Map[Address, Order]
    note: u64 | None

    def __init__(self) -> None:
        print("born")

    @entry
    def add(self, amount: u64, shift: i64) -> u64:
        print()
        print("add", amount, shift, True, None, (amount, "x"), (shift,), b"\x00a", -5, sep=" | ", end=" ;\n")
        print(f"{amount=} {amount:>8,} {amount:#x} {shift:+05d} {caller()!r} {{}} {'é'!a} {amount // 1000}")
        for index in range(3):
            last = index
            print(index, RATES[1], sep=None)
            if index == 1:
                print("skipped")
                continue
            self.total += halved(amount)
            print("total", self.total, flush=True)
        print(last, self.note, "big" if amount > 9 and shift < 0 else "small")
        if amount == 0:
            print("nothing")
        else:
            print("something")
        self.orders[caller()] = Order(amount, Side.SELL)
        print(self.orders[caller()].side, self.orders[caller()].amount)
        assert amount != 13, "Unlucky"
        return self.current()

    @view
    def current(self) -> u64:
        print("asked")
        return self.total
