"""Names that Python allows and that Move, Yul, TypeScript or a run-time routine would claim."""

from enum import Enum

from proofforge import Address, Contract, Event, Indexed, Map, Struct, emit, entry, u64, view


class Option(Enum):
    null = 0
    default = 1
    Self = 2


class Table(Struct):
    struct: u64
    function: Option
    vector: bool


class Error(Event):
    address: Indexed[Address]
    event: u64
    type: Table


def abort(let: u64, mut: u64) -> u64:
    return let - mut


def mstore(leave: u64) -> u64:
    switch = leave + 1
    case = switch * 2
    return abort(case, 1)


class State(Contract):
    module: u64
    id: u64
    storage: Map[u64, Table]

    def sload(self, has: u64) -> u64:
        return self.module + self.id + has

    @entry
    def move(self, signer: Address, ctx: u64, clock: u64, state: u64) -> u64:
        self.module = ctx
        self.id = clock
        loop = 0
        for fun in range(3):
            loop += fun
        self.storage[state] = Table(struct=loop, function=Option.default, vector=True)
        emit(Error(signer, state, self.storage[state].copy()))
        return self.sload(state)

    @entry
    def delete(self, this: u64) -> None:
        del self.storage[this]

    @view
    def public(self, const: u64) -> Table:
        return self.storage[const].copy()

    @view
    def typeof(self, new: u64, var: u64, gas: u64, memory: u64) -> u64:
        _x = new * 1000
        X = var * 100
        x = gas * 10
        x_ = memory
        return _x + X + x + x_

    @view
    def constructor(self, use: u64, friend: Option) -> u64:
        return mstore(use) if friend == Option.Self else 0
