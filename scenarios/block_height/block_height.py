"""A cooldown counted in blocks. Sui has no height to count."""

from proofforge import Contract, block_height, entry, u64, view


class Cooldown(Contract):
    ready_at: u64

    def __init__(self) -> None:
        self.ready_at = block_height() + 10

    @entry
    def act(self) -> u64:
        assert block_height() >= self.ready_at, "CoolingDown"
        self.ready_at = block_height() + 10
        return self.ready_at

    @view
    def height(self) -> u64:
        return block_height()
