"""Allocates 100 pages of 512 bytes in one call: more than Solana's default heap, which never reuses."""

from typing import Literal

from proofforge import Array, Contract, bounded, release, u64, view

Page = Array[u64, Literal[64]]


class HeapRegion(Contract):
    @view
    def walk(self, pages: u64, seed: u64) -> u64:
        summed = 0
        for i in bounded(pages, 100):
            page = Page()
            page[(seed + i) % 64] = i
            summed += page[63 - seed % 64]
            release(page)
        return summed
