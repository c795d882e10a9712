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
    held_value,
    invariant,
    send,
    succeeds,
    total,
    u64,
    u128,
    view,
)


class Pledged(Event):
    backer: Indexed[Address]
    amount: u128


@invariant(lambda self: self.collected or total(self.pledges) == held_value())
@invariant(lambda self: not self.collected or (block_time() >= self.deadline and self.raised >= self.goal))
@invariant(
    lambda self: (
        total(self.pledges) == self.raised or (block_time() >= self.deadline and self.raised < self.goal)
    )
)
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
    @succeeds(lambda self: block_time() < self.deadline)
    def pledge(self) -> u128:
        assert block_time() < self.deadline, "Closed"
        self.pledges[caller()] += attached_value()
        self.raised += attached_value()
        emit(Pledged(caller(), attached_value()))
        return self.raised

    @entry
    @succeeds(
        lambda self: (
            caller() == self.founder
            and block_time() >= self.deadline
            and self.raised >= self.goal
            and not self.collected
        )
    )
    def collect(self) -> None:
        assert caller() == self.founder, "NotFounder"
        assert self.succeeded(), "GoalMissed"
        assert not self.collected, "AlreadyCollected"
        self.collected = True
        send(self.founder, self.raised)

    @entry
    @succeeds(
        lambda self: block_time() >= self.deadline and self.raised < self.goal and self.pledges[caller()] > 0
    )
    def refund(self) -> None:
        assert not self.succeeded(), "GoalMet"
        assert self.pledges[caller()] > 0, "NoPledge"
        send(caller(), self.pledges[caller()])
        del self.pledges[caller()]

    @view
    def pledged_by(self, backer: Address) -> u128:
        return self.pledges[backer]
