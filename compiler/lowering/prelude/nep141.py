"""NEP-141's ledger and NEP-148's metadata. Its failures say what NEAR's own library says.

An account is registered while it has an entry in `balances`. NEAR's bridge adds the rest: the `memo` and
the `msg`, the promises of `ft_transfer_call`, and NEP-145.
"""

from typing import Literal

from proofforge import Address, Contract, Event, String, Struct, caller, emit, entry, u8, u128, view

from . import unchecked
from .fungible import Fungible
from .issuance import DECIMALS, NAME, SYMBOL


class ft_mint(Event):
    owner_id: Address
    amount: u128


class ft_burn(Event):
    owner_id: Address
    amount: u128


class ft_transfer(Event):
    old_owner_id: Address
    new_owner_id: Address
    amount: u128


class Nep148Metadata(Struct):
    spec: String[Literal[8]]
    name: String[Literal[32]]
    symbol: String[Literal[10]]
    icon: bool | None
    reference: bool | None
    reference_hash: bool | None
    decimals: u8


class Nep141(Fungible, Contract):
    def announce(self, src: Address, dst: Address, amount: u128) -> None:
        if src == Address():
            emit(ft_mint(dst, amount))
        elif dst == Address():
            emit(ft_burn(src, amount))
        else:
            emit(ft_transfer(src, dst, amount))

    def pay(self, to: Address, amount: u128) -> None:
        assert to != caller(), "Sender and receiver should be different"
        assert amount != 0, "The amount should be a positive number"
        # Checks before `move` would have each entry read twice, and a read is a tenth of the call's gas.
        balance = self.balances[caller()]
        assert balance >= amount, "The account doesn't have enough balance"
        self.balances[caller()] = unchecked.sub(balance, amount)
        assert to in self.balances, "The receiver is not registered"
        self.balances[to] = unchecked.add(self.balances[to], amount)
        self.announce(caller(), to, amount)

    @entry(name="ft_transfer")
    def transfer(self, receiver_id: Address, amount: u128) -> None:
        self.pay(receiver_id, amount)

    @entry
    def ft_transfer_call(self, receiver_id: Address, amount: u128) -> None:
        self.pay(receiver_id, amount)

    @entry
    def ft_resolve_transfer(
        self, sender_id: Address, receiver_id: Address, amount: u128, unused: u128
    ) -> u128:
        """The bridge reads `unused` from the receiver's answer. A sender who has left gets nothing back."""
        refund = min(amount, unused, self.balances[receiver_id])
        if refund == 0 or sender_id not in self.balances:
            return amount
        self.move(receiver_id, sender_id, refund)
        return amount - refund

    @view
    def ft_balance_of(self, account_id: Address) -> u128:
        return self.balances[account_id]

    @view
    def ft_total_supply(self) -> u128:
        return self.supply

    @view
    def ft_metadata(self) -> Nep148Metadata:
        return Nep148Metadata("ft-1.0.0", NAME, SYMBOL, None, None, None, DECIMALS)
