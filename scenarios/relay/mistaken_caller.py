"""Calls a relay through a declaration that does not match it."""

from proofforge import Address, Contract, Interface, entry, u8, u64, u256, view


class Guess(Interface):
    @entry
    def absent(self) -> None:
        raise NotImplementedError

    @entry
    def ping(self, hops: u8) -> None:
        raise NotImplementedError

    @view(name="count")
    def narrow_count(self) -> u8:
        raise NotImplementedError


class WideGuess(Interface):
    @view
    def count(self) -> u256:
        raise NotImplementedError

    @view
    def ping(self, hops: u8) -> u64:
        raise NotImplementedError


class MistakenCaller(Contract):
    @entry
    def call_absent(self, relay: Address) -> None:
        Guess(relay).absent()

    @entry
    def ignore_answer(self, relay: Address) -> None:
        Guess(relay).ping(0)

    @entry
    def entry_as_view(self, relay: Address) -> u64:
        return WideGuess(relay).ping(0)

    @view
    def read_narrow(self, relay: Address) -> u8:
        return Guess(relay).narrow_count()

    @view
    def read_wide(self, relay: Address) -> u256:
        return WideGuess(relay).count()
