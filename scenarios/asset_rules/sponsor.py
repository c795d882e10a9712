"""Issues a token, and calls a peer that holds some of it."""

from typing import Literal

from proofforge import Address, Contract, Interface, Issued, List, caller, entry, u128


class Payer(Interface):
    @entry
    def pay(self, payees: List[Address, Literal[3]], each: u128) -> u128:
        raise NotImplementedError


class Sponsor(Contract):
    own = Issued(name="Points", symbol="PTS", decimals=0)

    def __init__(self, start: u128) -> None:
        self.own.mint(caller(), start)

    @entry
    def top_up(self, payer: Address, to: Address, amount: u128) -> None:
        self.own.mint(to, 1)
        Payer(payer).pay([to], amount)
        self.own.mint(to, 2)
