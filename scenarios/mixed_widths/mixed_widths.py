"""Counts of another width than the value, and literals that take their type from what is round them."""

from typing import Final

from proofforge import Contract, u8, u16, u64, u128, u256, view

SCALE: Final = 100
ONE_ETHER: Final = 10**18
SMALL: Final[u8] = 200


class MixedWidths(Contract):
    @view
    def narrow_by_wide(self, value: u8, count: u256) -> u8:
        return value << count

    @view
    def wide_by_narrow(self, value: u256, count: u8) -> u256:
        return value >> count

    @view
    def wide_power(self, base: u128, exponent: u8) -> u128:
        result: u128 = base**exponent
        return result

    @view
    def bit_of_u256(self, count: u8) -> u256:
        return 1 << count

    @view
    def bit_of_u16(self, count: u64) -> u16:
        return 1 << count

    @view
    def bit_of_default(self, count: u8) -> u256:
        bit = 1 << count
        return u256(bit)

    @view
    def scaled_u8(self, x: u8) -> u8:
        return x * SCALE

    @view
    def scaled_u256(self, x: u256) -> u256:
        return x * SCALE * ONE_ETHER

    @view
    def typed_constant(self, x: u8) -> u64:
        return u64(SMALL + x)
