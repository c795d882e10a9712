"""What the solver knows of tokens without being told, and what it must not take for granted."""

from typing import Literal

from proofforge import (
    Address,
    Asset,
    Contract,
    Issued,
    Map,
    Paid,
    caller,
    ensures,
    entry,
    invariant,
    succeeds,
    total,
    u128,
)


@invariant(lambda self: total(self.credit) == self.usd.held())  # proved
@invariant(lambda self: self.ticket.held() <= self.ticket.supply() <= 1_000)  # proved
@invariant(lambda self: self.ticket.supply() < 1_000)  # refuted
@invariant(lambda self: self.ticket.supply() <= self.usd.held())  # refuted
class Desk(Contract):
    usd: Asset
    ticket = Issued(name="Ticket", symbol="T", decimals=0, max_supply=1_000)
    credit: Map[Address, u128]

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    @ensures(lambda self, old, amount: self.usd.held() == old.usd.held() + amount)  # proved
    @succeeds(lambda self, amount: self.usd.held() + amount < 2**128)  # proved
    def deposit(self, amount: Paid[Literal["usd"]]) -> None:
        self.credit[caller()] += amount

    @entry
    @ensures(lambda self: self.credit[caller()] == 0)  # unknown
    @succeeds(lambda: True)  # unknown
    def leave(self) -> None:
        """The token may call `deposit` before this returns. It may also refuse to move."""
        self.usd.send(caller(), self.credit[caller()])
        self.credit[caller()] = 0

    @entry
    def draw(self, count: u128) -> None:
        self.ticket.mint(caller(), count)

    @entry
    @ensures(lambda old, count: count <= old.ticket.supply() - old.ticket.held())  # proved
    @ensures(lambda count: count != 77)  # refuted
    def hand_in(self, count: Paid[Literal["ticket"]]) -> None:
        pass
