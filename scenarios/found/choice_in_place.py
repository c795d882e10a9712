"""A key or an index that branches or borrows a temporary, in a store whose value reads the same variable."""

from typing import Literal

from proofforge import Array, Contract, Hash, Map, entry, keccak256, u64

Pair = Array[u64, Literal[2]]


class ChoiceInPlace(Contract):
    rows: Map[bool, Pair]
    cells: Pair
    hashed: Map[Hash, Pair]

    @entry
    def copy_row(self, a: bool, b: bool) -> u64:
        self.rows[False][1] = 7
        self.rows[a or b] = self.rows[False].copy()
        return self.rows[True][1]

    @entry
    def copy_cell(self, first: bool, source: u64) -> u64:
        self.cells[0] = 5
        self.cells[0 if first else 1] = self.cells[source]
        return self.cells[1]

    @entry
    def copy_hashed(self, seed: bool) -> u64:
        self.hashed[Hash()][1] = 9
        self.hashed[keccak256(seed)] = self.hashed[Hash()].copy()
        return self.hashed[keccak256(seed)][1]
