"""The chains' real tokens, as contracts see them."""

from typing import TypeVar

from typing_extensions import TypeAliasType

from proofforge.vocabulary import CompiledOnly
from proofforge.vocabulary.types import Address, u128

Name = TypeVar("Name", bound=str)

Paid = TypeAliasType("Paid", int, type_params=(Name,))
"""`Paid[Literal["usd"]]` is a u128 parameter of an entry: what the caller hands over of that asset."""


class Asset:
    """Somebody else's token, of the chain's own standard. `__init__` binds it, once."""

    def held(self) -> u128:
        """What was paid in, less what was sent or burnt. Gifts from outside a call do not count."""
        raise CompiledOnly

    def send(self, to: Address, amount: u128) -> None:
        """Goes out after the body. Fails with InsufficientFunds above `held()`."""
        raise CompiledOnly


class Issued(Asset):
    """The contract's own token, which wallets and exchanges know by the chain's own standard."""

    def __init__(self, *, name: str, symbol: str, decimals: int, max_supply: int = 2**64 - 1) -> None: ...

    def mint(self, to: Address, amount: u128) -> None:
        """Fails with Overflow past `max_supply`."""
        raise CompiledOnly

    def burn(self, amount: u128) -> None:
        """Of what the contract holds. Fails with InsufficientFunds above `held()`."""
        raise CompiledOnly

    def supply(self) -> u128:
        """What was minted, less what was burnt."""
        raise CompiledOnly
