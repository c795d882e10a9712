"""The books of a constant-product pool: shares for liquidity, and swaps for a 0.3% fee."""

from typing import Final

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Map,
    Struct,
    caller,
    emit,
    ensures,
    entry,
    invariant,
    mul_div,
    total,
    u256,
    view,
)

FEE_KEEPS: Final = 997
FEE_SCALE: Final = 1000


class Amounts(Struct):
    a: u256
    b: u256


class Swapped(Event):
    trader: Indexed[Address]
    sells_a: bool
    amount_in: u256
    amount_out: u256


def square_root(x: u256) -> u256:
    """Round down, finding one bit of the root in each round."""
    root: u256 = 0
    bit: u256 = 1 << 127
    for _ in range(128):
        trial = root | bit
        if trial * trial <= x:
            root = trial
        bit >>= 1
    return root


def output_for(amount_in: u256, reserve_in: u256, reserve_out: u256) -> u256:
    after_fee = amount_in * FEE_KEEPS
    return mul_div(after_fee, reserve_out, reserve_in * FEE_SCALE + after_fee)


@invariant(lambda self: total(self.shares) == self.total_shares)
class Pool(Contract):
    reserve_a: u256
    reserve_b: u256
    total_shares: u256
    shares: Map[Address, u256]

    @entry
    def add_liquidity(self, amount_a: u256, amount_b: u256) -> u256:
        if self.total_shares == 0:
            minted = square_root(amount_a * amount_b)
        else:
            minted = min(
                mul_div(amount_a, self.total_shares, self.reserve_a),
                mul_div(amount_b, self.total_shares, self.reserve_b),
            )
        assert minted > 0, "ZeroShares"
        self.reserve_a += amount_a
        self.reserve_b += amount_b
        self.total_shares += minted
        self.shares[caller()] += minted
        return minted

    @entry
    def remove_liquidity(self, burned: u256) -> Amounts:
        assert burned <= self.shares[caller()], "Insufficient"
        paid = Amounts(
            mul_div(burned, self.reserve_a, self.total_shares),
            mul_div(burned, self.reserve_b, self.total_shares),
        )
        self.shares[caller()] -= burned
        self.total_shares -= burned
        self.reserve_a -= paid.a
        self.reserve_b -= paid.b
        return paid

    @entry
    @ensures(lambda self, old: self.reserve_a * self.reserve_b >= old.reserve_a * old.reserve_b)
    @ensures(lambda result, min_out: result >= min_out)
    def swap(self, sells_a: bool, amount_in: u256, min_out: u256) -> u256:
        assert self.total_shares > 0, "NoLiquidity"
        if sells_a:
            amount_out = output_for(amount_in, self.reserve_a, self.reserve_b)
            self.reserve_a += amount_in
            self.reserve_b -= amount_out
        else:
            amount_out = output_for(amount_in, self.reserve_b, self.reserve_a)
            self.reserve_b += amount_in
            self.reserve_a -= amount_out
        assert amount_out >= min_out, "Slippage"
        emit(Swapped(caller(), sells_a, amount_in, amount_out))
        return amount_out

    @view
    def reserves(self) -> Amounts:
        return Amounts(self.reserve_a, self.reserve_b)
