"""Claims that cannot be stated."""

from proofforge import *


class Oracle(Interface):
    @ensures(lambda result: result > 0)  # error: PF0114
    def price(self) -> u64:
        raise NotImplementedError


@invariant(lambda self, old: old.supply == self.supply)  # error: PF0114
@invariant(lambda self: self.suply > 0)  # error: PF0208
@invariant(lambda self: self.supply)  # error: PF0203
@invariant(lambda self: total(self.flags) == 0)  # error: PF0114
@invariant(True)  # error: PF0114
class Claims(Contract):
    supply: u64
    flags: Map[Address, bool]

    @cost(evm=1)  # error: PF0114
    def helper(self) -> u64:
        return 1

    @entry
    @requires(lambda result: result > 0)  # error: PF0114
    @requires(lambda: amount > 0)  # error: PF0104
    @ensures(lambda self: self.helper() > 0)  # error: PF0114
    @ensures(lambda to: to < caller())  # error: PF0114
    @ensures(lambda self, amount: self.flags[amount])  # error: PF0203
    @effects("storage.maps")  # error: PF0114
    @effects("runtime.closures")  # error: PF0114
    def mint(self, to: Address, amount: u64) -> u64:
        return total(self.flags)  # error: PF0206
