"""Branches that only assign a local to itself."""

from proofforge import Contract, u64, view


class IdleBranch(Contract):
    @view
    def same(self, taken: bool, x: u64) -> u64:
        if taken:
            x = x
        if not taken:
            other = x
            x = other
        if x > 1:
            x, x = x, x if True else 1
        return x
