BASIS_POINTS: constant(uint64) = 10_000
MAX_FEE_BPS: constant(uint16) = 1_000

event Deposited:
    sender: indexed(address)
    amount: uint64
    fee: uint64

event Withdrawn:
    amount: uint64
    remaining: uint64

owner: address
fee_bps: uint16
unlock_at: uint64
held: uint64
fees: uint64


@deploy
def __init__(fee_bps: uint16, lock_seconds: uint64):
    assert fee_bps <= MAX_FEE_BPS, "FeeTooHigh"
    self.owner = msg.sender
    self.fee_bps = fee_bps
    self.unlock_at = convert(block.timestamp, uint64) + lock_seconds


@internal
@view
def only_owner():
    assert msg.sender == self.owner, "NotOwner"


@external
def deposit(amount: uint64) -> uint64:
    assert amount > 0, "ZeroAmount"
    fee: uint64 = amount * convert(self.fee_bps, uint64) // BASIS_POINTS
    self.held += amount - fee
    self.fees += fee
    log Deposited(sender=msg.sender, amount=amount, fee=fee)
    return self.held


@external
def withdraw(amount: uint64):
    self.only_owner()
    assert block.timestamp >= convert(self.unlock_at, uint256), "Locked"
    assert amount <= self.held, "Insufficient"
    self.held -= amount
    log Withdrawn(amount=amount, remaining=self.held)


@external
def set_fee(fee_bps: uint16):
    self.only_owner()
    assert fee_bps <= MAX_FEE_BPS, "FeeTooHigh"
    self.fee_bps = fee_bps


@external
@view
def get_held() -> uint64:
    return self.held


@external
@view
def get_fees() -> uint64:
    return self.fees
