"""ERC-20, with the failure names of ERC-6093's errors."""

from typing import Final, Literal

from proofforge import Address, Contract, Event, Indexed, Map, String, caller, emit, entry, u8, u256, view

from . import unchecked
from .fungible import Fungible
from .issuance import DECIMALS, NAME, SYMBOL

UNLIMITED: Final = 2**256 - 1


class Transfer(Event):
    src: Indexed[Address]
    dst: Indexed[Address]
    value: u256


class Approval(Event):
    owner: Indexed[Address]
    spender: Indexed[Address]
    value: u256


class Erc20(Fungible, Contract):
    allowances: Map[tuple[Address, Address], u256]

    def announce(self, src: Address, dst: Address, amount: u256) -> None:
        emit(Transfer(src, dst, amount))

    @entry
    def transfer(self, to: Address, value: u256) -> bool:
        assert to != Address(), "ERC20InvalidReceiver"
        self.move(caller(), to, value)
        return True

    @entry
    def approve(self, spender: Address, value: u256) -> bool:
        assert spender != Address(), "ERC20InvalidSpender"
        self.allowances[caller(), spender] = value
        emit(Approval(caller(), spender, value))
        return True

    @entry(name="transferFrom")
    def transfer_from(self, src: Address, to: Address, value: u256) -> bool:
        allowed = self.allowances[src, caller()]
        if allowed != UNLIMITED:
            assert allowed >= value, "InsufficientAllowance"
            self.allowances[src, caller()] = unchecked.sub(allowed, value)
        assert src != Address(), "ERC20InvalidSender"
        assert to != Address(), "ERC20InvalidReceiver"
        self.move(src, to, value)
        return True

    @view(name="balanceOf")
    def balance_of(self, owner: Address) -> u256:
        return self.balances[owner]

    @view
    def allowance(self, owner: Address, spender: Address) -> u256:
        return self.allowances[owner, spender]

    @view(name="totalSupply")
    def total_supply(self) -> u256:
        return self.supply

    @view
    def name(self) -> String[Literal[32]]:
        return NAME

    @view
    def symbol(self) -> String[Literal[10]]:
        return SYMBOL

    @view
    def decimals(self) -> u8:
        return DECIMALS
