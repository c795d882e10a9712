"""CW20 with its allowances. There is no `burn`: only the contract's own code changes the supply.

CosmWasm's bridge spells the events as attributes, reads and writes `Cw20Expiration` and `Cw20Binary` in the
standard's way, and tells the receiver of a `send`.
"""

from enum import Enum
from typing import Final, Literal

from proofforge import (
    Address,
    Contract,
    Event,
    Map,
    String,
    Struct,
    block_height,
    block_time,
    caller,
    emit,
    entry,
    self_address,
    u8,
    u32,
    u64,
    u128,
    view,
)

from . import unchecked
from .fungible import Fungible
from .issuance import DECIMALS, NAME, SYMBOL

NANOSECONDS: Final = 10**9


class Cw20Mint(Event):
    to: Address
    amount: u128


class Cw20Burn(Event):
    src: Address
    amount: u128


class Cw20Transfer(Event):
    src: Address
    to: Address
    amount: u128


class Cw20Send(Event):
    src: Address
    to: Address
    amount: u128


class Cw20TransferFrom(Event):
    src: Address
    to: Address
    by: Address
    amount: u128


class Cw20SendFrom(Event):
    src: Address
    to: Address
    by: Address
    amount: u128


class Cw20IncreaseAllowance(Event):
    owner: Address
    spender: Address
    amount: u128


class Cw20DecreaseAllowance(Event):
    owner: Address
    spender: Address
    amount: u128


class Cw20Clock(Enum):
    NEVER = 0
    HEIGHT = 1
    TIME = 2


class Cw20Expiration(Struct):
    clock: Cw20Clock
    at: u64

    def has_passed(self) -> bool:
        if self.clock == Cw20Clock.TIME:
            # A contract's clock has whole seconds. To end within one early is safer than late.
            return block_time() >= self.at // NANOSECONDS
        return self.clock == Cw20Clock.HEIGHT and block_height() >= self.at


class Cw20Binary(Struct):
    """Where the bytes lie in memory."""

    start: u32
    size: u32


class Cw20Allowance(Struct):
    allowance: u128
    expires: Cw20Expiration


class Cw20Balance(Struct):
    balance: u128


class Cw20TokenInfo(Struct):
    name: String[Literal[32]]
    symbol: String[Literal[10]]
    decimals: u8
    total_supply: u128


class Cw20(Fungible, Contract):
    allowances: Map[tuple[Address, Address], Cw20Allowance]

    # An event names the message that caused it, so no one `announce` serves every move.

    def collect(self, amount: u128) -> None:
        if amount != 0:
            super().collect(amount)
            emit(Cw20Transfer(caller(), self_address(), amount))

    def send(self, to: Address, amount: u128) -> None:
        super().send(to, amount)
        emit(Cw20Transfer(self_address(), to, amount))

    def mint(self, to: Address, amount: u128) -> None:
        super().mint(to, amount)
        emit(Cw20Mint(to, amount))

    def burn(self, amount: u128) -> None:
        super().burn(amount)
        emit(Cw20Burn(self_address(), amount))

    def pay(self, src: Address, to: Address, amount: u128) -> None:
        assert to != Address(), "BadInput"
        self.move(src, to, amount)

    def spend(self, owner: Address, amount: u128) -> None:
        assert (owner, caller()) in self.allowances, "NoAllowance"
        allowed = self.allowances[owner, caller()].copy()
        assert not allowed.expires.has_passed(), "AllowanceExpired"
        assert allowed.allowance >= amount, "InsufficientAllowance"
        self.allowances[owner, caller()].allowance = unchecked.sub(allowed.allowance, amount)

    def check_spender(self, spender: Address) -> None:
        assert spender != Address(), "BadInput"
        assert spender != caller(), "CannotSetOwnAccount"

    def allow(self, spender: Address, amount: u128, expires: Cw20Expiration | None) -> None:
        self.allowances[caller(), spender].allowance = amount
        if expires is not None:
            assert not expires.has_passed(), "InvalidExpiration"
            self.allowances[caller(), spender].expires = expires.copy()

    @entry
    def transfer(self, recipient: Address, amount: u128) -> None:
        self.pay(caller(), recipient, amount)
        emit(Cw20Transfer(caller(), recipient, amount))

    @entry
    def transfer_from(self, owner: Address, recipient: Address, amount: u128) -> None:
        self.spend(owner, amount)
        self.pay(owner, recipient, amount)
        emit(Cw20TransferFrom(owner, recipient, caller(), amount))

    @entry(name="send")
    def send_and_call(self, contract: Address, amount: u128, msg: Cw20Binary) -> None:
        """What is sent to this contract stays with the caller, for the entry in `msg` to collect."""
        if contract != self_address():
            self.pay(caller(), contract, amount)
            emit(Cw20Send(caller(), contract, amount))

    @entry
    def send_from(self, owner: Address, contract: Address, amount: u128, msg: Cw20Binary) -> None:
        to = caller() if contract == self_address() else contract
        self.spend(owner, amount)
        self.pay(owner, to, amount)
        emit(Cw20SendFrom(owner, to, caller(), amount))

    @entry
    def increase_allowance(self, spender: Address, amount: u128, expires: Cw20Expiration | None) -> None:
        self.check_spender(spender)
        self.allow(spender, self.allowances[caller(), spender].allowance + amount, expires)
        emit(Cw20IncreaseAllowance(caller(), spender, amount))

    @entry
    def decrease_allowance(self, spender: Address, amount: u128, expires: Cw20Expiration | None) -> None:
        self.check_spender(spender)
        assert (caller(), spender) in self.allowances, "NoAllowance"
        allowed = self.allowances[caller(), spender].allowance
        if amount < allowed:
            self.allow(spender, unchecked.sub(allowed, amount), expires)
        else:
            del self.allowances[caller(), spender]
        emit(Cw20DecreaseAllowance(caller(), spender, amount))

    @view
    def balance(self, address: Address) -> Cw20Balance:
        return Cw20Balance(self.balances[address])

    @view
    def allowance(self, owner: Address, spender: Address) -> Cw20Allowance:
        return self.allowances[owner, spender].copy()

    @view
    def token_info(self) -> Cw20TokenInfo:
        return Cw20TokenInfo(NAME, SYMBOL, DECIMALS, self.supply)
