"""A time-locked ledger: anyone deposits for a fee, and the owner withdraws once the lock has run out."""

from typing import Final

from proofforge import Address, Contract, Event, Indexed, block_time, caller, emit, entry, u16, u64, view

BASIS_POINTS: Final = 10_000
MAX_FEE_BPS: Final = 1_000


class Deposited(Event):
    sender: Indexed[Address]
    amount: u64
    fee: u64


class Withdrawn(Event):
    amount: u64
    remaining: u64


class Vault(Contract):
    owner: Address
    fee_bps: u16
    unlock_at: u64
    held: u64
    fees: u64

    def __init__(self, fee_bps: u16, lock_seconds: u64) -> None:
        assert fee_bps <= MAX_FEE_BPS, "FeeTooHigh"
        self.owner = caller()
        self.fee_bps = fee_bps
        self.unlock_at = block_time() + lock_seconds

    def only_owner(self) -> None:
        assert caller() == self.owner, "NotOwner"

    @entry
    def deposit(self, amount: u64) -> u64:
        assert amount > 0, "ZeroAmount"
        fee = amount * u64(self.fee_bps) // BASIS_POINTS
        self.held += amount - fee
        self.fees += fee
        emit(Deposited(caller(), amount, fee))
        return self.held

    @entry
    def withdraw(self, amount: u64) -> None:
        self.only_owner()
        assert block_time() >= self.unlock_at, "Locked"
        assert amount <= self.held, "Insufficient"
        self.held -= amount
        emit(Withdrawn(amount, self.held))

    @entry
    def set_fee(self, fee_bps: u16) -> None:
        self.only_owner()
        assert fee_bps <= MAX_FEE_BPS, "FeeTooHigh"
        self.fee_bps = fee_bps

    @view
    def get_held(self) -> u64:
        return self.held

    @view
    def get_fees(self) -> u64:
        return self.fees
