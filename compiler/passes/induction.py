"""Finds what holds of a loop's variables in every round: guesses, and drops each guess that a round breaks.

A guess is assumed at the start of a round, and must be shown again wherever the round ends. What is left once
a whole round has broken none holds by induction.
"""

from collections.abc import Iterator, Mapping

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.passes.facts import Facts, Numbered, Sum
from proofforge.compiler.passes.intervals import Interval

_MOST_VARIABLES = 8
_MOST_STATEMENTS = 200
_MOST_ATTEMPTS = 5
_MOST_INNER_LEVELS = 1
"""Each attempt at a loop repeats all the attempts at those within it."""


class Induction:
    def __init__(self, facts: Facts, loop: n.Loop, count: Numbered, guesses: bool) -> None:
        """Made before the loop's changes are forgotten."""
        self._facts = facts
        self._count = count
        self._sites: dict[n.Var, list[tuple[n.Stmt, int]]] = {}
        for statement, repeats in _with_repeats(loop.body, 1):
            for var in () if isinstance(statement, n.Loop) else walk.targets(statement):
                self._sites.setdefault(var, []).append((statement, repeats))
        integers = (var for var in self._sites if isinstance(var.type, t.IntType))
        self._entry = {var: held for var in integers if (held := facts.held_by(var))}
        self._heads = {var: Numbered(var.type) for var in self._entry}
        self.position = Numbered(t.U64)
        self.assigned: dict[n.Var, Interval] = {}
        """All that the last attempt gave to each local."""
        self._guesses: list[Sum] = []
        self._broken: list[Sum] = []
        self._lost_at_breaks: list[Sum] = []
        self._head_ranges: dict[n.Var, Interval] = {}
        self._attempts = 0
        size = sum(1 for _ in walk.statements(loop.body))
        self._refines = guesses and size <= _MOST_STATEMENTS and _levels(loop.body) <= _MOST_INNER_LEVELS
        self._followed = list(self._entry)[:_MOST_VARIABLES] if self._refines else []
        if facts.range(count).high > 1:
            self._guesses = [guess for var in self._followed for guess in self._first_guesses(var)]

    def begin_round(self, repeats: bool) -> None:
        """In a loop that never repeats, the variables still have their first values."""
        self._attempts += 1
        self.assigned, self._broken, self._lost_at_breaks = {}, [], []
        self._facts.assume_order(self.position, self._count, strict=True)
        for var, head in self._heads.items() if repeats else ():
            self._facts.bind(var, head)
        for guess in self._guesses:
            self._facts.assume_bound(guess)
        self._head_ranges = {var: self._facts.range(head) for var, head in self._heads.items()}

    def note(self, var: n.Var, given: Interval) -> None:
        self.assigned[var] = given.hull(self.assigned.get(var, given))

    def end_round(self) -> None:
        self._broken += self._unproved(self._facts.sum(self.position).shifted(1))

    def leave_early(self) -> None:
        self._lost_at_breaks += self._unproved(self._facts.sum(self._count))

    def is_settled(self, increments: Mapping[int, int]) -> bool:
        """Whether the last attempt stands. `increments` has the most that each addition added in it."""
        if self._broken:
            kept = [guess for guess in self._guesses if guess not in self._broken]
            self._guesses = kept if self._attempts < _MOST_ATTEMPTS else []
            return False
        if not self._refines:
            return True
        self._refines = False
        more = [guess for var in self._followed for guess in self._later_guesses(var, increments)]
        self._guesses += more
        return not more

    def finish(self) -> None:
        """Learns what holds after the loop."""
        facts = self._facts
        for var, head in self._heads.items():
            facts.bind(var, head)
            facts.narrow(head, *self._all_values(var))
        for guess in self._guesses:
            if guess not in self._lost_at_breaks:
                facts.assume_bound(guess.substituted({self.position: facts.sum(self._count)}))

    def _unproved(self, rounds: Sum) -> list[Sum]:
        facts = self._facts
        now = {self._heads[var]: facts.sum(facts.value(var)) for var in self._followed}
        now[self.position] = rounds
        return [guess for guess in self._guesses if not facts.proves(guess.substituted(now))]

    def _all_values(self, var: n.Var) -> Interval:
        first = self._entry[var][1]
        return first.hull(self.assigned.get(var, first))

    def _moved(self, var: n.Var, slope: int) -> Sum:
        """How far the variable is above its first value, less `slope` for each round gone by."""
        facts = self._facts
        moved = facts.sum(self._heads[var]).minus(facts.sum(self._entry[var][0]))
        return moved.plus(facts.sum(self.position), -slope)

    def _first_guesses(self, var: n.Var) -> Iterator[Sum]:
        """Like the later ones, they hold before the first round by how they are made."""
        steps = [(_constant_step(site), repeats) for site, repeats in self._sites[var]]
        moves = [step * repeats for step, repeats in steps if step is not None]
        if len(moves) == len(steps):
            rise, fall = sum(max(move, 0) for move in moves), sum(min(move, 0) for move in moves)
            for slope in dict.fromkeys((fall, fall or rise)):
                yield self._moved(var, slope)
            for slope in dict.fromkeys((rise, rise or fall)):
                yield self._moved(var, slope).scaled(-1)
        elif var.type == t.U64:
            yield from (self._moved(var, 0).scaled(sign) for sign in (1, -1))
            yield self._moved(var, 1).scaled(-1)
            # An index that starts in bounds may stay there.
            room = self._facts.sum(self._count).minus(self._facts.sum(self._entry[var][0])).shifted(-1)
            if self._facts.proves(room):
                yield room.minus(self._moved(var, 0))
            for unknown, factor in self._facts.sum(self._entry[var][0]).terms.items():
                for fact in self._facts.bounds_on(unknown) if factor == 1 else ():
                    if fact.terms[unknown] < 0:
                        yield fact.plus(self._moved(var, 0), fact.terms[unknown])

    def _later_guesses(self, var: n.Var, increments: Mapping[int, int]) -> Iterator[Sum]:
        head, known, seen = self._facts.sum(self._heads[var]), self._head_ranges[var], self._all_values(var)
        if seen.high < known.high:
            yield head.scaled(-1).shifted(seen.high)
        if seen.low > known.low:
            yield head.shifted(-seen.low)
        if all(increment(site) is not None for site, _ in self._sites[var]):
            step = sum(increments.get(id(site), 0) * repeats for site, repeats in self._sites[var])
            if self._entry[var][1].high + step * (self._facts.range(self._count).high - 1) < known.high:
                yield self._moved(var, step).scaled(-1)


def increment(statement: n.Stmt) -> n.Atom | None:
    """The `y` of `x = x + y`."""
    if not isinstance(statement, n.Assign) or not isinstance(total := statement.value, n.Binary):
        return None
    adds = total.op is n.BinaryOp.ADD and isinstance(total.left.type, t.IntType)
    return total.right if adds and total.left == statement.target else None


def _constant_step(statement: n.Stmt) -> int | None:
    if not isinstance(statement, n.Assign) or not isinstance(change := statement.value, n.Binary):
        return None
    sign, step = {n.BinaryOp.ADD: 1, n.BinaryOp.SUB: -1}.get(change.op), change.right
    if sign and change.left == statement.target and isinstance(step, n.Const) and isinstance(step.value, int):
        return sign * step.value
    return None


def _with_repeats(block: n.Block, repeats: int) -> Iterator[tuple[n.Stmt, int]]:
    for statement in block:
        yield statement, repeats
        for inner in walk.blocks(statement):
            yield from _with_repeats(
                inner, repeats * (statement.limit if isinstance(statement, n.Loop) else 1)
            )


def _levels(block: n.Block) -> int:
    depths = (isinstance(s, n.Loop) + _levels(inner) for s in block for inner in walk.blocks(s))
    return max(depths, default=0)
