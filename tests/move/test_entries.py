"""A map's entry is looked up once for a run of statements, and only where nothing can tell."""

import pytest

from proofforge.harnesses.protocol import Outcome
from tests.move.kit import APTOS, build, check_calls, on_both

LEDGER = """
class Pair(Struct):
    low: u64
    high: u64

class Ledger(Contract):
    held: Map[u64, u64]
    pairs: Map[u64, Pair]
    total: u64

    def double(self, key: u64) -> None:
        self.held[key] *= 2

    @entry
    def give(self, key: u64, amount: u64) -> None:
        self.held[key] += amount

    @entry
    def transfer(self, src: u64, dst: u64, amount: u64) -> None:
        assert self.held[src] >= amount, "Insufficient"
        self.held[src] -= amount
        self.held[dst] += amount

    @entry
    def leave_early(self, key: u64) -> bool:
        before = self.held[key]
        if before == 0:
            return key in self.held
        self.held[key] = before + 1
        return True

    @entry
    def ask_between(self, key: u64) -> bool:
        before = self.held[key]
        known = key in self.held
        self.held[key] = before + 1
        return known

    @entry
    def alias(self, key: u64, other: u64) -> u64:
        self.held[key] += 1
        self.held[other] += 10
        self.double(other)
        self.held[key] += 100
        return self.held[key]

    @entry
    def move_on(self, key: u64) -> u64:
        value = self.held[key]
        key += 1
        self.held[key] = value + 1
        return self.held[key - 1]

    @entry
    def two_tables(self, key: u64) -> u64:
        self.pairs[key].low += 1
        self.held[key] += self.pairs[key].low
        self.total += 1
        if self.pairs[key].low > 1:
            self.pairs[key].high += self.total
        self.pairs[key].high += self.held[key]
        return self.pairs[key].high

    @view
    def get(self, key: u64) -> u64:
        return self.held[key]
"""


def test_a_transfer_looks_each_holder_up_once():
    body = build(LEDGER, APTOS).code.decode().partition("fun run_transfer(")[2].partition("\n    }")[0]
    assert (body.count("runtime::slot"), body.count("runtime::read")) == (2, 0)


@on_both
@pytest.mark.parametrize("optimize", [False, True])
def test_holding_an_entry_changes_no_result(target, optimize):
    cases = [
        ("give", [1, 5], None),
        ("transfer", [1, 1, 5], None),
        ("transfer", [1, 2, 2], None),
        ("get", [1], 3),
        ("transfer", [3, 1, 1], Outcome(failure="Insufficient")),
        ("leave_early", [3], False),
        ("ask_between", [3], False),
        ("ask_between", [3], True),
        ("alias", [4, 4], (1 + 10) * 2 + 100),
        ("move_on", [5], 0),
        ("get", [6], 1),
        ("two_tables", [7], 1),
        ("two_tables", [7], 1 + 2 + 3),
    ]
    check_calls(build(LEDGER, target, optimize), cases)
