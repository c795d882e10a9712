"""A set of paths that have come to the same place, with the most that any of them has cost."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from proofforge.compiler.backends.solana.cost.flow import Flow
from proofforge.compiler.backends.solana.cost.knowledge import Knowledge, Word
from proofforge.compiler.backends.solana.cost.prices import Price


class Place(NamedTuple):
    flow: Flow
    at: int = 0
    size: int = 0
    """What the nearest call states."""
    turns: tuple[tuple[int, int], ...] = ()
    """The head of each loop that it is in, and how often control has come back there."""

    def order(self) -> tuple[tuple[int, int], ...]:
        """Every step leads to a later place."""
        ranks = self.flow.ranks
        return *((ranks[head], turn) for head, turn in self.turns), (ranks[self.at], 0)


class Entry(NamedTuple):
    """An entry of a map. Entries whose keys may be equal are apart here, and may be one in a run."""

    map: str
    keys: tuple[Word, ...]
    """In pieces of up to 8 bytes."""


@dataclass(slots=True)
class Paths:
    place: Place
    registers: list[Word]
    known: Knowledge
    price: Price = field(default_factory=Price)
    callers: tuple[tuple[Place, tuple[Word, ...]], ...] = ()
    """Each one's call, and the registers that it gets back."""
    entries: dict[int, Entry] = field(default_factory=dict)
    """Those that have been found, by their account's address."""

    def fork(self) -> Paths:
        return Paths(
            self.place, [*self.registers], self.known.copy(), self.price, self.callers, {**self.entries}
        )

    def order(self) -> tuple[object, ...]:
        return *(place.order() for place, _ in self.callers), self.place.order()

    def pay(self, units: int) -> None:
        self.price = self.price.plus(Price(units))

    def absorb(self, other: Paths) -> None:
        """`other` is at the same place."""
        pairs = list(zip(self._words(), other._words(), strict=True))
        words = iter(self.known.absorb(other.known, pairs))
        self.registers = [next(words) for _ in self.registers]
        self.callers = tuple((place, tuple(next(words) for _ in saved)) for place, saved in self.callers)
        self.price = self.price.or_else(other.price)
        self.entries |= other.entries

    def _words(self) -> list[Word]:
        return [*self.registers, *(word for _, saved in self.callers for word in saved)]
