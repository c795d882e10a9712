"""A vault that takes somebody's token, and issues shares of all that it holds."""

from typing import Literal

from proofforge import (
    Address,
    Asset,
    Contract,
    Event,
    Indexed,
    Issued,
    Paid,
    caller,
    emit,
    entry,
    invariant,
    mul_div,
    u128,
    view,
)


class Deposited(Event):
    holder: Indexed[Address]
    amount: u128
    shares: u128


class Redeemed(Event):
    holder: Indexed[Address]
    shares: u128
    amount: u128


# Solvency: each share can be redeemed for at least the one unit that it first cost.
@invariant(lambda self: self.usd.held() >= self.share.supply())
class ShareVault(Contract):
    usd: Asset
    share = Issued(name="Vault share", symbol="vUSD", decimals=6)
    manager: Address

    def __init__(self, usd: Asset) -> None:
        self.usd = usd
        self.manager = caller()

    @entry
    def deposit(self, amount: Paid[Literal["usd"]]) -> u128:
        supply = self.share.supply()
        # The payment has arrived by now, and must not count towards the price.
        shares = mul_div(amount, supply, self.usd.held() - amount) if supply > 0 else amount
        assert shares > 0, "ZeroShares"
        self.share.mint(caller(), shares)
        emit(Deposited(caller(), amount, shares))
        return shares

    @entry
    def redeem(self, shares: Paid[Literal["share"]]) -> u128:
        assert shares > 0, "ZeroShares"
        amount = mul_div(shares, self.usd.held(), self.share.supply())
        self.share.burn(shares)
        self.usd.send(caller(), amount)
        emit(Redeemed(caller(), shares, amount))
        return amount

    @entry
    def add_yield(self, amount: Paid[Literal["usd"]]) -> None:
        """Whoever could raise the price of a share at will could round a later deposit down."""
        assert caller() == self.manager, "NotManager"

    @view
    def total_assets(self) -> u128:
        return self.usd.held()

    @view
    def total_shares(self) -> u128:
        return self.share.supply()
