"""What one contract has stored, in chain-neutral values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero

Cell: TypeAlias = tuple[Value, ...]
"""The name of a state variable and, if that is a map, all the keys of one entry."""


@dataclass(frozen=True)
class Stored:
    types: Mapping[str, t.Type] = field(default_factory=dict)
    """Of each variable."""
    cells: Mapping[Cell, Value] = field(default_factory=dict)
    """Every variable that is no map, and every entry that exists."""
    vacant: tuple[Cell, ...] = ()
    """In a prediction, other entries to look at: those that were deleted, and those that a test asks for."""
    without_presence: frozenset[str] = frozenset()
    """The maps in which an entry of zero cannot be told from none, and so is left out."""
    problems: tuple[str, ...] = ()
    """What the chain holds that no variable accounts for, or that its type cannot hold."""
    unread: str | None = None
    """Why nothing was read."""
    unlisted: str | None = None
    """Why only the predicted entries were read, so that a stray write would go unseen."""

    def type_of(self, cell: Cell) -> t.Type:
        return t.map_shape(self.types[str(cell[0])])[1]

    def value(self, cell: Cell) -> Value:
        """As the contract reads it: an absent entry is zero."""
        return self.cells[cell] if cell in self.cells else zero(self.type_of(cell))

    def keys_of(self, variable: str) -> list[tuple[Value, ...]]:
        """Of the entries that exist, and of the vacant ones."""
        return [cell[1:] for cell in (*self.cells, *self.vacant) if cell[0] == variable]
