"""Benchmark: the books of a constant-product pool, in u256 arithmetic."""

from proofforge import Address, Contract, Event, Indexed, Map, caller, emit, entry, u256, view


class Added(Event):
    provider: Indexed[Address]
    amount_a: u256
    amount_b: u256
    minted: u256


class Swapped(Event):
    trader: Indexed[Address]
    amount_in: u256
    amount_out: u256


class Pool(Contract):
    reserve_a: u256
    reserve_b: u256
    total_shares: u256
    shares: Map[Address, u256]

    def output_for(self, amount_in: u256) -> u256:
        after_fee = amount_in * 997
        return after_fee * self.reserve_b // (self.reserve_a * 1000 + after_fee)

    @entry
    def add_liquidity(self, amount_a: u256, amount_b: u256) -> u256:
        minted = amount_a
        if self.total_shares > 0:
            minted = min(
                amount_a * self.total_shares // self.reserve_a,
                amount_b * self.total_shares // self.reserve_b,
            )
        assert minted > 0, "ZeroShares"
        self.reserve_a += amount_a
        self.reserve_b += amount_b
        self.total_shares += minted
        self.shares[caller()] += minted
        emit(Added(caller(), amount_a, amount_b, minted))
        return minted

    @entry
    def swap(self, amount_in: u256, min_out: u256) -> u256:
        amount_out = self.output_for(amount_in)
        assert amount_out >= min_out, "Slippage"
        self.reserve_a += amount_in
        self.reserve_b -= amount_out
        emit(Swapped(caller(), amount_in, amount_out))
        return amount_out

    @view
    def quote(self, amount_in: u256) -> u256:
        return self.output_for(amount_in)
