from typing import Literal

from fees import after_fee

from proofforge import Address, Contract, Event, List, Map, Struct, caller, emit, entry, u64, view


class Paid(Event):
    who: Address
    amount: u64


class Note(Struct):
    amounts: List[u64, Literal[3]]
    to: Address | None


class Bank(Contract):
    fee: u64
    balances: Map[Address, u64]

    def __init__(self, fee: u64) -> None:
        self.fee = fee

    @entry
    def deposit(self, amount: u64) -> u64:
        net = after_fee(amount, self.fee)
        print("net", net)
        self.balances[caller()] += net
        emit(Paid(caller(), net))
        return self.balance(caller())

    @entry
    def withdraw(self, amount: u64) -> None:
        assert self.balances[caller()] >= amount, "Poor"
        if amount == 0:
            del self.balances[caller()]
        else:
            self.balances[caller()] -= amount

    @view
    def balance(self, who: Address) -> u64:
        return self.balances[who]

    @view
    def echo(self, note: Note, x: u64) -> Note:
        large = any(x > 5 for x in note.amounts)
        assert x != 77 or not large, "Odd"
        return note.copy()
