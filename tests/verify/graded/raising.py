"""A claim does not hold where Python would raise, even in a part whose value does not matter."""

from typing import Literal

from proofforge import Array, Contract, Map, ensures, mul_div_up, total, u8, u64, view

Row = Array[u8, Literal[2]]


class Raising(Contract):
    rows: Array[Row, Literal[3]]
    weights: Map[u64, u64]

    @view
    @ensures(lambda self, at: len(self.rows[at]) == 2)  # refuted
    @ensures(lambda self, at: len(self.rows[at % 3]) == 2 and len(self.rows) == 3)  # proved
    @ensures(lambda self, at: self.rows[at] == self.rows[at])  # refuted
    @ensures(lambda at: at in (at, 1 // at))  # refuted
    @ensures(lambda at: at not in (at + 1, at + 2) and at in (7, at, 1 // (at + 1)))  # proved
    @ensures(lambda at: not (at not in (at, 1 // at)))  # refuted
    @ensures(lambda at: 0 * (1 // at) == 0)  # refuted
    @ensures(lambda at: min(0, 1 // at) == 0)  # refuted
    @ensures(lambda at: 1 ** (at - 1) == 1)  # refuted
    @ensures(lambda at: 0 << (at - 1) == 0)  # refuted
    @ensures(lambda self, at: self.weights[1 // at] == 0)  # refuted
    @ensures(lambda self, at: total(self.weights, lambda _: 1 // at) == 0)  # unknown
    def look(self, at: u64) -> None:
        pass

    @view
    @ensures(lambda a: mul_div_up(a, 2, -2) == -a)  # proved
    @ensures(lambda a: mul_div_up(2 * a + 1, 1, -2) == -a)  # proved
    @ensures(lambda a: mul_div_up(2 * a + 1, 1, 2) == a + 1)  # proved
    @ensures(lambda a: mul_div_up(a, 2, -2) == 1 - a)  # refuted
    def round_up(self, a: u64) -> None:
        pass
