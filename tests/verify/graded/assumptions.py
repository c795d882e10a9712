"""No proof rests on what is not proved, and none on what can never be."""

from proofforge import Contract, ensures, entry, invariant, requires, u64, view


@invariant(lambda self: self.low <= 5_000)  # refuted
@invariant(lambda self: self.mirror <= 5_000)  # unknown
@invariant(lambda self: self.ping <= 5)  # proved
@invariant(lambda self: self.pong <= 5)  # proved
@invariant(lambda self: self.even != 7)  # refuted
class Assumptions(Contract):
    low: u64
    mirror: u64
    ping: u64
    pong: u64
    even: u64

    @entry
    @requires(lambda self: self.low < 5_000)
    @ensures(lambda self: self.low <= 5_000)  # proved
    def step(self) -> None:
        self.low += 1

    @entry
    @ensures(lambda self: self.mirror <= 5_000)  # unknown
    def copy(self) -> None:
        self.mirror = self.low

    @entry
    def swap(self) -> None:
        self.ping, self.pong = min(self.pong + 1, 5), self.ping

    @entry
    def skip(self) -> None:
        self.even += 2

    @view
    @requires(lambda x: x > 5)
    @requires(lambda x: x < 5)
    @ensures(lambda result: result == 42)  # unknown
    def contradiction(self, x: u64) -> u64:
        return x

    @entry
    @ensures(lambda: False)  # unknown
    def impossible(self) -> None:
        assert self.ping > 5
