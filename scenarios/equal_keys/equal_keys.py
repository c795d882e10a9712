"""Keys that differ in the source and are equal at run time name one entry."""

from proofforge import Address, Contract, Map, caller, entry, u64, view


class EqualKeys(Contract):
    credit: Map[Address, u64]
    marks: Map[u64, u64]
    grid: Map[u64, Map[u64, u64]]

    def __init__(self) -> None:
        self.credit[caller()] = 10

    @entry
    def move_credit(self, to: Address, amount: u64) -> None:
        self.credit[caller()] -= amount
        self.credit[to] += amount

    @view
    def credit_of(self, who: Address) -> u64:
        return self.credit[who]

    @entry
    def write_both(self, a: u64, b: u64) -> u64:
        self.marks[a] = 1
        self.marks[b] = 2
        return self.marks[a]

    @entry
    def read_around_write(self, a: u64, b: u64) -> u64:
        before = self.marks[a]
        self.marks[b] += 5
        return before * 100 + self.marks[a]

    @entry
    def write_then_delete(self, a: u64, b: u64) -> bool:
        self.marks[a] = 3
        del self.marks[b]
        return a in self.marks

    @entry
    def delete_then_add(self, a: u64, b: u64) -> u64:
        del self.marks[a]
        self.marks[b] += 4
        return self.marks[a]

    @entry
    def mirrored(self, a: u64, b: u64) -> u64:
        self.grid[a][b] = 6
        self.grid[b][a] += 1
        return self.grid[a][b]
