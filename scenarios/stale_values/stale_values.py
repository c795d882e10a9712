"""What was true before a turn of a loop, a branch or a shorter value must not be trusted after it."""

from typing import Literal

from proofforge import Bytes, Contract, Event, bounded, emit, entry, u64, view

Word = Bytes[Literal[8]]


class Doubled(Event):
    value: u64


class StaleValues(Contract):
    level: u64

    @entry
    def double(self, times: u64) -> u64:
        self.level += 1
        first = self.level
        for _ in bounded(times, 4):
            self.level *= 2
            emit(Doubled(self.level))
        return first * 1000 + self.level

    @view
    def rotate(self, turns: u64) -> u64:
        a, b, c = 1, 2, 3
        for _ in bounded(turns, 4):
            a, b, c = b, c, a
        return a * 100 + b * 10 + c

    @view
    def grade(self, x: u64) -> u64:
        marks = 0
        if x > 5:
            marks += 1
        if x < 7:
            marks += 10
        if x >= 6:
            marks += 100
        if x <= 6:
            marks += 1000
        return marks

    @view
    def prefix(self, data: Word, size: u64) -> Word:
        return data[:size]

    @view
    def shorten(self, data: Word, size: u64) -> Word:
        for cut in range(2):
            data = data[: size + 1 - cut]
        return data
