"""`succeeds`: guards, overflow, helpers, loops, payments and peers."""

from proofforge import (
    Address,
    Contract,
    Interface,
    Map,
    attached_value,
    bounded,
    caller,
    entry,
    held_value,
    invariant,
    requires,
    send,
    succeeds,
    total,
    u8,
    u64,
    u128,
    view,
)


class Feed(Interface):
    @view
    def price(self) -> u64:
        raise NotImplementedError


@succeeds(lambda b: b != 0)  # proved
@succeeds(lambda a: a != 0)  # refuted
def ratio(a: u64, b: u64) -> u64:
    return a // b


@invariant(lambda self: total(self.credit) == held_value())  # proved
class Bank(Contract):
    credit: Map[Address, u128]
    feed: Address

    @succeeds(lambda feed: feed != Address())  # proved
    @succeeds(lambda: True)  # refuted
    def __init__(self, feed: Address) -> None:
        assert feed != Address(), "NoFeed"
        self.feed = feed

    @entry(payable=True)
    @succeeds(lambda: True)  # proved
    def deposit(self) -> None:
        self.credit[caller()] += attached_value()

    @entry(payable=True)
    @succeeds(lambda: held_value() <= 9)  # proved
    @succeeds(lambda: held_value() <= 10)  # refuted
    def top_up(self) -> None:
        assert attached_value() <= 9, "TooMuch"
        self.credit[caller()] += attached_value()

    @entry
    @succeeds(lambda self, amount: amount <= self.credit[caller()])  # proved
    @succeeds(lambda self, amount: amount <= self.credit[caller()] + 1)  # refuted
    def withdraw(self, amount: u128) -> None:
        self.credit[caller()] -= amount
        send(caller(), amount)

    @entry
    @succeeds(lambda self, to, amount: to == caller() and amount <= self.credit[caller()])  # proved
    @succeeds(lambda self, to, amount: self.credit[to] > 0 < amount <= self.credit[caller()])  # refuted
    def pay(self, to: Address, amount: u128) -> None:
        self.credit[caller()] -= amount
        send(to, amount)

    @view
    @succeeds(lambda ask: not ask)  # proved
    @succeeds(lambda: True)  # refuted
    def quote(self, ask: bool) -> u64:
        return Feed(self.feed).price() if ask else 0

    @view
    @requires(lambda b: b != 0)
    @succeeds(lambda a: a == 0)  # refuted
    def divide(self, a: u64, b: u64) -> u64:
        return ratio(a, b)

    @view
    @succeeds(lambda n: n <= 5)  # proved
    @succeeds(lambda n: n <= 6)  # refuted
    def short(self, n: u8) -> u8:
        found: u8 = 0
        for _ in bounded(n, 8):
            found += 51
        return found

    @view
    @succeeds(lambda n: n <= 100_000)  # proved
    @succeeds(lambda n: n <= 100_001)  # refuted
    def long(self, n: u64) -> u64:
        found: u64 = 0
        for i in bounded(n, 100_000):
            found = i % 7
        return found

    @view
    @succeeds(lambda n: n <= 100_000)  # unknown
    def late(self, n: u64) -> None:
        for i in bounded(n, 100_000):
            assert i != 99_999, "Last"

    @view
    @succeeds(lambda n: n > 255)  # unknown
    def vacuous(self, n: u8) -> u8:
        return n
