"""What is known at a point of a function, in terms of numbered values.

A local can be assigned again but a numbered value never changes, so a fact about values stays true
for all the code that it dominates. Facts are logged, so that leaving a branch undoes them cheaply.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.passes import intervals
from proofforge.compiler.passes.intervals import Interval
from proofforge.compiler.passes.linear import Linear, Proof, extent

_MOST_CELLS = 32
"""Of one variable, so that a store costs constant time."""
_MOST_BOUNDS = 16
"""That are kept about one value."""
_serials = count()


@dataclass(eq=False, slots=True)
class Numbered:
    """One value of a run. Two are the same object only if they are sure to be equal."""

    type: t.Type
    constant: n.Const | None = None
    test: "Test | None" = None
    """For a bool, what it says."""
    implies: "tuple[bool, Numbered, bool, Numbered] | None" = None
    """For the result of a short circuit: if it has this truth, then that condition had that truth, and
    the branch that ran gave the last value."""
    sum: "Sum | None" = None
    """For an integer, what it is exactly, in terms of values that have no such sum."""
    cases: "tuple[Case, ...]" = ()
    """The ways in which it can have come about. The values that one branch joins share theirs."""
    serial: int = field(default_factory=_serials.__next__)


Sum: TypeAlias = Linear[Numbered]


@dataclass(eq=False, slots=True)
class Case:
    changes: "Changes"
    bounds: list[Sum]

    def equate(self, one: Sum, other: Sum) -> None:
        self.bounds += [one.minus(other), other.minus(one)]


@dataclass(frozen=True, slots=True)
class Test:
    """`left op right` for EQ, LT or LE, or its negation."""

    op: n.CompareOp
    left: Numbered
    right: Numbered
    negated: bool = False


Path: TypeAlias = tuple[str | Numbered, ...]
LENGTH = "#"
"""The last step of the path of a `List`'s length, which no write to an item changes."""
Changes: TypeAlias = dict[Hashable, Any]


def largest(type_: t.Type) -> int | None:
    """The top of the range of a type that has one."""
    if isinstance(type_, t.IntType):
        return type_.max
    return (
        1
        if isinstance(type_, t.BoolType)
        else len(type_.members) - 1
        if isinstance(type_, t.EnumType)
        else None
    )


class Facts:
    def __init__(self) -> None:
        self._known: Changes = {}
        self._log: list[tuple[Hashable, Any]] = []
        self._constants: dict[n.Const, Numbered] = {}

    def mark(self) -> int:
        return len(self._log)

    def undo(self, mark: int) -> Changes:
        """Forgets what was learnt since the mark, and returns it for `redo`."""
        changes = {key: self._known[key] for key, _ in self._log[mark:]}
        self._known.update(reversed(self._log[mark:]))
        del self._log[mark:]
        return changes

    def redo(self, changes: Changes) -> None:
        for key, fact in changes.items():
            self._set(key, fact)

    # Locals

    def value(self, atom: n.Atom) -> Numbered:
        if isinstance(atom, n.Const):
            if atom not in self._constants:
                self._constants[atom] = Numbered(atom.type, atom)
            return self._constants[atom]
        value: Numbered | None = self._known.get(atom.name)
        return value or self.bind(atom, Numbered(atom.type))

    def bind(self, var: n.Var, value: Numbered) -> Numbered:
        self._set(var.name, value)
        holder = self.atom(value)
        # Readers of generated source would rather see the author's name than a temporary.
        if holder is None or (isinstance(holder, n.Var) and holder.name[0] == "." != var.name[0]):
            self._set(("holder", value), var)
        return value

    def forget(self, var: n.Var) -> None:
        self._set(var.name, None)
        self.forget_cells(var)

    def atom(self, value: Numbered) -> n.Atom | None:
        """A constant, or a local that holds the value now."""
        if value.constant:
            return value.constant
        known: Interval | None = self._known.get(("range", value))
        if known and known.single:
            return n.Const(bool(known.low) if value.type == t.BOOL else known.low, value.type)
        holder: n.Var | None = self._known.get(("holder", value))
        return holder if holder and self._known.get(holder.name) is value else None

    # Computations and memory

    def computed(self, recipe: Hashable) -> Numbered | None:
        value: Numbered | None = self._known.get(("result", recipe))
        return value

    def remember(self, recipe: Hashable, value: Numbered) -> None:
        self._set(("result", recipe), value)

    def cell(self, root: n.Var | n.State, path: Path) -> Numbered | None:
        return self._cells(root).get(path)

    def set_cell(self, root: n.Var | n.State, path: Path, value: Numbered) -> None:
        recent = list(self._cells(root).items())[1 - _MOST_CELLS :]
        self._set(("cells", root), dict([*recent, (path, value)]))

    def copy_cells(self, source: n.Var, target: n.Var) -> None:
        self._set(("cells", target), self._cells(source))

    def forget_cells(self, root: n.Var | n.State, written: Path = ()) -> None:
        if cells := self._cells(root):
            kept = {path: value for path, value in cells.items() if any(map(self._differ, path, written))}
            self._set(("cells", root), kept)

    # Ranges and relations

    def range(self, value: Numbered) -> Interval:
        if value.constant:
            assert isinstance(value.constant.value, int)
            return Interval(int(value.constant.value), int(value.constant.value))
        return self._known.get(("range", value)) or Interval(0, largest(value.type) or 0)

    def held_by(self, var: n.Var) -> tuple[Numbered, Interval] | None:
        """None if nothing is known, in which case the local may not even be assigned."""
        value: Numbered | None = self._known.get(var.name)
        return (value, self.range(value)) if value else None

    def narrow(self, value: Numbered, low: int, high: int) -> None:
        old = self.range(value)
        new = Interval(max(low, old.low), min(high, old.high))
        # An empty range means that this code cannot be reached, where the old range is as good.
        if new.low <= new.high and not value.constant:
            self._set(("range", value), new)

    def decide(self, test: Test) -> bool | None:
        op, left, right = test.op, test.left, test.right
        answer: bool | None = self._known.get((op, left, right))
        if left is right:
            answer = op is not n.CompareOp.LT
        elif answer is None and largest(left.type) is not None:
            answer = intervals.compare(op, self.range(left), self.range(right))
            if answer is None and isinstance(left.type, t.IntType):
                answer = self._decide_by_proof(op, self.sum(right).minus(self.sum(left)))
        elif answer is None and left.constant and right.constant and op is n.CompareOp.EQ:
            answer = False
        return None if answer is None else answer != test.negated

    def _decide_by_proof(self, op: n.CompareOp, gap: Sum) -> bool | None:
        """`gap` is the right side less the left."""
        if op is n.CompareOp.EQ:
            if not gap.terms:
                return gap.constant == 0
            return False if self.proves(gap.shifted(-1)) or self.proves(gap.scaled(-1).shifted(-1)) else None
        gap = gap.shifted(-(op is n.CompareOp.LT))
        return True if self.proves(gap) else False if self.proves(gap.scaled(-1).shifted(-1)) else None

    def sum(self, value: Numbered) -> Sum:
        if value.constant:
            return Linear({}, self.range(value).low)
        return value.sum or Linear({value: 1})

    def proves(self, goal: Sum) -> bool:
        """Whether the sum is sure not to be negative."""
        return Proof(self).shows(goal)

    def assume_bound(self, fact: Sum) -> None:
        """Learns that the sum is not negative."""
        least, most = extent(fact, self)
        if least >= 0:
            return
        for value, factor in fact.terms.items():
            low, high = self.range(value)
            if most < abs(factor) * (high - low):
                room = most // abs(factor)
                self.narrow(value, *((high - room, high) if factor > 0 else (low, low + room)))
            if len(fact.terms) > 1 and fact not in self.bounds_on(value):
                self._set(("bounds", value), (fact, *self.bounds_on(value)[: _MOST_BOUNDS - 1]))

    def bounds_on(self, value: Numbered) -> tuple[Sum, ...]:
        return self._known.get(("bounds", value)) or ()

    def in_each_case(self, value: Numbered) -> Iterator[None] | None:
        is_open = not value.cases or self._known.get(("split", value.cases))
        return None if is_open else self._split(value.cases)

    def _split(self, cases: tuple[Case, ...]) -> Iterator[None]:
        for case in cases:
            mark = self.mark()
            self.redo(case.changes)
            self._set(("split", cases), True)
            for fact in case.bounds:
                self.assume_bound(fact)
            yield
            self.undo(mark)

    def assume(self, condition: Numbered, holds: bool) -> None:
        is_news = not self.range(condition).single
        self.narrow(condition, holds, holds)
        if is_news and condition.implies and condition.implies[0] == holds:
            self.assume(*condition.implies[1:3])
            self.assume(condition.implies[3], holds)
        if not (test := condition.test):
            return
        holds ^= test.negated
        if test.op is n.CompareOp.EQ:
            self._assume_equality(test.left, test.right, holds)
        elif holds:
            self.assume_order(test.left, test.right, strict=test.op is n.CompareOp.LT)
        else:
            self.assume_order(test.right, test.left, strict=test.op is n.CompareOp.LE)

    def assume_order(self, low: Numbered, high: Numbered, strict: bool = False) -> None:
        self._set((n.CompareOp.LE, low, high), True)
        self._set((n.CompareOp.LT, high, low), False)
        if strict:
            self._set((n.CompareOp.LT, low, high), True)
            self._set((n.CompareOp.LE, high, low), False)
        if (most := largest(low.type)) is not None:
            self.narrow(low, 0, self.range(high).high - strict)
            self.narrow(high, self.range(low).low + strict, most)
        if isinstance(low.type, t.IntType):
            self.assume_bound(self.sum(high).minus(self.sum(low)).shifted(-strict))

    def _assume_equality(self, left: Numbered, right: Numbered, equal: bool) -> None:
        for one, other in ((left, right), (right, left)):
            self._set((n.CompareOp.EQ, one, other), equal)
            if largest(one.type) is None:
                continue
            mine, theirs = self.range(one), self.range(other)
            if equal:
                self.narrow(one, *theirs)
            elif theirs.single:
                self.narrow(one, mine.low + (mine.low == theirs.low), mine.high - (mine.high == theirs.low))
            if isinstance(one.type, t.IntType):
                gap = self.sum(other).minus(self.sum(one))
                if equal or self.proves(gap):
                    self.assume_bound(gap.shifted(-(not equal)))

    def _differ(self, one: str | Numbered, other: str | Numbered) -> bool:
        if isinstance(one, str) or isinstance(other, str):
            return one != other and (
                LENGTH in (one, other) or (isinstance(one, str) and isinstance(other, str))
            )
        return self.decide(Test(n.CompareOp.EQ, one, other)) is False

    def _cells(self, root: n.Var | n.State) -> dict[Path, Numbered]:
        return self._known.get(("cells", root)) or {}

    def _set(self, key: Hashable, fact: Any) -> None:
        self._log.append((key, self._known.get(key)))
        self._known[key] = fact
