"""A contract that builds. A line that must draw a warning ends in its code, and no other line may."""

from typing import Literal

from proofforge import Address, Array, Contract, Map, Struct, caller, entry, release, u64


class Proposal(Struct):
    votes: u64
    done: bool


class Slips(Contract):
    owner: Address
    count: u64
    proposals: Map[u64, Proposal]
    row: Array[u64, Literal[4]]

    def __init__(self) -> None:
        owner = caller()  # warning: PF0121

    def only_owner(self) -> None:
        owner = self.owner
        assert caller() == owner, "NotOwner"

    @entry
    def dropped(self, x: u64) -> None:
        self.only_owner  # warning: PF0120
        self.count == x  # warning: PF0120
        x > 0, "Zero"  # warning: PF0120
        self.count - x

    @entry
    def lost(self, key: u64) -> u64:
        proposal = self.proposals[key].copy()
        assert not proposal.done, "Done"
        proposal.done = True  # warning: PF0122
        proposal.votes += 1
        row = self.row.copy()
        row[key] = row[0] + 1  # warning: PF0122
        release(row)
        return proposal.votes

    @entry
    def kept(self, key: u64) -> u64:
        proposal = self.proposals[key].copy()
        proposal.done = True
        self.proposals[key] = proposal.copy()
        row, total = self.row.copy(), 0
        draft = self.row.copy()
        for i in range(3):
            total += draft[i] + row[i]
            draft[i + 1] = total
        return total
