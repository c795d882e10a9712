"""Asks peers for quotes with NEAR promises, and records their answers in private callbacks."""

from typing import Literal

from proofforge import (
    Address,
    Contract,
    Event,
    Interface,
    Map,
    String,
    Struct,
    caller,
    emit,
    entry,
    near,
    u8,
    u64,
    u128,
    view,
)

Note = String[Literal[16]]


class Quote(Struct):
    price: u128
    note: Note


class Desk(Interface):
    @entry
    def quote(self, asset: u8, asker: Address) -> Quote:
        raise NotImplementedError

    @entry(name="ringBell")
    def ring(self, times: u64) -> None:
        raise NotImplementedError


class MistakenDesk(Interface):
    """The same peer as someone misremembers it."""

    @entry
    def quote(self, asset: u8, asker: Address) -> u64:
        raise NotImplementedError

    @entry(name="ringBell")
    def ring(self, count: u64) -> None:
        raise NotImplementedError


class Board(Interface):
    @entry
    def on_quote(self, asset: u8) -> None:
        raise NotImplementedError


class Asked(Event):
    asset: u8


class Answered(Event):
    asset: u8
    succeeded: bool
    note: Note


class QuoteBoard(Contract):
    prices: Map[u8, u128]
    waiting: u64

    @entry
    def ask(self, desk: Address, asset: u8) -> u64:
        self.waiting += 1
        near.then(near.call(Desk(desk).quote, asset, asker=caller()), self.on_quote, asset)
        emit(Asked(asset))
        assert asset != 13, "Unlucky"
        return self.waiting

    @near.callback
    def on_quote(self, asset: u8) -> None:
        self.waiting -= 1
        if not near.succeeded():
            emit(Answered(asset, False, ""))
            return
        quote = near.result(Desk.quote)
        self.prices[asset] = quote.price
        emit(Answered(asset, True, quote.note))

    @entry
    def ask_two(self, desk: Address) -> None:
        self.waiting += 2
        for asset in range(1, 3):
            near.then(near.call(Desk(desk).quote, u8(asset), caller()), self.on_quote, u8(asset))

    @entry
    def ask_mistaken(self, desk: Address) -> None:
        self.waiting += 1
        near.then(near.call(MistakenDesk(desk).quote, 1, caller()), self.on_number)

    @near.callback(tgas=30)
    def on_number(self) -> None:
        self.waiting -= 1
        self.prices[0] = u128(near.result(MistakenDesk.quote))

    @entry
    def ring(self, desk: Address) -> None:
        near.call(MistakenDesk(desk).ring, 1)
        near.call(Desk(desk).ring, 2)

    @entry
    def ask_self(self, board: Address) -> None:
        """A promise of the contract to itself is no callback either."""
        near.then(near.call(Board(board).on_quote, 7), self.on_self)

    @near.callback
    def on_self(self) -> None:
        emit(Answered(7, near.succeeded(), "self"))

    @view
    def price(self, asset: u8) -> u128:
        return self.prices[asset]

    @view
    def pending(self) -> u64:
        return self.waiting
