"""The token that a standard is compiled for. `standards.py` replaces this file, which only mypy reads."""

from typing import Final

NAME: Final = "Vault share"
SYMBOL: Final = "vUSD"
DECIMALS: Final = 6
MAX_SUPPLY: Final = 2**64 - 1
