"""A constant-product pool that holds two real tokens and moves them through their own contracts."""

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Interface,
    caller,
    emit,
    entry,
    mul_div,
    self_address,
    u256,
    view,
)


class Fungible(Interface):
    @entry
    def transfer(self, to: Address, amount: u256) -> bool:
        raise NotImplementedError

    @entry(name="transferFrom")
    def transfer_from(self, src: Address, to: Address, amount: u256) -> bool:
        raise NotImplementedError

    @view(name="balanceOf")
    def balance_of(self, who: Address) -> u256:
        raise NotImplementedError


class Swapped(Event):
    trader: Indexed[Address]
    amount_in: u256
    amount_out: u256


class Exchange(Contract):
    token_a: Address
    token_b: Address

    def __init__(self, token_a: Address, token_b: Address) -> None:
        self.token_a = token_a
        self.token_b = token_b

    def pull(self, token: Address, amount: u256) -> None:
        assert Fungible(token).transfer_from(caller(), self_address(), amount), "TransferFailed"

    def output_for(self, sold: Address, bought: Address, amount_in: u256) -> u256:
        reserve_in = Fungible(sold).balance_of(self_address())
        reserve_out = Fungible(bought).balance_of(self_address())
        return mul_div(amount_in * 997, reserve_out, reserve_in * 1000 + amount_in * 997)

    @entry
    def fund(self, amount_a: u256, amount_b: u256) -> None:
        self.pull(self.token_a, amount_a)
        self.pull(self.token_b, amount_b)

    @entry
    def swap(self, sells_a: bool, amount_in: u256, min_out: u256) -> u256:
        sold = self.token_a if sells_a else self.token_b
        bought = self.token_b if sells_a else self.token_a
        amount_out = self.output_for(sold, bought, amount_in)
        self.pull(sold, amount_in)
        emit(Swapped(caller(), amount_in, amount_out))
        assert Fungible(bought).transfer(caller(), amount_out), "TransferFailed"
        # Checked last, so that a failure has both tokens' writes to undo.
        assert amount_out >= min_out, "Slippage"
        return amount_out

    @view
    def quote_a(self, amount_in: u256) -> u256:
        return self.output_for(self.token_a, self.token_b, amount_in)
