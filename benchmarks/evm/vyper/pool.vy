event Added:
    provider: indexed(address)
    amount_a: uint256
    amount_b: uint256
    minted: uint256

event Swapped:
    trader: indexed(address)
    amount_in: uint256
    amount_out: uint256

reserve_a: uint256
reserve_b: uint256
total_shares: uint256
shares: HashMap[address, uint256]


@internal
@view
def output_for(amount_in: uint256) -> uint256:
    after_fee: uint256 = amount_in * 997
    return after_fee * self.reserve_b // (self.reserve_a * 1000 + after_fee)


@external
def add_liquidity(amount_a: uint256, amount_b: uint256) -> uint256:
    minted: uint256 = amount_a
    total: uint256 = self.total_shares
    if total > 0:
        minted = min(amount_a * total // self.reserve_a, amount_b * total // self.reserve_b)
    assert minted > 0, "ZeroShares"
    self.reserve_a += amount_a
    self.reserve_b += amount_b
    self.total_shares = total + minted
    self.shares[msg.sender] += minted
    log Added(provider=msg.sender, amount_a=amount_a, amount_b=amount_b, minted=minted)
    return minted


@external
def swap(amount_in: uint256, min_out: uint256) -> uint256:
    amount_out: uint256 = self.output_for(amount_in)
    assert amount_out >= min_out, "Slippage"
    self.reserve_a += amount_in
    self.reserve_b -= amount_out
    log Swapped(trader=msg.sender, amount_in=amount_in, amount_out=amount_out)
    return amount_out


@external
@view
def quote(amount_in: uint256) -> uint256:
    return self.output_for(amount_in)
