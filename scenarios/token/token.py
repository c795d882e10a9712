"""A fungible token with allowances, under ERC-20's method names."""

from typing import Final

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Map,
    caller,
    cost,
    effects,
    emit,
    ensures,
    entry,
    invariant,
    requires,
    succeeds,
    total,
    u256,
    view,
)

UNLIMITED: Final = 2**256 - 1


class Transfer(Event):
    src: Indexed[Address]
    dst: Indexed[Address]
    amount: u256


class Approval(Event):
    holder: Indexed[Address]
    spender: Indexed[Address]
    amount: u256


@invariant(lambda self: total(self.balances) == self.supply)
class Token(Contract):
    owner: Address
    supply: u256
    balances: Map[Address, u256]
    allowances: Map[Address, Map[Address, u256]]

    def __init__(self, supply: u256) -> None:
        self.owner = caller()
        self.supply = supply
        self.balances[caller()] = supply

    def debit(self, holder: Address, amount: u256) -> None:
        assert self.balances[holder] >= amount, "Insufficient"
        self.balances[holder] -= amount

    def move(self, src: Address, dst: Address, amount: u256) -> None:
        assert dst != Address(), "BadReceiver"
        self.debit(src, amount)
        self.balances[dst] += amount
        emit(Transfer(src, dst, amount))

    @entry
    @requires(lambda to: to != caller())
    @ensures(lambda self, old, to, amount: self.balances[to] == old.balances[to] + amount)
    @ensures(lambda self, old, amount: self.balances[caller()] + amount == old.balances[caller()])
    @succeeds(lambda self, to, amount: to != Address() and amount <= self.balances[caller()])
    @effects("storage.map", "caller.sender", "events.emit")
    @cost(evm=80_000, solana=100_000, near=25 * 10**11)
    def transfer(self, to: Address, amount: u256) -> bool:
        self.move(caller(), to, amount)
        return True

    @entry
    def approve(self, spender: Address, amount: u256) -> bool:
        assert spender != Address(), "BadSpender"
        self.allowances[caller()][spender] = amount
        emit(Approval(caller(), spender, amount))
        return True

    @entry(name="transferFrom")
    @ensures(lambda old, src, amount: old.allowances[src][caller()] >= amount)
    @ensures(lambda self, old: self.supply == old.supply)
    def transfer_from(self, src: Address, to: Address, amount: u256) -> bool:
        allowed = self.allowances[src][caller()]
        if allowed != UNLIMITED:
            assert allowed >= amount, "NotAllowed"
            self.allowances[src][caller()] = allowed - amount
        self.move(src, to, amount)
        return True

    @entry
    @ensures(lambda old: caller() == old.owner)
    def mint(self, to: Address, amount: u256) -> None:
        assert caller() == self.owner, "NotOwner"
        assert to != Address(), "BadReceiver"
        self.supply += amount
        self.balances[to] += amount
        emit(Transfer(Address(), to, amount))

    @entry
    @ensures(lambda self, old, amount: self.supply + amount == old.supply)
    @succeeds(lambda self, amount: amount <= self.balances[caller()])
    def burn(self, amount: u256) -> None:
        self.debit(caller(), amount)
        self.supply -= amount
        emit(Transfer(caller(), Address(), amount))

    @view(name="balanceOf")
    def balance_of(self, who: Address) -> u256:
        return self.balances[who]

    @view
    def allowance(self, holder: Address, spender: Address) -> u256:
        return self.allowances[holder][spender]

    @view(name="totalSupply")
    def total_supply(self) -> u256:
        return self.supply
