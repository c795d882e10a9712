"""The block's time, in whole seconds on every chain."""

from proofforge import Contract, block_time, entry, u64, view


class Clock(Contract):
    stamped_at: u64

    def __init__(self) -> None:
        self.stamped_at = block_time()

    @entry
    def lap(self) -> u64:
        elapsed = block_time() - self.stamped_at
        self.stamped_at = block_time()
        return elapsed

    @view
    def now(self) -> u64:
        return block_time()
