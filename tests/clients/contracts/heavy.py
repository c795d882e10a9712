"""A call that takes more than Solana's default of 200,000 compute units, and one that reads the clock."""

from proofforge import Contract, Hash, block_time, entry, keccak256, u64, view


class Heavy(Contract):
    digest: Hash

    @entry
    def grind(self) -> Hash:
        for _ in range(2500):  # The syscall alone costs 85 units.
            self.digest = keccak256(self.digest)
        return self.digest

    @view
    def is_past(self, time: u64) -> bool:
        return block_time() > time
