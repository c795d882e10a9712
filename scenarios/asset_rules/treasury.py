"""Every operation on an asset, with nothing in its way."""

from typing import Literal

from proofforge import Address, Asset, Contract, Issued, List, Paid, Struct, caller, entry, u128, view


class Counts(Struct):
    usd: u128
    own: u128
    supply: u128


class Treasury(Contract):
    usd: Asset
    own = Issued(name='Café "token"', symbol="OWN", decimals=0, max_supply=1000)

    def __init__(self, start: u128, usd: Asset) -> None:
        self.usd = usd
        self.own.mint(caller(), start)

    @entry
    def take(self, amount: Paid[Literal["usd"]]) -> u128:
        return amount

    @entry
    def take_both(self, own: Paid[Literal["own"]], accept: bool, usd: Paid[Literal["usd"]]) -> u128:
        assert accept, "Refused"
        return own + usd

    @entry
    def pay(self, payees: List[Address, Literal[3]], each: u128) -> u128:
        for payee in payees:
            self.usd.send(payee, each)
        return self.usd.held()

    @entry
    def pay_own(self, to: Address, amount: u128) -> None:
        self.own.send(to, amount)

    @entry
    def mint(self, to: Address, amount: u128) -> None:
        self.own.mint(to, amount)

    @entry
    def burn(self, amount: u128) -> None:
        self.own.burn(amount)

    @view
    def counts(self) -> Counts:
        return Counts(self.usd.held(), self.own.held(), self.own.supply())
