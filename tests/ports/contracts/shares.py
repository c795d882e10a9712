"""A vault whose shares are worth more after each donation. Every division rounds in its favour."""

from proofforge import Address, Contract, Event, Indexed, Map, caller, emit, entry, mul_div, u32, u64, view


class Deposited(Event):
    who: Indexed[Address]
    minted: u64


class Shares(Contract):
    assets: u64
    shares: u64
    held: Map[Address, u64]

    @entry
    def deposit(self, amount: u32) -> u64:
        minted = u64(amount) if self.shares == 0 else mul_div(u64(amount), self.shares, self.assets)
        assert minted > 0, "Dust"
        self.assets += u64(amount)
        self.shares += minted
        self.held[caller()] += minted
        emit(Deposited(caller(), minted))
        return minted

    @entry
    def donate(self, amount: u32) -> None:
        assert self.shares > 0, "Empty"
        self.assets += u64(amount)

    @entry
    def withdraw(self, count: u64) -> u64:
        assert 0 < count <= self.held[caller()], "Insufficient"
        paid = mul_div(count, self.assets, self.shares)
        self.assets -= paid
        self.shares -= count
        self.held[caller()] -= count
        return paid

    @view
    def shares_of(self, who: Address) -> u64:
        return self.held[who]

    @view
    def total_assets(self) -> u64:
        return self.assets
