"""One link in a chain of contracts, each of which can pass a call on to the next."""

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
    u8,
    u64,
    u256,
    view,
)


class Parcel(Struct):
    label: String[Literal[40]]
    weight: u256
    sender: Address


class Link(Interface):
    @entry
    def ping(self, hops: u8) -> u64:
        raise NotImplementedError

    @entry
    def ask_back(self) -> u64:
        raise NotImplementedError

    @entry
    def stamp(self, parcel: Parcel) -> Parcel:
        raise NotImplementedError

    @view
    def count(self) -> u64:
        raise NotImplementedError


class MistakenLink(Interface):
    @entry
    def set_jammed(self, jammed: bool) -> u64:
        """The real method returns nothing."""
        raise NotImplementedError


class Arrived(Event):
    sender: Address
    hops: u8


class Returned(Event):
    hops: u8


class Relay(Contract):
    following: Address
    jammed: bool
    pings: u64
    pings_by: Map[Address, u64]

    @entry
    def link(self, following: Address) -> None:
        self.following = following

    @entry
    def set_jammed(self, jammed: bool) -> None:
        self.jammed = jammed

    @entry
    def ping(self, hops: u8) -> u64:
        self.pings += 1
        self.pings_by[caller()] += 1
        emit(Arrived(caller(), hops))
        assert not self.jammed, "Jammed"
        if hops == 0:
            return 1
        reached = Link(self.following).ping(hops - 1)
        emit(Returned(hops))
        return reached + 1

    @entry
    def ping_between_reads(self) -> u64:
        """The same view is asked twice, and the call in between changes its answer."""
        before = Link(self.following).count()
        Link(self.following).ping(0)
        return before * 100 + Link(self.following).count()

    @entry
    def invite_question(self) -> u64:
        return Link(self.following).ask_back()

    @entry
    def ask_back(self) -> u64:
        return Link(caller()).count()

    @entry
    def expect_answer(self) -> u64:
        return MistakenLink(self.following).set_jammed(True)

    @entry
    def post(self, parcel: Parcel) -> Parcel:
        return Link(self.following).stamp(parcel.copy())

    @entry
    def stamp(self, parcel: Parcel) -> Parcel:
        return Parcel(parcel.label, parcel.weight + 1, caller())

    @view
    def count(self) -> u64:
        return self.pings

    @view
    def count_of_next(self) -> u64:
        return Link(self.following).count()
