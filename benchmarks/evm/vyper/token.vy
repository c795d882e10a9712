event Transfer:
    src: indexed(address)
    dst: indexed(address)
    amount: uint64

event Approval:
    holder: indexed(address)
    spender: indexed(address)
    amount: uint64

owner: address
supply: uint64
balances: HashMap[address, uint64]
allowances: HashMap[address, HashMap[address, uint64]]


@deploy
def __init__():
    self.owner = msg.sender


@internal
def move(src: address, dst: address, amount: uint64):
    held: uint64 = self.balances[src]
    assert held >= amount, "Insufficient"
    self.balances[src] = held - amount
    self.balances[dst] += amount
    log Transfer(src=src, dst=dst, amount=amount)


@external
def mint(to: address, amount: uint64):
    assert msg.sender == self.owner, "NotOwner"
    self.supply += amount
    self.balances[to] += amount
    log Transfer(src=empty(address), dst=to, amount=amount)


@external
def transfer(to: address, amount: uint64):
    self.move(msg.sender, to, amount)


@external
def approve(spender: address, amount: uint64):
    self.allowances[msg.sender][spender] = amount
    log Approval(holder=msg.sender, spender=spender, amount=amount)


@external
def transfer_from(src: address, to: address, amount: uint64):
    allowed: uint64 = self.allowances[src][msg.sender]
    assert allowed >= amount, "NotAllowed"
    self.allowances[src][msg.sender] = allowed - amount
    self.move(src, to, amount)


@external
@view
def balance_of(who: address) -> uint64:
    return self.balances[who]
