"""A stream of rewards, shared among stakers by an accumulator so that no call loops over them."""

from typing import Final

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Map,
    Struct,
    block_time,
    caller,
    emit,
    entry,
    invariant,
    total,
    u64,
    u128,
    u256,
    view,
)

PRECISION: Final = 10**18


class Position(Struct):
    staked: u128
    owed: u128
    settled_at: u256


class RewardPaid(Event):
    staker: Indexed[Address]
    amount: u128


@invariant(lambda self: total(self.positions, lambda position: position.staked) == self.total_staked)
class Staking(Contract):
    rate: u128
    ends_at: u64
    updated_at: u64
    total_staked: u128
    reward_per_unit: u256
    positions: Map[Address, Position]

    def __init__(self, rate: u128, seconds: u64) -> None:
        self.rate = rate
        self.updated_at = block_time()
        self.ends_at = block_time() + seconds

    def accrued(self) -> tuple[u256, u64]:
        """Return the reward per staked unit so far, and the moment up to which it counts."""
        until = min(block_time(), self.ends_at)
        if self.total_staked == 0:
            return self.reward_per_unit, until
        streamed = u256(until - self.updated_at) * u256(self.rate)
        return self.reward_per_unit + streamed * PRECISION // u256(self.total_staked), until

    def owed_at(self, who: Address, reward_per_unit: u256) -> u128:
        position = self.positions[who].copy()
        growth = reward_per_unit - position.settled_at
        return position.owed + u128(u256(position.staked) * growth // PRECISION)

    def settle(self, who: Address) -> None:
        reward_per_unit, until = self.accrued()
        self.reward_per_unit = reward_per_unit
        self.updated_at = until
        self.positions[who].owed = self.owed_at(who, reward_per_unit)
        self.positions[who].settled_at = reward_per_unit

    @entry
    def stake(self, amount: u128) -> None:
        assert amount > 0, "ZeroAmount"
        self.settle(caller())
        self.positions[caller()].staked += amount
        self.total_staked += amount

    @entry
    def unstake(self, amount: u128) -> None:
        self.settle(caller())
        assert amount <= self.positions[caller()].staked, "Insufficient"
        self.positions[caller()].staked -= amount
        self.total_staked -= amount

    @entry
    def harvest(self) -> u128:
        self.settle(caller())
        amount = self.positions[caller()].owed
        assert amount > 0, "NothingOwed"
        self.positions[caller()].owed = 0
        emit(RewardPaid(caller(), amount))
        return amount

    @view
    def earned(self, who: Address) -> u128:
        reward_per_unit, _ = self.accrued()
        return self.owed_at(who, reward_per_unit)
