"""Totals with negative terms, deletions, nesting and keys that may be equal. There is no `__init__`."""

from proofforge import Contract, Map, Struct, bounded, ensures, entry, invariant, total, u8, u64, view


class Position(Struct):
    long: u64
    short: u64


@invariant(lambda self: total(self.book, lambda p: p.long - p.short) == self.longs - self.shorts)  # proved
@invariant(lambda self: total(self.book, lambda p: p.long - p.short) >= 0)  # refuted
@invariant(lambda self: total(self.grid, lambda row: total(row)) == self.placed)  # refuted
@invariant(lambda self: total(self.shares) == self.issued)  # refuted
@invariant(lambda self: total(self.spread) <= 5)  # refuted
@invariant(lambda self: self.longs > 0)  # refuted
class Sums(Contract):
    longs: u64
    shorts: u64
    placed: u64
    issued: u64
    rate: u64
    book: Map[u64, Position]
    grid: Map[u8, Map[u8, u64]]
    shares: Map[u64, u64]
    spread: Map[u64, u8]

    @entry
    def open(self, who: u64, long: u64, short: u64) -> None:
        self.book[who].long += long
        self.book[who].short += short
        self.longs += long
        self.shorts += short

    @entry
    @ensures(lambda self, old: total(self.book, lambda _: 1) <= total(old.book, lambda _: 1))  # proved
    @ensures(lambda self, old: total(self.book, lambda _: 1) < total(old.book, lambda _: 1))  # refuted
    def close(self, who: u64) -> None:
        self.longs -= self.book[who].long
        self.shorts -= self.book[who].short
        del self.book[who]

    @view
    @ensures(lambda self, result: result <= total(self.book, lambda p: p.long))  # proved
    @ensures(lambda self, result: result <= total(self.book, lambda p: p.long - p.short))  # refuted
    def long_of(self, who: u64) -> u64:
        return self.book[who].long

    @entry
    def place(self, row: u8, column: u8, amount: u64) -> None:
        self.grid[row][column] += amount
        self.placed += amount

    @entry
    @ensures(lambda self, old, a, b: a != b or total(self.grid[a]) == total(old.grid[a]))  # refuted
    @ensures(lambda self, old, a, b: a == b or total(self.grid[b]) >= total(old.grid[b]))  # proved
    def mirror(self, a: u8, b: u8) -> None:
        self.grid[b][a] += self.grid[a][b]
        del self.grid[a][b]

    @entry
    def issue(self, to: u64, amount: u64) -> None:
        self.shares[to] += amount
        self.issued += amount

    @entry
    def hand_over(self, giver: u64, taker: u64, amount: u64) -> None:
        left, right = self.shares[giver] - amount, self.shares[taker] + amount
        self.shares[giver], self.shares[taker] = left, right

    @view
    @ensures(lambda self, result: result <= total(self.shares))  # refuted
    def both(self, a: u64, b: u64) -> u64:
        return self.shares[a] + self.shares[b]

    @entry
    @ensures(lambda self, old: total(old.shares, lambda s: s * self.rate) == old.issued * old.rate)  # refuted
    def reprice(self) -> None:
        self.rate += 1

    @entry
    def sow(self, n: u64) -> None:
        for at in bounded(n, 100_000):
            self.spread[at] = 1
