"""Branches that only assign a local to itself."""

from proofforge import Contract, u8, u64, view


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

    @view
    def folded(self, taken: bool, x: u64, y: u64) -> u64:
        """Each branch is idle only once its constants have been worked out."""
        two = 2
        if taken:
            x = x if two > 1 else y
        if x > 1:
            taken = u8(1) + 1 == 2 and taken
        if taken:
            saved = x
            assert u64(2) > 1
            x = 7
            x = saved
        return x + y
