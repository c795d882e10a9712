"""A loaded value stays where it lies only while nothing writes there."""

import pytest

from proofforge.harnesses.protocol import Call
from tests.solana.contracts import started

SOURCE = """
class Kept(Contract):
    stored: Array[u128, Literal[3]]

    def overwrite(self, at: u64) -> None:
        for i in bounded(at + 1, 3):
            self.stored[i] = 7

    @entry
    def after_a_store(self, items: Array[u128, Literal[3]], i: u64, j: u64) -> u128:
        mine = items.copy()
        kept = mine[i]
        mine[j] = 7
        return kept + mine[i]

    @entry
    def after_a_branch(self, items: Array[u128, Literal[3]], i: u64, j: u64) -> u128:
        self.stored = items.copy()
        kept = self.stored[i]
        if j < 2:
            self.stored[j] = 7
        return kept + self.stored[i]

    @entry
    def after_a_call(self, items: Array[u128, Literal[3]], i: u64, j: u64) -> u128:
        self.stored = items.copy()
        kept = self.stored[i]
        self.overwrite(j)
        return kept + self.stored[i]

    @entry
    def in_a_later_turn(self, items: Array[u128, Literal[3]], i: u64, j: u64) -> u128:
        mine = items.copy()
        kept = mine[i]
        total: u128 = 0
        for _ in bounded(j + 1, 100):
            total += kept
            mine[j] = 7
        return total + mine[i]

    @entry
    def beyond_its_array(self, items: Array[u128, Literal[3]], i: u64, j: u64) -> u128:
        first = Array[u128, Literal[3]](items[2], items[1], items[0])
        kept = first[i]
        second = Array[u128, Literal[3]](items[0] + 1, 2, 3)
        return second[j] + kept
"""


@pytest.mark.parametrize(
    ("method", "result"),
    [
        ("after_a_store", 200 + 7),
        ("after_a_branch", 200 + 7),
        ("after_a_call", 200 + 7),
        ("in_a_later_turn", 200 + 200 + 7),
        ("beyond_its_array", 2 + 200),
    ],
)
def test_a_loaded_value_outlasts_a_write_to_its_place(method, result):
    assert started(SOURCE).call(Call(method, ((100, 200, 300), 1, 1))).returns == result
