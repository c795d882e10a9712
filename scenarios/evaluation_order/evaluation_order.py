"""Every operand runs once, when CPython would run it. `next()` makes the order visible."""

from typing import Literal

from proofforge import Array, Contract, Event, Struct, emit, entry, u64


class Couple(Struct):
    a: u64
    b: u64


class Drawn(Event):
    first: u64
    second: u64


def digits(hundreds: u64, tens: u64, ones: u64) -> u64:
    return hundreds * 100 + tens * 10 + ones


class EvaluationOrder(Contract):
    ticket: u64
    cells: Array[u64, Literal[4]]

    def next(self) -> u64:
        self.ticket += 1
        return self.ticket

    def next_two(self) -> tuple[u64, u64]:
        return self.next(), self.next()

    def announce(self, value: u64) -> u64:
        emit(Drawn(value, 0))
        return value

    @entry
    def comparison(self) -> bool:
        return self.next() < self.next()

    @entry
    def read_before_call(self) -> u64:
        self.ticket = 0
        return self.ticket + self.next() * 10 + self.next() * 100

    @entry
    def keyword_fields(self) -> Couple:
        self.ticket = 0
        return Couple(b=self.next(), a=self.next())

    @entry
    def keyword_arguments(self) -> u64:
        self.ticket = 0
        return digits(self.next(), ones=self.next(), tens=self.next())

    @entry
    def augmented_index(self) -> u64:
        self.ticket = 0
        self.cells[self.next()] += 7
        return self.ticket * 100 + self.cells[1]

    @entry
    def value_before_index(self) -> u64:
        self.ticket = 1
        self.cells[self.next()] = self.next()
        return self.cells[2] * 10 + self.cells[3]

    @entry
    def target_before_value(self) -> u64:
        self.ticket = 5
        self.ticket += self.next()
        return self.ticket

    @entry
    def short_circuits(self, flag: bool) -> u64:
        self.ticket = 0
        both = flag and self.next() > 0
        either = flag or self.next() + self.next() > 0
        return digits(self.ticket, 1 if both else 0, 1 if either else 0)

    @entry
    def one_arm(self, flag: bool) -> u64:
        self.ticket = 0
        chosen = self.next() if flag else self.next() + self.next()
        return chosen * 10 + self.ticket

    @entry
    def chained(self, low: u64) -> u64:
        self.ticket = 0
        rising = low < self.next() < self.next()
        return self.ticket * 10 + (1 if rising else 0)

    @entry
    def unpacked(self) -> u64:
        self.ticket = 0
        first, second = self.next_two()
        first, second = second, first
        return first * 10 + second

    @entry
    def array_items(self) -> Array[u64, Literal[3]]:
        self.ticket = 0
        return Array[u64, Literal[3]](self.next(), self.ticket * 10, self.next())

    @entry
    def event_fields(self) -> None:
        emit(Drawn(second=self.announce(8), first=self.announce(9)))
