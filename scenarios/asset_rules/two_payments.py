"""An entry that is paid in two tokens, which a base binds."""

from typing import Literal

from proofforge import Asset, Contract, Paid, entry


class HoldsTwo:
    a: Asset
    b: Asset

    def __init__(self, second: Asset, first: Asset) -> None:
        self.a = first
        self.b = second


class TwoPayments(HoldsTwo, Contract):
    def __init__(self, a: Asset, b: Asset) -> None:
        super().__init__(b, a)

    @entry
    def pair(self, a: Paid[Literal["a"]], b: Paid[Literal["b"]]) -> None:
        assert b == 2 * a, "Unequal"
