"""What translated code tells the search about the call that just ran."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claims import Condition

Comparison: TypeAlias = tuple[int, Any, Any]
"""A feature, and the two operands that gave it."""


Alarm: TypeAlias = tuple[str, Condition]
"""A contract's address, and a claim of it that seemed broken."""


class Site(NamedTuple):
    """A place with two outcomes. The solver can aim at one that names a comparison or a claim."""

    contract: str
    comparison: n.Assign | None = None
    claim: tuple[int, Condition] | None = None
    """With its position among the module's claims."""


@dataclass
class Probes:
    """A site's features are two numbers: twice its position for false, and one more for true."""

    sites: list[Site] = field(default_factory=list)
    hits: set[Hashable] = field(default_factory=set)
    comparisons: list[Comparison] = field(default_factory=list)
    alarms: list[Alarm] = field(default_factory=list)

    def add(self, site: Site) -> int:
        """Returns the feature for false."""
        self.sites.append(site)
        return 2 * len(self.sites) - 2

    def clear(self) -> None:
        self.hits.clear()
        self.comparisons.clear()
        self.alarms.clear()


class Unit:
    """The globals of one contract's translation.

    The source holds only numbers and names of our own: every name and text of the user's is a constant here.
    """

    def __init__(self, contract: str, probes: Probes) -> None:
        self.contract, self.probes = contract, probes
        self.globals: dict[str, Any] = {"hit": probes.hits.add, "log": probes.comparisons.append}

    def constant(self, value: object) -> str:
        if type(value) in (bool, int) and isinstance(value, int) and 0 <= value < 1 << 256:
            return repr(value)
        self.globals[name := f"k{len(self.globals)}"] = value
        return name

    def site(self, comparison: n.Assign | None = None, claim: tuple[int, Condition] | None = None) -> int:
        return self.probes.add(Site(self.contract, comparison, claim))

    def define(self, source: str) -> None:
        exec(compile(source, "<translated contract>", "exec"), self.globals)
