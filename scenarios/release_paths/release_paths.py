"""Releases on every way out of a block, with aggregates of several sizes alive at once."""

from typing import Literal

from proofforge import Array, Contract, release, u8, u64, u256, view

Small = Array[u8, Literal[3]]
Medium = Array[u64, Literal[6]]
Large = Array[u256, Literal[5]]


def filled(seed: u64) -> Medium:
    items = Medium()
    for i in range(6):
        items[i] = seed + i
    return items


class ReleasePaths(Contract):
    @view
    def three_sizes(self, seed: u64) -> u256:
        """Blocks are released out of order, so that a block of the wrong size would overlap a live one."""
        summed: u256 = 0
        for i in range(10):
            small = Small()
            medium = Medium()
            small[(seed + i) % 3] = u8(i)
            medium[(seed + i) % 6] = i * 100
            summed += u256(small[seed % 3])
            release(small)
            large = Large()
            large[(seed + i) % 5] = u256(i) << 200
            summed += u256(medium[seed % 6])
            release(medium)
            summed += large[seed % 5]
            release(large)
        return summed

    @view
    def early_exits(self, stop: u64) -> u64:
        summed = 0
        for i in range(8):
            items = filled(i)
            value = items[i % 6]
            if i == stop:
                release(items)
                return summed
            if value % 4 == 0:
                release(items)
                continue
            summed += items[(i + 1) % 6]
            release(items)
        return summed + 1000

    @view
    def copy_outlives(self, index: u64) -> u64:
        original = filled(10)
        original[index] += 5
        duplicate = original.copy()
        release(original)
        other = filled(500)
        other[index] = 0
        result = duplicate[index] * 1000 + other[(index + 1) % 6]
        release(duplicate)
        release(other)
        return result
