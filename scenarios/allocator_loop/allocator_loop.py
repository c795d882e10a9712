"""Aggregates that are allocated, indexed by run-time values and released, over and over."""

from typing import Literal

from proofforge import Array, Contract, Struct, bounded, entry, release, u64, view

Window = Array[u64, Literal[8]]


class Span(Struct):
    low: u64
    high: u64


class AllocatorLoop(Contract):
    checksum: u64

    @view
    def churn(self, seed: u64) -> u64:
        total = 0
        for i in range(100):
            window = Window()
            window[(seed + i) % 8] = i
            total += window[seed % 8]
            release(window)
        return total

    @view
    def leftovers(self, rounds: u64) -> u64:
        """Sum what each new window holds before it is dirtied: zero, even in a reused block."""
        found = 0
        for i in bounded(rounds, 40):
            window = Window()
            for j in range(8):
                found += window[(i + j) % 8]
                window[(i + j) % 8] = i + 1
            release(window)
        return found

    @entry
    def overlap(self, seed: u64) -> u64:
        """Keep one window alive while others come and go: it must not be handed out again."""
        kept = Window()
        for i in range(24):
            scratch = Window()
            scratch[(seed + i) % 8] = seed + i * i
            kept[i % 8] += scratch[(seed + i) % 8]
            release(scratch)
        span = Span(kept[seed % 8], kept[(seed + 5) % 8])
        release(kept)
        self.checksum += span.low * 1000 + span.high
        release(span)
        return self.checksum
