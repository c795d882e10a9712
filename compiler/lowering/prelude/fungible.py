"""The balances of an issued token, on the chains where the contract is its own token.

Each standard's file derives from this, and adds the entrypoints and events that wallets know. Amounts are
the standard's `Word`. No sum can overflow, since `holdings.py` keeps the supply within a u128.
"""

from proofforge import Address, Map, caller, self_address, u128

from . import unchecked
from .width import Word


class Fungible:
    supply: u128
    """The asset's own counter, which `holdings.py` keeps."""
    balances: Map[Address, Word]

    def announce(self, src: Address, dst: Address, amount: Word) -> None:
        """A standard emits its event here. A mint has no `src`, and a burn no `dst`."""

    def move(self, src: Address, dst: Address, amount: Word) -> None:
        balance = self.balances[src]
        assert balance >= amount, "InsufficientBalance"
        self.balances[src] = unchecked.sub(balance, amount)
        self.balances[dst] = unchecked.add(self.balances[dst], amount)
        self.announce(src, dst, amount)

    # What the contract's own code does to its token.

    def collect(self, amount: u128) -> None:
        if amount != 0:
            assert self.balances[caller()] >= amount, "InsufficientFunds"
            self.move(caller(), self_address(), amount)

    def send(self, to: Address, amount: u128) -> None:
        self.move(self_address(), to, amount)

    def mint(self, to: Address, amount: u128) -> None:
        self.balances[to] = unchecked.add(self.balances[to], amount)
        self.announce(Address(), to, amount)

    def burn(self, amount: u128) -> None:
        self.balances[self_address()] -= amount
        self.announce(self_address(), Address(), amount)
