"""A token whose contract takes another's too, and so must turn re-entry away."""

from typing import Literal

from proofforge import Asset, Contract, Issued, Paid, caller, entry, u128


class Holding(Contract):
    usd: Asset
    coin = Issued(name="Test token", symbol="TEST", decimals=18)

    def __init__(self, supply: u128, usd: Asset) -> None:
        self.usd = usd
        self.coin.mint(caller(), supply)

    @entry
    def buy(self, amount: Paid[Literal["usd"]]) -> None:
        self.coin.mint(caller(), amount)
