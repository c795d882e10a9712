"""State of every kind that version 0.1.0 could store on NEAR. `wasm-near/` holds what it built from this."""

from typing import Literal

from proofforge import Address, Array, Contract, Map, String, Struct, caller, entry, send, u64, u128, view


class Line(Struct):
    note: String[Literal[20]]
    count: u64


class Register(Contract):
    owner: Address
    lines: Map[Address, Line]
    history: Array[u128, Literal[20]]
    writes: u64

    def __init__(self) -> None:
        self.owner = caller()

    @entry(payable=True)
    def write(self, note: String[Literal[20]], mark: u128) -> None:
        self.lines[caller()] = Line(note, self.lines[caller()].count + 1)
        self.history[self.writes] = mark
        self.writes += 1

    @entry
    def pay_owner(self, amount: u128) -> None:
        send(self.owner, amount)

    @view
    def line_of(self, who: Address) -> Line:
        return self.lines[who].copy()
