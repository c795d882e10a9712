"""A token and nothing else."""

from proofforge import Contract, Issued, caller, u128


class Plain(Contract):
    coin = Issued(name="Test token", symbol="TEST", decimals=18)

    def __init__(self, supply: u128) -> None:
        self.coin.mint(caller(), supply)
