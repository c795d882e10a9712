"""An entry of the tool catalogue."""

from dataclasses import dataclass

from proofforge.harnesses.tools.recipes import Recipe


@dataclass(frozen=True)
class Tool:
    name: str
    summary: str
    recipe: Recipe
    optional: bool = False
    """No default executor needs it, so a bare `proofforge tools install` leaves it out."""

    @property
    def needs(self) -> str:
        """The program that must be on PATH to install this tool."""
        return self.recipe.program
