"""Every kind of type at a contract's edge, and a map entry whose key only the state knows."""

from enum import Enum
from typing import Literal

from proofforge import (
    Address,
    Array,
    Bytes,
    Contract,
    Event,
    Hash,
    Indexed,
    Map,
    String,
    Struct,
    caller,
    emit,
    entry,
    u8,
    u16,
    u64,
    u256,
    view,
)


class Grade(Enum):
    USED = 0
    NEW = 1


class Offer(Struct):
    title: String[Literal[32]]
    price: u256
    grade: Grade
    sizes: Array[u16, Literal[2]]


class Listed(Event):
    seller: Indexed[Address]
    lot: u64
    offer: Offer


class Closed(Event):
    pass


class Market(Contract):
    owner: Address
    lots: u64
    offers: Map[u64, Offer]
    listings: Map[Address, u8]

    def __init__(self, first_lot: u64) -> None:
        self.owner = caller()
        self.lots = first_lot

    @entry
    def list_offer(self, offer: Offer) -> u64:
        assert offer.price > 0, "Free"
        self.lots += 1
        self.offers[self.lots] = offer.copy()
        self.listings[caller()] += 1
        emit(Listed(caller(), self.lots, offer.copy()))
        return self.lots

    @entry
    def close(self) -> None:
        assert caller() == self.owner, "only the owner may close"
        emit(Closed())

    @view
    def offer_of(self, lot: u64) -> Offer:
        return self.offers[lot].copy()

    @view
    def doubled(self, lot: u64) -> u256:
        return self.offers[lot].price * 2

    @view
    def choose(self, first: bool, digest: Hash, note: Bytes[Literal[200]], who: Address) -> Address:
        return who if first and len(note) > 0 and digest != Hash() else Address()
