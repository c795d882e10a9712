"""Claims: what every run checks and `proofforge verify` proves. They never change the compiled bytes."""

from collections.abc import Callable
from typing import Any, TypeVar

from proofforge.vocabulary import CompiledOnly
from proofforge.vocabulary.structure import F, unchanged
from proofforge.vocabulary.types import Map

C = TypeVar("C", bound=type)
V = TypeVar("V")


def invariant(condition: Callable[..., object], /) -> Callable[[C], C]:
    """Claim that `lambda self: ...` holds after deployment and after every call."""
    return unchanged


def requires(condition: Callable[..., object], /) -> Callable[[F], F]:
    """Claim that the condition holds at each call of a helper; on an entrypoint, assume it."""
    return unchanged


def ensures(condition: Callable[..., object], /) -> Callable[[F], F]:
    """Claim that the condition holds after each call that succeeds. It may name `old` and `result`."""
    return unchanged


def succeeds(condition: Callable[..., object], /) -> Callable[[F], F]:
    """Claim that whenever the condition holds before a call, the call does not fail."""
    return unchanged


def effects(*capabilities: str) -> Callable[[F], F]:
    """Claim that the function uses no capability but these."""
    return unchanged


def cost(**ceilings: int) -> Callable[[F], F]:
    """Claim a worst-case cost for each named target, in that chain's own unit."""
    return unchanged


def total(values: Map[Any, V], field: Callable[[V], int] | None = None, /) -> int:
    """In a claim, the sum of a map's values, or of one field of them."""
    raise CompiledOnly


def held_value() -> int:
    """In a claim, what `send` may spend: all that calls have attached, this one too, less what was sent."""
    raise CompiledOnly
