"""Three owners who change their own rules, or grant credit, once enough of them agree."""

from enum import Enum
from typing import Literal

from proofforge import (
    Address,
    Array,
    Contract,
    Event,
    Indexed,
    Map,
    Struct,
    caller,
    emit,
    entry,
    u8,
    u64,
    view,
)

Owners = Array[Address, Literal[3]]


class Action(Enum):
    CREDIT = 0
    SET_THRESHOLD = 1


class Proposal(Struct):
    action: Action
    target: Address
    amount: u64
    approvals: Array[bool, Literal[3]]
    executed: bool


class Executed(Event):
    proposal_id: Indexed[u64]
    action: Action


class Multisig(Contract):
    owners: Owners
    threshold: u8
    proposed: u64
    proposals: Map[u64, Proposal]
    credit: Map[Address, u64]

    def __init__(self, owners: Owners, threshold: u8) -> None:
        assert owners[0] != owners[1] and owners[0] != owners[2] and owners[1] != owners[2], "SameOwner"
        self.owners = owners.copy()
        self.set_threshold(threshold)

    def set_threshold(self, threshold: u8) -> None:
        assert 1 <= threshold <= 3, "BadThreshold"
        self.threshold = threshold

    def seat_of_caller(self) -> u64:
        seat = 0
        for owner in self.owners:
            if owner == caller():
                break
            seat += 1
        assert seat < len(self.owners), "NotOwner"
        return seat

    def require_open(self, proposal_id: u64) -> None:
        assert proposal_id in self.proposals, "NoSuchProposal"
        assert not self.proposals[proposal_id].executed, "AlreadyExecuted"

    @entry
    def propose(self, action: Action, target: Address, amount: u64) -> u64:
        approvals = Array[bool, Literal[3]]()
        approvals[self.seat_of_caller()] = True
        proposal_id = self.proposed
        self.proposals[proposal_id] = Proposal(action, target, amount, approvals.copy(), False)
        self.proposed += 1
        return proposal_id

    @entry
    def vote(self, proposal_id: u64, approve: bool) -> None:
        seat = self.seat_of_caller()
        self.require_open(proposal_id)
        self.proposals[proposal_id].approvals[seat] = approve

    @entry
    def execute(self, proposal_id: u64) -> None:
        self.require_open(proposal_id)
        proposal = self.proposals[proposal_id].copy()
        votes: u8 = 0
        for approved in proposal.approvals:
            if approved:
                votes += 1
        assert votes >= self.threshold, "TooFewVotes"
        self.proposals[proposal_id].executed = True
        if proposal.action == Action.CREDIT:
            self.credit[proposal.target] += proposal.amount
        else:
            self.set_threshold(u8(proposal.amount))
        emit(Executed(proposal_id, proposal.action))

    @view
    def proposal(self, proposal_id: u64) -> Proposal:
        return self.proposals[proposal_id].copy()

    @view
    def credit_of(self, who: Address) -> u64:
        return self.credit[who]
