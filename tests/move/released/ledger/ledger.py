"""The contract from which version 0.1.0 built the package beside it."""

from proofforge import Address, Contract, Event, Map, Struct, caller, emit, entry, mul_div, u64, view


class Terms(Struct):
    owner: Address
    percent: u64


class Lent(Event):
    amount: u64


class Ledger(Contract):
    terms: Terms
    debts: Map[Address, Map[u64, u64]]

    def __init__(self, percent: u64) -> None:
        self.terms = Terms(caller(), percent)

    @entry
    def lend(self, loan: u64, amount: u64) -> u64:
        assert amount < 1000, "TooBig"
        self.debts[caller()][loan] += amount + mul_div(amount, self.terms.percent, 100)
        emit(Lent(amount))
        return self.debts[caller()][loan]

    @view
    def debt(self, who: Address, loan: u64) -> u64:
        return self.debts[who][loan]
