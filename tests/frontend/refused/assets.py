"""Assets that are not declared, bound or used as such."""

from typing import Literal

from proofforge import *


class Shop(Interface):
    def buy(self, price: Paid[Literal["usd"]]) -> None:  # error: PF0115
        raise NotImplementedError


class Record(Struct):
    token: Asset  # error: PF0201


class Base:
    @migrate
    def long_ago(self) -> None: ...  # error: PF0107


@invariant(lambda self: self.usd != Address())  # error: PF0114
@invariant(lambda self: self.usd.supply() > 0)  # error: PF0208
class Holder(Base, Contract):
    usd: Asset
    eur: Asset
    gbp: Asset
    owner: Address
    several: Map[u8, Asset]  # error: PF0201
    nameless = Issued(name="", symbol="A", decimals=6)  # error: PF0115
    too_fine = Issued(name="A", symbol="A", decimals=19)  # error: PF0115
    unsaid = Issued(name="A", symbol="A")  # error: PF0207
    share = Issued(name="Share", symbol="SHR", decimals=6)
    second = Issued(name="Other", symbol="OTH", decimals=6)  # error: PF0115

    def __init__(self, usd: Asset, eur: Asset, someone: Address, late: bool) -> None:
        self.usd = usd
        self.gbp = usd  # error: PF0115
        self.owner = usd  # error: PF0115
        self.eur = someone  # error: PF0115
        if late:
            self.eur = eur  # error: PF0115

    @entry
    def rebind(self, other: Address) -> None:
        self.usd = other  # error: PF0115
        self.share = other  # error: PF0115

    @entry
    def choose(self, token: Asset) -> None: ...  # error: PF0201

    @entry
    def leak(self) -> Address:
        return self.usd  # error: PF0115

    @entry
    def forge(self) -> None:
        self.usd.mint(caller(), 1)  # error: PF0208
        self.usd.balance_of(caller())  # error: PF0208
        self.share.burn(caller(), 1)  # error: PF0207

    @entry
    def unknown(self, amount: Paid[Literal["usdc"]]) -> None: ...  # error: PF0115

    @entry
    def twice(self, a: Paid[Literal["usd"]], b: Paid[Literal["usd"]]) -> None: ...  # error: PF0115

    @entry
    def bare(self, amount: Paid) -> None: ...  # error: PF0201

    @view
    def quote(self, amount: Paid[Literal["usd"]]) -> None: ...  # error: PF0201

    def helper(self, amount: Paid[Literal["usd"]]) -> None: ...  # error: PF0201

    @migrate
    def first(self) -> None: ...

    @migrate
    def again(self) -> None: ...  # error: PF0105

    @migrate
    def answers(self) -> u8:  # error: PF0109
        return 1
