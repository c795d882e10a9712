"""Turn flat Yul into expression trees: drop unread values, and move each value read once into its reader."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf

from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS, EVERYTHING, HALTING, only_reads
from proofforge.compiler.backends.evm.syntax.flow import Liveness, stack_need

_MAX_NEED = 4
"""A tree that takes more stack slots than this keeps its own variable."""
_MAX_CALLS = 24
_MOST_PASSED = 2
"""Variables that a value of several operands may move past, since all its operands live that much longer."""


def build_trees(function: y.Function) -> y.Function:
    """Relies on how code is generated: names are unique, and only a statement's root call has effects."""
    if any(statement == y.Exit("break") for statement in y.walk(function.body)):
        function = replace(function, body=_drop_unwanted(function.body, Liveness(function, HALTING)))
    reads: Counter[str] = Counter(function.results)
    assigned: set[str] = set()
    for statement in y.walk(function.body):
        reads.update(y.variables(y.operand(statement)))
        if isinstance(statement, y.Assign):
            assigned.update(statement.names)
    body = _drop_unread(function.body, reads)
    return replace(function, body=_Joiner(reads, assigned).block(body, {})[0])


def _drop_unwanted(block: y.Block, liveness: Liveness) -> y.Block:
    """A `break` assigns all of a loop's variables, of which few are wanted afterwards."""
    return tuple(
        y.rebuild(statement, lambda expr: expr, lambda inner: _drop_unwanted(inner, liveness))
        for statement in block
        if not isinstance(statement, y.Assign)
        or not liveness.after(statement).isdisjoint(statement.names)
        or not all(map(only_reads, y.callees(statement.value)))
    )


def _drop_unread(block: y.Block, reads: Counter[str]) -> y.Block:
    kept: list[y.Statement] = []
    for statement in reversed(block):
        if isinstance(statement, y.Let | y.Assign):
            value = statement.value
            if not any(reads[name] for name in statement.names) and (
                not isinstance(value, y.Call) or only_reads(value.name)
            ):
                reads.subtract(y.variables(value))
                continue
            if isinstance(statement, y.Assign):
                # An assignment that stays needs its declaration, even if its last reader goes.
                reads.update(statement.names)
        elif y.nested(statement):
            statement = y.rebuild(statement, lambda expr: expr, lambda inner: _drop_unread(inner, reads))
        kept.append(statement)
    return tuple(reversed(kept))


@dataclass(frozen=True, slots=True)
class _Movable:
    value: y.Expr
    sources: set[str]
    """What must stay unwritten for it to move."""
    block: list[y.Statement | None]
    position: int
    deadline: float
    """How many variables the function may have declared by the time that it is read."""


class _Joiner:
    def __init__(self, reads: Counter[str], assigned: set[str]) -> None:
        self.reads = reads
        self.assigned = assigned
        self.declared = 0

    def block(self, block: y.Block, movable: dict[str, _Movable]) -> tuple[y.Block, set[str]]:
        """The joined block, and the variables and regions that it writes."""
        out: list[y.Statement | None] = []
        written: set[str] = set()
        writes: set[str] = set()

        def take(name: str) -> y.Expr:
            if (found := movable.pop(name, None)) is None or self.declared > found.deadline:
                return name
            found.block[found.position] = None
            return found.value

        def inner(body: y.Block, offered: Mapping[str, _Movable]) -> y.Block:
            joined, changed = self.block(body, dict(offered))
            (written if offered and body and isinstance(body[-1], y.Exit) else writes).update(changed)
            return joined

        for statement in block:
            writes.clear()
            if isinstance(statement, y.For):
                # All of it runs on every turn, so nothing moves into it.
                joined = y.rebuild(statement, lambda expr: expr, lambda body: inner(body, {}))
            else:
                joined = y.rebuild(statement, lambda e: y.substitute(e, take), lambda b: inner(b, movable))
            value = y.operand(joined)
            if isinstance(value, y.Call):
                writes.update(BUILTINS[value.name].writes if value.name in BUILTINS else EVERYTHING)
            if isinstance(joined, y.Assign):
                writes.update(joined.names)
            for name in [name for name, each in movable.items() if writes & each.sources] if writes else ():
                del movable[name]
            written |= writes
            if isinstance(joined, y.Let):
                name = joined.names[0]
                if value is not None and (sources := self._sources(name, value)) is not None:
                    patience = _MOST_PASSED if len(set(y.variables(value))) > 1 else inf
                    movable[name] = _Movable(value, sources, out, len(out), self.declared + patience)
                else:
                    self.declared += 1
            out.append(joined)
        return tuple(statement for statement in out if statement is not None), written

    def _sources(self, name: str, value: y.Expr) -> set[str] | None:
        """What must stay unwritten for the value to move, or None if it may not move."""
        if self.reads[name] != 1 or name in self.assigned:
            return None
        calls = y.callees(value)
        if len(calls) > _MAX_CALLS or not all(map(only_reads, calls)) or stack_need(value) > _MAX_NEED:
            return None
        return self.assigned.intersection(y.variables(value)).union(*(BUILTINS[used].reads for used in calls))
