"""A wide constant as the dividend: a routine that walks down through it must not run off address 0."""

from proofforge import Contract, u128, view


class ConstantDividend(Contract):
    @view
    def four_modulo(self, divisor: u128) -> u128:
        return 4 % divisor
