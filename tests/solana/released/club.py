"""`solana-sbpf-asm/` is what version 0.1.0 built from this."""

from typing import Literal

from proofforge import Address, Contract, Map, String, caller, entry, u8, u64, u128, view


class Club(Contract):
    rank: u8
    founder: Address
    motto: String[Literal[12]]
    dues: Map[Address, u128]
    members: u64

    def __init__(self, motto: String[Literal[12]]) -> None:
        self.rank = 3
        self.founder = caller()
        self.motto = motto

    @entry
    def pay(self, amount: u128) -> None:
        assert amount != 13, "Unlucky"
        if caller() not in self.dues:
            self.members += 1
        self.dues[caller()] += amount

    @view
    def paid_by(self, who: Address) -> u128:
        return self.dues[who]
