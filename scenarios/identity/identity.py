"""Who is calling, who the contract is, and the address that is nobody's."""

from proofforge import Address, Contract, Event, Indexed, Map, caller, emit, entry, self_address, u64, view


class HandedOver(Event):
    old: Indexed[Address]
    current: Address
    contract: Indexed[Address]


class Identity(Contract):
    creator: Address
    keeper: Address
    visits: Map[Address, u64]

    def __init__(self) -> None:
        self.creator = caller()

    @entry
    def who_calls(self) -> Address:
        return caller()

    @entry
    def hand_over(self, to: Address) -> u64:
        assert self.keeper == Address() or self.keeper == caller(), "NotKeeper"
        emit(HandedOver(self.keeper, to, self_address()))
        self.keeper = to
        self.visits[to] += 1
        return self.visits[to]

    @view
    def get_creator(self) -> Address:
        return self.creator

    @view
    def get_keeper(self) -> Address:
        return self.keeper

    @view
    def me(self) -> Address:
        return self_address()

    @view
    def is_me(self, who: Address) -> bool:
        return who == self_address()

    @view
    def same(self, a: Address, b: Address) -> bool:
        return a == b
