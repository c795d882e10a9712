"""Benchmark: a token with an owner who mints, transfers and allowances."""

from proofforge import Address, Contract, Event, Indexed, Map, caller, emit, entry, u64, view


class Transfer(Event):
    src: Indexed[Address]
    dst: Indexed[Address]
    amount: u64


class Approval(Event):
    holder: Indexed[Address]
    spender: Indexed[Address]
    amount: u64


class Token(Contract):
    owner: Address
    supply: u64
    balances: Map[Address, u64]
    allowances: Map[Address, Map[Address, u64]]

    def __init__(self) -> None:
        self.owner = caller()

    def move(self, src: Address, dst: Address, amount: u64) -> None:
        assert self.balances[src] >= amount, "Insufficient"
        self.balances[src] -= amount
        self.balances[dst] += amount
        emit(Transfer(src, dst, amount))

    @entry
    def mint(self, to: Address, amount: u64) -> None:
        assert caller() == self.owner, "NotOwner"
        self.supply += amount
        self.balances[to] += amount
        emit(Transfer(Address(), to, amount))

    @entry
    def transfer(self, to: Address, amount: u64) -> None:
        self.move(caller(), to, amount)

    @entry
    def approve(self, spender: Address, amount: u64) -> None:
        self.allowances[caller()][spender] = amount
        emit(Approval(caller(), spender, amount))

    @entry
    def transfer_from(self, src: Address, to: Address, amount: u64) -> None:
        assert self.allowances[src][caller()] >= amount, "NotAllowed"
        self.allowances[src][caller()] -= amount
        self.move(src, to, amount)

    @view
    def balance_of(self, who: Address) -> u64:
        return self.balances[who]
