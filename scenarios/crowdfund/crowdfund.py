"""All or nothing: the founder collects if the goal is met in time, or else backers are refunded."""

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Map,
    attached_value,
    block_time,
    caller,
    emit,
    entry,
    send,
    u64,
    u128,
    view,
)


class Pledged(Event):
    backer: Indexed[Address]
    amount: u128


class Crowdfund(Contract):
    founder: Address
    goal: u128
    deadline: u64
    raised: u128
    collected: bool
    pledges: Map[Address, u128]

    def __init__(self, goal: u128, seconds: u64) -> None:
        self.founder = caller()
        self.goal = goal
        self.deadline = block_time() + seconds

    def succeeded(self) -> bool:
        assert block_time() >= self.deadline, "StillOpen"
        return self.raised >= self.goal

    @entry(payable=True)
    def pledge(self) -> u128:
        assert block_time() < self.deadline, "Closed"
        self.pledges[caller()] += attached_value()
        self.raised += attached_value()
        emit(Pledged(caller(), attached_value()))
        return self.raised

    @entry
    def collect(self) -> None:
        assert caller() == self.founder, "NotFounder"
        assert self.succeeded(), "GoalMissed"
        assert not self.collected, "AlreadyCollected"
        self.collected = True
        send(self.founder, self.raised)

    @entry
    def refund(self) -> None:
        assert not self.succeeded(), "GoalMet"
        assert self.pledges[caller()] > 0, "NoPledge"
        send(caller(), self.pledges[caller()])
        del self.pledges[caller()]

    @view
    def pledged_by(self, backer: Address) -> u128:
        return self.pledges[backer]
