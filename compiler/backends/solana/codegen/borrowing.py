"""Finds the loaded values that can stay where they lie, because nothing writes there while they are used."""

from collections import Counter
from itertools import islice
from typing import Final

from proofforge.compiler.backends.solana.planning.aliases import Aliases
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk

WINDOW: Final = 64
"""How many statements are searched for a value's last use."""


class Reads:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self.counts = Counter(name for statement in aliases.statements for name in self._by(statement))

    def all_precede_writes(self, value: n.Var, source: n.Place, following: n.Block) -> bool:
        unseen = self.counts[value.name]
        for statement in islice(walk.statements(following), WINDOW):
            # A store copies its value whole, to the same bytes or to others, so it may be the last use.
            is_store = isinstance(statement, n.Store)
            # A loop's later turns come after all of its writes.
            within = walk.statements((statement,)) if isinstance(statement, n.Loop) else (statement,)
            writes = any(_may_write(each, source) for each in within)
            if is_store or not writes:
                unseen -= self._by(statement).count(value.name)
            if writes or not unseen:
                break
        return not unseen

    def _by(self, statement: n.Stmt) -> list[str]:
        if isinstance(statement, n.Assign) and statement.target.name in self._aliases.origins:
            return []
        origins = map(self._aliases.origin, walk.operands(statement))
        return [atom.name for atom in origins if isinstance(atom, n.Var)]


def _may_write(statement: n.Stmt, source: n.Place) -> bool:
    """Any statement that is not listed here may, such as a call."""
    if isinstance(statement, n.Store):
        return statement.place.root.name == source.root.name
    if isinstance(statement, n.Assign | n.Loop):
        return source.root in walk.targets(statement)
    return not isinstance(statement, n.Assert | n.If | n.Emit | n.Return | n.Break | n.Continue | n.Fail)
