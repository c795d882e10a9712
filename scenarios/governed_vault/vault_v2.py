"""The second version mends the cap, and adds a fee, limits for single holders, an event and a failure."""

from typing import Final, Literal

import vault_v1

from proofforge import Address, Event, Map, Paid, caller, emit, entry, invariant, migrate, mul_div, u16, u128

WHOLE: Final = 10_000


class FeeSet(Event):
    fee: u16


@invariant(lambda self: self.fee <= WHOLE)
class GovernedVault(vault_v1.GovernedVault):
    fee: u16
    limits: Map[Address, u128]

    @migrate
    def start_fee(self, fee: u16) -> None:
        assert fee <= WHOLE, "FeeTooHigh"
        self.fee = fee
        emit(FeeSet(fee))

    @entry
    def set_limit(self, who: Address, limit: u128) -> None:
        self.only_governor()
        self.limits[who] = limit

    @entry
    def deposit(self, amount: Paid[Literal["usd"]]) -> None:
        self.deposits[caller()] += amount
        assert self.deposits[caller()] <= max(self.cap, self.limits[caller()]), "OverCap"

    @entry
    def withdraw(self, amount: u128) -> None:
        self.debit(amount)
        fee = mul_div(amount, self.fee, WHOLE)
        self.deposits[self.governor] += fee
        self.usd.send(caller(), amount - fee)
