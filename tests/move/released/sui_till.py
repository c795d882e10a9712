"""The source of `sui-till/`, which version 0.1.0 built."""

from proofforge import Address, Contract, Map, caller, entry, u64, view


class Till(Contract):
    rate: u64
    sums: Map[Address, u64]

    def __init__(self, rate: u64) -> None:
        self.rate = rate

    @entry
    def add(self, amount: u64) -> u64:
        self.sums[caller()] += self.rate * amount
        return self.sums[caller()]

    @view
    def sum_of(self, who: Address) -> u64:
        return self.sums[who]
