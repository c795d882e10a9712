"""The books of a lending market: borrow up to 75% of the collateral's worth, by an oracle's fresh price."""

from typing import Final

from quotes import PRICE_SCALE, Quote

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Interface,
    Map,
    Struct,
    block_time,
    caller,
    emit,
    entry,
    mul_div,
    u128,
    view,
)

MAX_PRICE_AGE: Final = 300
LOAN_PERCENT: Final = 75


class PriceFeed(Interface):
    @view
    def latest(self) -> Quote:
        raise NotImplementedError


class Loan(Struct):
    collateral: u128
    debt: u128


class Liquidated(Event):
    borrower: Indexed[Address]
    loan: Loan


class Lending(Contract):
    oracle: Address
    loans: Map[Address, Loan]

    def __init__(self, oracle: Address) -> None:
        self.oracle = oracle

    def limit_of(self, who: Address) -> u128:
        quote = PriceFeed(self.oracle).latest()
        assert block_time() - quote.at <= MAX_PRICE_AGE, "StalePrice"
        return mul_div(self.loans[who].collateral, quote.price * LOAN_PERCENT, PRICE_SCALE * 100)

    def require_covered(self) -> None:
        debt = self.loans[caller()].debt
        assert debt == 0 or debt <= self.limit_of(caller()), "Undercollateralised"

    @entry
    def deposit(self, amount: u128) -> None:
        self.loans[caller()].collateral += amount

    @entry
    def withdraw(self, amount: u128) -> None:
        self.loans[caller()].collateral -= amount
        self.require_covered()

    @entry
    def borrow(self, amount: u128) -> None:
        self.loans[caller()].debt += amount
        self.require_covered()

    @entry
    def repay(self, amount: u128) -> None:
        self.loans[caller()].debt -= amount

    @entry
    def liquidate(self, borrower: Address) -> None:
        assert self.loans[borrower].debt > self.limit_of(borrower), "Healthy"
        emit(Liquidated(borrower, self.loans[borrower].copy()))
        del self.loans[borrower]

    @view
    def borrow_limit(self, who: Address) -> u128:
        return self.limit_of(who)
