"""What the oracle and its readers agree on."""

from typing import Final

from proofforge import Struct, u64, u128

PRICE_SCALE: Final = 10**8


class Quote(Struct):
    price: u128
    at: u64
