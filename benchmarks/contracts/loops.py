"""Benchmark: loops over locals and arrays, with no storage to hide the cost of the code."""

from typing import Final, Literal

from proofforge import Array, Contract, bounded, u64, view

SIZE: Final = 16
MODULUS: Final = 2_147_483_647


class Loops(Contract):
    @view
    def sum_of_squares(self, n: u64) -> u64:
        total = 0
        for i in bounded(n, 1000):
            total += i * i
        return total

    @view
    def collatz_steps(self, start: u64) -> u64:
        value = start
        steps = 0
        for _ in range(200):
            if value == 1:
                break
            value = value // 2 if value % 2 == 0 else value * 3 + 1
            steps += 1
        return steps

    @view
    def median(self, seed: u64) -> u64:
        """Bubble-sort sixteen pseudo-random numbers and return the upper middle one."""
        items = Array[u64, Literal[16]]()
        value = seed
        for i in range(SIZE):
            value = value * 48_271 % MODULUS
            items[i] = value
        for _ in range(SIZE - 1):
            for j in range(SIZE - 1):
                left = items[j]
                right = items[j + 1]
                if left > right:
                    items[j] = right
                    items[j + 1] = left
        return items[SIZE // 2]
