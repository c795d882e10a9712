"""Statements that are folded into their users, and hashes of values where they lie."""

import hashlib
import itertools

import pytest

from proofforge.harnesses.protocol import Call
from tests.solana.contracts import started

SOURCE = """
class Fused(Contract):
    marks: Map[bool, u64]

    @view
    def order(self, a: Hash, b: Hash) -> Array[bool, Literal[5]]:
        return Array[bool, Literal[5]](a < b, a <= b, a > b, a >= b, not a < b)

    @view
    def is_sorted(self, items: List[u256, Literal[24]]) -> bool:
        return all(items[i - 1] <= items[i] for i in range(1, len(items)))

    @view
    def smooth(self, items: Array[u128, Literal[20]], count: u64) -> Array[u128, Literal[20]]:
        mine = items.copy()
        for i in bounded(count, 18):
            middle = i + 1
            mine[middle] = mine[middle - 1] + items[middle + 1]
        return mine

    @entry
    def flag_as_key(self, a: u64, b: u64) -> u64:
        flag = a == 0
        self.marks[flag] += 1
        flag = a < b
        if flag:
            self.marks[flag] += 10
        self.marks[flag] += 100
        return self.marks[False] * 1000 + self.marks[True]

    @view
    def chain(self, node: Hash, siblings: List[Hash, Literal[20]]) -> Hash:
        for sibling in siblings:
            node = sha256(sibling, node, node)
        return node

    @view
    def square(self, x: u256) -> u256:
        return x * x
"""


@pytest.fixture(scope="module")
def chain():
    return started(SOURCE)


def test_hashes_are_ordered_by_their_first_different_byte(chain):
    hashes = [bytes(32), *((1 << 8 * at).to_bytes(32, "big") for at in (0, 7, 8, 16, 24, 31)), b"\xff" * 32]
    for a, b in itertools.product(hashes, repeat=2):
        assert chain.call(Call("order", (a, b))).returns == (a < b, a <= b, a > b, a >= b, not a < b)


@pytest.mark.parametrize("items", [(), (1, 1, 1 << 200), (1 << 64, 2), (1, 2, 3, 2), (2, 1, 3)])
def test_a_flag_that_ends_a_loop_is_read_after_it(chain, items):
    assert chain.call(Call("is_sorted", (items,))).returns == (list(items) == sorted(items))


def test_an_item_is_reached_from_its_neighbour(chain):
    items = [1 << 5 * at for at in range(20)]
    outcome = chain.call(Call("smooth", (tuple(items), 18)))
    for at in range(1, 19):
        items[at] = items[at - 1] + items[at + 1]
    assert outcome.returns == tuple(items)


def test_a_flag_that_a_branch_sets_leads_to_its_own_entry(chain):
    assert chain.call(Call("flag_as_key", (1, 2))).returns == 1_110
    assert chain.call(Call("flag_as_key", (0, 0))).returns == 101_111


def test_a_hash_may_replace_its_own_input(chain):
    node, siblings = b"n" * 32, (b"a" * 32, b"b" * 32)
    outcome = chain.call(Call("chain", (node, siblings)))
    for sibling in siblings:
        node = hashlib.sha256(sibling + node + node).digest()
    assert outcome.returns == node


def test_only_a_number_of_128_bits_has_a_square(chain):
    assert chain.call(Call("square", (2**128 - 1,))).returns == (2**128 - 1) ** 2
    assert {chain.call(Call("square", (x,))).failure for x in (2**128, 2**192)} == {"Overflow"}
