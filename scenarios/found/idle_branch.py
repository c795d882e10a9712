"""A branch that only assigns a local to itself."""

from proofforge import Contract, u64, view


class IdleBranch(Contract):
    @view
    def same(self, taken: bool, x: u64) -> u64:
        if taken:
            x = x
        return x
