"""Every conversion between widths, at the largest value that fits.

Written by tests/corpus/operator_suite.py.
"""

from typing import Literal

from proofforge import (
    Array,
    Contract,
    u8,
    u16,
    u32,
    u64,
    u128,
    u256,
    view,
)

Widened = Array[u256, Literal[2]]


class Conversions(Contract):
    @view
    def u16_to_u8(self, x: u16) -> Widened:
        narrowed = u8(x)
        return Widened(
            u256(narrowed),
            u256(u16(narrowed) + 1),
        )

    @view
    def u32_to_u8(self, x: u32) -> Widened:
        narrowed = u8(x)
        return Widened(
            u256(narrowed),
            u256(u32(narrowed) + 1),
        )

    @view
    def u64_to_u8(self, x: u64) -> Widened:
        narrowed = u8(x)
        return Widened(
            u256(narrowed),
            u256(u64(narrowed) + 1),
        )

    @view
    def u128_to_u8(self, x: u128) -> Widened:
        narrowed = u8(x)
        return Widened(
            u256(narrowed),
            u256(u128(narrowed) + 1),
        )

    @view
    def u256_to_u8(self, x: u256) -> Widened:
        narrowed = u8(x)
        return Widened(
            u256(narrowed),
            u256(u256(narrowed) + 1),
        )

    @view
    def u32_to_u16(self, x: u32) -> Widened:
        narrowed = u16(x)
        return Widened(
            u256(narrowed),
            u256(u32(narrowed) + 1),
        )

    @view
    def u64_to_u16(self, x: u64) -> Widened:
        narrowed = u16(x)
        return Widened(
            u256(narrowed),
            u256(u64(narrowed) + 1),
        )

    @view
    def u128_to_u16(self, x: u128) -> Widened:
        narrowed = u16(x)
        return Widened(
            u256(narrowed),
            u256(u128(narrowed) + 1),
        )

    @view
    def u256_to_u16(self, x: u256) -> Widened:
        narrowed = u16(x)
        return Widened(
            u256(narrowed),
            u256(u256(narrowed) + 1),
        )

    @view
    def u64_to_u32(self, x: u64) -> Widened:
        narrowed = u32(x)
        return Widened(
            u256(narrowed),
            u256(u64(narrowed) + 1),
        )

    @view
    def u128_to_u32(self, x: u128) -> Widened:
        narrowed = u32(x)
        return Widened(
            u256(narrowed),
            u256(u128(narrowed) + 1),
        )

    @view
    def u256_to_u32(self, x: u256) -> Widened:
        narrowed = u32(x)
        return Widened(
            u256(narrowed),
            u256(u256(narrowed) + 1),
        )

    @view
    def u128_to_u64(self, x: u128) -> Widened:
        narrowed = u64(x)
        return Widened(
            u256(narrowed),
            u256(u128(narrowed) + 1),
        )

    @view
    def u256_to_u64(self, x: u256) -> Widened:
        narrowed = u64(x)
        return Widened(
            u256(narrowed),
            u256(u256(narrowed) + 1),
        )

    @view
    def u256_to_u128(self, x: u256) -> Widened:
        narrowed = u128(x)
        return Widened(
            u256(narrowed),
            u256(u256(narrowed) + 1),
        )
