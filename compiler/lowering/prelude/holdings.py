"""What a contract holds and has issued of one asset.

The token's own balance will not do: anyone can add to it, and on NEAR and Sui no contract can read it.
"""

from proofforge import Address, Contract, self_address

from . import unchecked
from .width import Word


class Holdings(Contract):
    held: Word
    supply: Word

    def credit(self, arrived: Word) -> None:
        self.held += arrived

    def send(self, to: Address, amount: Word) -> None:
        self.check_recipient(to)
        self.debit(amount)

    def mint(self, to: Address, amount: Word, most: Word) -> None:
        self.check_recipient(to)
        supply = self.supply + amount
        assert supply <= most, "Overflow"
        self.supply = supply

    def burn(self, amount: Word) -> None:
        self.debit(amount)
        self.supply -= amount

    def check_recipient(self, to: Address) -> None:
        assert to != Address(), "BadInput"
        assert to != self_address(), "BadInput"

    def debit(self, amount: Word) -> None:
        held = self.held
        assert held >= amount, "InsufficientFunds"
        self.held = unchecked.sub(held, amount)
