"""The token of a run's asset, on the chains where a token is a contract."""

from proofforge import Contract, Issued, caller, u128


class PlainToken(Contract):
    coin = Issued(name="Test token", symbol="TEST", decimals=6, max_supply=2**128 - 1)

    def __init__(self, supply: u128) -> None:
        self.coin.mint(caller(), supply)
