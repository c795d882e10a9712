"""Works through far more memory than it ever holds, and so demands that released blocks are used again."""

from typing import Literal

from proofforge import Array, Contract, bounded, release, u64, view

Page = Array[u64, Literal[64]]


class DemandsReuse(Contract, release="reuse"):
    @view
    def scan(self, pages: u64) -> u64:
        summed = 0
        for i in bounded(pages, 500):
            page = Page()
            page[i % 64] = i
            summed += page[i * 3 % 64]
            release(page)
        return summed
