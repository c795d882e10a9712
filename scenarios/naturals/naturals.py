"""Arithmetic past 256 bits, in `Nat` locals."""

from proofforge import Contract, Nat, bounded, u64, u256, view


class Naturals(Contract):
    @view
    def factorial_modulo(self, n: u64, modulus: u256) -> u256:
        product = Nat(1)
        for i in bounded(n, 200):
            product *= Nat(i + 1)
        return u256(product % Nat(modulus))

    @view
    def compound(self, principal: u256, rate_bps: u64, periods: u64) -> u256:
        """Rounds once at the end, which no fixed width could do."""
        grown = Nat(principal) * Nat(10_000 + rate_bps) ** periods
        return u256(grown // Nat(10_000) ** periods)

    @view
    def difference_of_products(self, a: u256, b: u256, c: u256, d: u256) -> u256:
        return u256(Nat(a) * Nat(b) - Nat(c) * Nat(d))

    @view
    def product_is_less(self, a: u256, b: u256, c: u256, d: u256) -> bool:
        return Nat(a) * Nat(b) < Nat(c) * Nat(d)

    @view
    def there_and_back(self, x: u256, up: u64, down: u64) -> u256:
        return u256((Nat(x) << up) >> down)

    @view
    def high_bits(self, a: u256, b: u256) -> u256:
        left = Nat(a) << 300
        right = (Nat(b) << 290) + 1
        return u256(((left | right) ^ (left & right)) >> 290)
