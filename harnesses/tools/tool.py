"""An entry of the tool catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from proofforge.harnesses.tools.recipes import Recipe


@dataclass(frozen=True)
class Tool:
    name: str
    summary: str
    recipe: Recipe
    optional: bool = False
    """No default executor needs it, so a bare `proofforge tools install` leaves it out."""
    prepare: Callable[[Path], object] | None = None
    """Work on the installed folder that would otherwise delay the first use."""

    @property
    def needs(self) -> str:
        """The program that must be on PATH to install this tool."""
        return self.recipe.program
