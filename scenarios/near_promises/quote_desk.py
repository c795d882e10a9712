"""The peer that quote_board.py calls. It is portable: being called by a promise needs nothing special."""

from typing import Literal

from proofforge import Address, Contract, Event, String, Struct, caller, emit, entry, u8, u64, u128, view


class Quote(Struct):
    price: u128
    note: String[Literal[16]]


class Quoted(Event):
    asset: u8
    asker: Address
    through: Address


class Rang(Event):
    times: u64


class QuoteDesk(Contract):
    quotes: u64

    @entry
    def quote(self, asset: u8, asker: Address) -> Quote:
        self.quotes += 1
        emit(Quoted(asset, asker, caller()))
        assert asset < 100, "Unlisted"
        return Quote(u128(asset) << 100, 'caf\u00e9 "1"\n')

    @entry(name="ringBell")
    def ring(self, times: u64) -> None:
        emit(Rang(times))

    @view
    def given(self) -> u64:
        return self.quotes
