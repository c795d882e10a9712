"""The least that issues a token."""

from proofforge import Contract, Issued, caller, entry, u128


class OpenTap(Contract):
    drop = Issued(name="Drop", symbol="DROP", decimals=9)

    @entry
    def draw(self, amount: u128) -> None:
        self.drop.mint(caller(), amount)
