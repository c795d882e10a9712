"""A grant that vests linearly after a cliff, and that its grantor can cut short."""

from proofforge import (
    Address,
    Contract,
    Event,
    block_time,
    caller,
    emit,
    ensures,
    entry,
    invariant,
    mul_div,
    u64,
    u128,
    view,
)


class Claimed(Event):
    amount: u128


class Revoked(Event):
    returned: u128


@invariant(lambda self: self.claimed <= self.granted)
@invariant(lambda self: self.duration > 0)
class Vesting(Contract):
    grantor: Address
    beneficiary: Address
    start: u64
    cliff: u64
    duration: u64
    revoked: bool
    granted: u128
    claimed: u128

    def __init__(self, beneficiary: Address, granted: u128, start: u64, cliff: u64, duration: u64) -> None:
        assert duration > 0 and cliff <= duration, "BadSchedule"
        self.grantor = caller()
        self.beneficiary = beneficiary
        self.granted = granted
        self.start = start
        self.cliff = cliff
        self.duration = duration

    def vested_by(self, moment: u64) -> u128:
        if self.revoked:
            return self.granted
        if moment < self.start + self.cliff:
            return 0
        elapsed = moment - self.start
        if elapsed >= self.duration:
            return self.granted
        return mul_div(self.granted, u128(elapsed), u128(self.duration))

    @entry
    @ensures(lambda old: caller() == old.beneficiary)
    @ensures(lambda self, old, result: self.claimed == old.claimed + result)
    def claim(self) -> u128:
        assert caller() == self.beneficiary, "NotBeneficiary"
        amount = self.vested_by(block_time()) - self.claimed
        assert amount > 0, "NothingToClaim"
        self.claimed += amount
        emit(Claimed(amount))
        return amount

    @entry
    @ensures(lambda self, old: self.granted <= old.granted)
    def revoke(self) -> None:
        assert caller() == self.grantor, "NotGrantor"
        assert not self.revoked, "AlreadyRevoked"
        kept = max(self.vested_by(block_time()), self.claimed)
        emit(Revoked(self.granted - kept))
        self.granted = kept
        self.revoked = True

    @view
    @ensures(lambda self, result: result <= self.granted)
    def vested_at(self, moment: u64) -> u128:
        return self.vested_by(moment)
