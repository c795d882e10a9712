"""A token with the greatest supply that any chain can count."""

from proofforge import Contract, Issued, caller, entry, u128


class WideSupply(Contract):
    coin = Issued(name="Wide coin", symbol="WIDE", decimals=18, max_supply=2**128 - 1)

    @entry
    def mint(self, amount: u128) -> None:
        self.coin.mint(caller(), amount)
