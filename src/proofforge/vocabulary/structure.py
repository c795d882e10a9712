"""The base classes and decorators that give a contract its structure."""

from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar, dataclass_transform, overload

from proofforge.vocabulary import CompiledOnly
from proofforge.vocabulary.types import Address

F = TypeVar("F", bound=Callable[..., Any])


class Contract:
    """The base of a contract. Its annotated attributes are state, and start at zero."""

    def __init_subclass__(cls, *, release: Literal["reuse"] | None = None, upgradeable: bool = False) -> None:
        """`release="reuse"` demands a target on which released memory is used again.

        With `upgradeable=True`, the deployer can replace the code on every chain.
        """


@dataclass_transform()
class Struct:
    """The base of a record of named fields. Structs are values: they are never aliased."""

    def copy(self) -> Self:
        """An independent struct with the same fields."""
        raise CompiledOnly


@dataclass_transform()
class Event:
    """The base of something that `emit` can publish. At most three fields may be `Indexed`."""


class Interface:
    """The base of another contract's declaration. `Oracle(address).price()` calls it at once."""

    def __init__(self, address: Address, /) -> None: ...


def unchanged(function: F) -> F:
    """What every decorator of the vocabulary does under CPython."""
    return function


@overload
def entry(method: F, /) -> F: ...
@overload
def entry(*, name: str = ..., payable: bool = ..., confirm: bool = ...) -> Callable[[F], F]: ...
def entry(
    method: F | None = None, /, *, name: str = "", payable: bool = False, confirm: bool = True
) -> F | Callable[[F], F]:
    """Mark a method that anyone may call and that may write. `name` is its name on chain.

    With `confirm=False`, a site's sign-in key on NEAR may call it even though it reads `caller()`.
    """
    return method or unchanged


@overload
def view(method: F, /) -> F: ...
@overload
def view(*, name: str = ...) -> Callable[[F], F]: ...
def view(method: F | None = None, /, *, name: str = "") -> F | Callable[[F], F]:
    """Mark a method that anyone may call and that does not write, emit or read `caller()`."""
    return method or unchanged


def migrate(method: F, /) -> F:
    """Mark the method that runs once when this version replaces another, before any call reaches it."""
    return method
