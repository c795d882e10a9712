"""Rollback, aliased keys, presence, aggregates and totals."""

from enum import Enum
from typing import Literal

from proofforge import (
    Address,
    Array,
    Contract,
    Map,
    Struct,
    caller,
    ensures,
    entry,
    invariant,
    requires,
    total,
    u8,
    u64,
    view,
)


class Side(Enum):
    BUY = 0
    SELL = 1


class Order(Struct):
    size: u64
    fills: Array[u64, Literal[3]]


@invariant(lambda self: total(self.balances) == self.supply)  # proved
@invariant(lambda self: total(self.balances, lambda _: 1) == self.holders)  # proved
@invariant(lambda self: total(self.loans, lambda row: total(row)) == self.lent)  # proved
@invariant(lambda self: total(self.volume) == self.volume[Side.BUY] + self.volume[Side.SELL])  # proved
@invariant(lambda self: self.level <= 10)  # proved
@invariant(lambda self: self.never_written == 0)  # proved
class State(Contract):
    supply: u64
    holders: u64
    lent: u64
    level: u8
    never_written: u64
    balances: Map[Address, u64]
    loans: Map[Address, Map[u64, u64]]
    volume: Map[Side, u64]
    orders: Map[u64, Order]

    @entry
    @ensures(lambda self, to: to in self.balances)  # proved
    @ensures(lambda self, to: self.balances[to] > 0)  # refuted
    def mint(self, to: Address, amount: u64) -> None:
        if to not in self.balances:
            self.holders += 1
        self.balances[to] += amount
        self.supply += amount

    @entry
    @requires(lambda self: self.supply > 0)
    @ensures(lambda self, old, to, amount: self.balances[to] == old.balances[to] + amount)  # refuted
    @ensures(lambda self, old: total(self.balances) == total(old.balances))  # proved
    def move(self, to: Address, amount: u64) -> None:
        assert to in self.balances and caller() in self.balances
        self.balances[caller()] -= amount
        self.balances[to] += amount

    @entry
    @ensures(lambda self: caller() not in self.balances and self.balances[caller()] == 0)  # proved
    def leave(self) -> None:
        if caller() in self.balances:
            self.holders -= 1
        self.supply -= self.balances[caller()]
        del self.balances[caller()]

    @entry
    def lend(self, number: u64, amount: u64) -> None:
        self.loans[caller()][number] += amount
        self.lent += amount

    @entry
    def trade(self, side: Side, amount: u64) -> None:
        self.volume[side] += amount
        assert self.volume[side] <= 100

    @entry
    def raise_level(self, by: u8) -> None:
        self.level += by
        assert self.level <= 10, "rolls back"

    @entry
    @ensures(lambda self, number, at, amount: self.orders[number].fills[at] == amount)  # proved
    @ensures(lambda self, old, number: self.orders[number].size == old.orders[number].size)  # proved
    @ensures(lambda self, old, number: self.orders[number + 1] == old.orders[number + 1])  # proved
    @ensures(lambda self, number, amount: self.orders[number].fills[-1] == amount)  # refuted
    @ensures(lambda self, number, at, amount: self.orders[number].fills[at - 3] == amount)  # proved
    @ensures(lambda self, number, at: self.orders[number].fills[at + 1] >= 0)  # refuted
    def fill(self, number: u64, at: u64, amount: u64) -> None:
        self.orders[number].fills[at] = amount

    @view
    @ensures(lambda self, result: result <= self.supply)  # proved
    @ensures(lambda self, result: result < self.supply)  # refuted
    def pair(self, a: Address, b: Address) -> u64:
        return self.balances[a] if a == b else self.balances[a] + self.balances[b]

    @view
    @ensures(lambda self, result: result <= self.lent)  # proved
    @ensures(lambda self, result: result == self.lent)  # refuted
    def loan(self, who: Address, number: u64) -> u64:
        return self.loans[who][number]
