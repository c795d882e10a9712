"""Benchmark: one u64 in storage, which shows the fixed cost of a call."""

from proofforge import Contract, entry, u64, view


class Counter(Contract):
    count: u64

    @entry
    def increment(self) -> None:
        self.count += 1

    @view
    def get(self) -> u64:
        return self.count
