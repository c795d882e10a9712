"""Claims that cannot be stated."""

from typing import Literal

from proofforge import *


class Oracle(Interface):
    @ensures(lambda result: result > 0)  # error: PF0114
    def price(self) -> u64:
        raise NotImplementedError


@ensures(lambda result: result <= 100)  # error: PF0114
def points(result: u64) -> u64:
    return result * 1000


class Base:
    @ensures(lambda a, b: a < b)
    def swapped(self, a: u64, b: u64) -> None: ...

    @requires(lambda a: a > 0)
    def shortened(self, a: u64) -> None: ...

    @ensures(lambda result: result > 0)
    def silenced(self) -> u64:
        return 1


@invariant(lambda self, old: old.supply == self.supply)  # error: PF0114
@invariant(lambda self: self.suply > 0)  # error: PF0208
@invariant(lambda self: self.supply)  # error: PF0203
@invariant(lambda self: total(self.flags) == 0)  # error: PF0114
@invariant(True)  # error: PF0114
@invariant(lambda self: self.cap > 0)  # error: PF0114
@invariant(lambda self: self.cap is None and self.cap > 0)  # error: PF0114
@invariant(lambda self: self.cap is not None or self.cap > 0)  # error: PF0114
@invariant(lambda self: self.owed[caller()] == 0)  # error: PF0114
@invariant(lambda self: sum(self.owed) == 0)  # error: PF0114
@invariant(lambda self: all(i > 0 for i in range(3)))  # error: PF0114
@invariant(lambda self: all(self.items))  # error: PF0203
class Claims(Base, Contract):
    cap: u64 | None
    owed: Map[tuple[Address, u8], i64]
    items: List[u8, Literal[2]]
    supply: u64
    flags: Map[Address, bool]

    def swapped(self, b: u64, a: u64) -> None: ...  # error: PF0114

    def shortened(self) -> None: ...  # error: PF0114

    def silenced(self) -> None: ...  # error: PF0114

    @requires(lambda old, result: old < result)
    @ensures(lambda old: old > 0)  # error: PF0114
    def aged(self, old: u64, result: u64) -> None: ...

    @requires(lambda self: self > 0)  # error: PF0114
    def renamed(this, self: u64) -> None: ...

    @ensures(lambda old: old.supply > 0)  # error: PF0114
    def antique(old) -> None: ...

    @cost(evm=1)  # error: PF0114
    def helper(self) -> u64:
        return 1

    @entry
    @requires(lambda result: result > 0)  # error: PF0114
    @requires(lambda: amount > 0)  # error: PF0104
    @ensures(lambda self: self.helper() > 0)  # error: PF0114
    @ensures(lambda to: to < caller())  # error: PF0114
    @ensures(lambda self, amount: self.flags[amount])  # error: PF0203
    @succeeds(lambda old: old.supply > 0)  # error: PF0114
    @succeeds(lambda result: result > 0)  # error: PF0114
    @effects("storage.maps")  # error: PF0114
    @effects("runtime.closures")  # error: PF0114
    def mint(self, to: Address, amount: u64) -> u64:
        return total(self.flags)  # error: PF0206
