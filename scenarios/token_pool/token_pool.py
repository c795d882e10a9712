"""A constant-product pool of two real tokens, whose shares are a real token too.

Liquidity comes in one token at a time, since a call on NEAR can bring only one.
"""

import math
from typing import Final, Literal

from proofforge import (
    Address,
    Asset,
    Contract,
    Issued,
    Map,
    Paid,
    Struct,
    caller,
    entry,
    invariant,
    mul_div,
    mul_div_up,
    total,
    u128,
    view,
)

FEE_KEEPS: Final = 997
FEE_SCALE: Final = 1000


class Amounts(Struct):
    a: u128
    b: u128


def output_for(amount_in: u128, reserve_in: u128, reserve_out: u128) -> u128:
    assert reserve_in > 0, "NoLiquidity"
    after_fee = amount_in * FEE_KEEPS
    return mul_div(after_fee, reserve_out, reserve_in * FEE_SCALE + after_fee)


@invariant(lambda self: self.a.held() == self.reserve_a + total(self.offers, lambda offer: offer.a))
@invariant(lambda self: self.b.held() == self.reserve_b + total(self.offers, lambda offer: offer.b))
class TokenPool(Contract):
    a: Asset
    b: Asset
    share = Issued(name="Pool share", symbol="POOL", decimals=6)
    reserve_a: u128
    reserve_b: u128
    offers: Map[Address, Amounts]

    def __init__(self, a: Asset, b: Asset) -> None:
        self.a = a
        self.b = b

    @entry
    def offer_a(self, amount: Paid[Literal["a"]]) -> None:
        self.offers[caller()].a += amount

    @entry
    def offer_b(self, amount: Paid[Literal["b"]]) -> None:
        self.offers[caller()].b += amount

    @entry
    def add_liquidity(self) -> u128:
        """Takes as much of the caller's offer as fits the price, and hands back the rest."""
        offer, supply = self.offers[caller()].copy(), self.share.supply()
        del self.offers[caller()]
        if supply == 0:
            shares = math.isqrt(offer.a * offer.b)
            taken = offer.copy() if shares > 0 else Amounts(0, 0)
        else:
            shares = min(mul_div(offer.a, supply, self.reserve_a), mul_div(offer.b, supply, self.reserve_b))
            taken = Amounts(
                mul_div_up(shares, self.reserve_a, supply), mul_div_up(shares, self.reserve_b, supply)
            )
        self.reserve_a += taken.a
        self.reserve_b += taken.b
        self.share.mint(caller(), shares)
        self.a.send(caller(), offer.a - taken.a)
        self.b.send(caller(), offer.b - taken.b)
        return shares

    @entry
    def remove_liquidity(self, shares: Paid[Literal["share"]]) -> Amounts:
        supply = self.share.supply()
        paid = Amounts(mul_div(shares, self.reserve_a, supply), mul_div(shares, self.reserve_b, supply))
        self.reserve_a -= paid.a
        self.reserve_b -= paid.b
        self.share.burn(shares)
        self.a.send(caller(), paid.a)
        self.b.send(caller(), paid.b)
        return paid

    @entry
    def sell_a(self, amount: Paid[Literal["a"]], least: u128) -> u128:
        bought = output_for(amount, self.reserve_a, self.reserve_b)
        assert bought >= least, "Slippage"
        self.reserve_a += amount
        self.reserve_b -= bought
        self.b.send(caller(), bought)
        return bought

    @entry
    def sell_b(self, amount: Paid[Literal["b"]], least: u128) -> u128:
        bought = output_for(amount, self.reserve_b, self.reserve_a)
        assert bought >= least, "Slippage"
        self.reserve_b += amount
        self.reserve_a -= bought
        self.a.send(caller(), bought)
        return bought

    @view
    def reserves(self) -> Amounts:
        return Amounts(self.reserve_a, self.reserve_b)
