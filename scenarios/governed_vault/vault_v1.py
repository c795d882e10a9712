"""The first version of a vault whose governor sets its rules. Its cap counts each deposit alone."""

from typing import Literal

from proofforge import (
    Address,
    Asset,
    Contract,
    Event,
    Map,
    Paid,
    caller,
    emit,
    entry,
    invariant,
    total,
    u128,
    view,
)


class Withdrawn(Event):
    holder: Address
    amount: u128


@invariant(lambda self: total(self.deposits) <= self.usd.held())
class GovernedVault(Contract, upgradeable=True):
    usd: Asset
    governor: Address
    cap: u128
    deposits: Map[Address, u128]

    def __init__(self, usd: Asset, governor: Address, cap: u128) -> None:
        self.usd = usd
        self.governor = governor
        self.cap = cap

    def only_governor(self) -> None:
        assert caller() == self.governor, "NotGovernor"

    def debit(self, amount: u128) -> None:
        assert amount <= self.deposits[caller()], "NotYours"
        self.deposits[caller()] -= amount
        emit(Withdrawn(caller(), amount))

    @entry
    def set_cap(self, cap: u128) -> None:
        self.only_governor()
        self.cap = cap

    @entry
    def deposit(self, amount: Paid[Literal["usd"]]) -> None:
        assert amount <= self.cap, "OverCap"
        self.deposits[caller()] += amount

    @entry
    def withdraw(self, amount: u128) -> None:
        self.debit(amount)
        self.usd.send(caller(), amount)

    @view
    def deposit_of(self, who: Address) -> u128:
        return self.deposits[who]
