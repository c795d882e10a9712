"""The smallest useful contract: one number that goes up."""

from proofforge import Contract, entry, u64, view


class Counter(Contract):
    count: u64

    @entry
    def increment(self) -> None:
        self.count += 1

    @entry
    def add(self, amount: u64) -> u64:
        self.count += amount
        return self.count

    @view
    def get(self) -> u64:
        return self.count
