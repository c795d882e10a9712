"""Sums of multiples of unknown integers, and a bounded search for a proof that one is not negative."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import gcd
from operator import itemgetter
from typing import Generic, Protocol, TypeVar

from proofforge.compiler.passes.intervals import Interval

_MOST_STEPS, _MOST_GOALS = 100, 16
"""Of a whole proof and of one of its cases, so that a check that has to stay costs constant time."""


class Unknown(Protocol):
    @property
    def serial(self) -> int:
        """Higher than that of anything it was computed from."""


U = TypeVar("U", bound=Unknown)


@dataclass(frozen=True, slots=True)
class Linear(Generic[U]):
    """In unbounded integers. As a fact or a goal, it says that the sum is at least zero."""

    terms: Mapping[U, int]
    constant: int = 0

    def plus(self, other: Linear[U], times: int = 1) -> Linear[U]:
        terms = dict(self.terms)
        for unknown, factor in other.terms.items():
            if total := terms.pop(unknown, 0) + times * factor:
                terms[unknown] = total
        return Linear(terms, self.constant + times * other.constant)

    def minus(self, other: Linear[U]) -> Linear[U]:
        return self.plus(other, -1)

    def shifted(self, amount: int) -> Linear[U]:
        return Linear(self.terms, self.constant + amount)

    def scaled(self, times: int) -> Linear[U]:
        terms = {unknown: factor * times for unknown, factor in self.terms.items()} if times else {}
        return Linear(terms, self.constant * times)

    def substituted(self, values: Mapping[U, Linear[U]]) -> Linear[U]:
        result = Linear({u: factor for u, factor in self.terms.items() if u not in values}, self.constant)
        for unknown, factor in self.terms.items():
            if unknown in values:
                result = result.plus(values[unknown], factor)
        return result


class Knowledge(Protocol[U]):
    def range(self, value: U) -> Interval: ...

    def bounds_on(self, value: U) -> Iterable[Linear[U]]:
        """Facts that mention it."""

    def in_each_case(self, value: U) -> Iterator[None] | None:
        """If it came about in one of several ways, yields once for each, with that way's facts assumed."""


def extent(sum_: Linear[U], known: Knowledge[U]) -> Interval:
    low = high = sum_.constant
    for unknown, factor in sum_.terms.items():
        least, most = known.range(unknown)
        low += factor * (least if factor > 0 else most)
        high += factor * (most if factor > 0 else least)
    return Interval(low, high)


class Proof(Generic[U]):
    """Takes the newest unknown out of the goal, with a fact or with its range, until ranges settle it.

    Facts lead round in circles, so it always goes on from the goal whose range looks best.
    """

    def __init__(self, known: Knowledge[U]) -> None:
        self._known = known
        self._steps = _MOST_STEPS

    def shows(self, first: Linear[U]) -> bool:
        goals: list[tuple[int, Linear[U]]] = []
        undecided: list[tuple[Linear[U], U]] = []
        tried: dict[frozenset[tuple[U, int]], int] = {}
        found: Iterable[Linear[U]] = (first,)
        while True:
            for goal in map(_reduced, found):
                low, high = extent(goal, self._known)
                if low >= 0:
                    return True
                terms = frozenset(goal.terms.items())
                if high >= 0 and (terms not in tried or tried[terms] < goal.constant):
                    tried[terms] = goal.constant
                    insort(goals, (100 * high // (high - low), goal), key=itemgetter(0))
            if not goals or len(undecided) == _MOST_GOALS or self._steps <= 0:
                return any(self._shows_by_cases(*each) for each in undecided if self._steps > 0)
            self._steps -= 1
            goal = goals.pop()[1]
            undecided.append((goal, max(goal.terms, key=lambda unknown: unknown.serial)))
            found = self._without(*undecided[-1])

    def _without(self, goal: Linear[U], unknown: U) -> Iterator[Linear[U]]:
        """Goals that each imply this one."""
        factor = goal.terms[unknown]
        yield goal.substituted({unknown: Linear({}, self._known.range(unknown)[factor < 0])})
        for fact in self._known.bounds_on(unknown):
            if fact.terms[unknown] * factor > 0:
                # The goal is a whole number, so it is enough that `weight` times it is above `-weight`.
                weight = abs(fact.terms[unknown])
                yield goal.scaled(weight).plus(fact, -abs(factor)).shifted(weight - 1)

    def _shows_by_cases(self, goal: Linear[U], unknown: U) -> bool:
        if (cases := self._known.in_each_case(unknown)) is None:
            return False
        shown = True
        for _ in cases:  # To the end, where the last one's assumptions are undone.
            shown = shown and self.shows(goal)
        return shown


def _reduced(goal: Linear[U]) -> Linear[U]:
    if (common := gcd(*goal.terms.values())) <= 1:
        return goal
    return Linear({u: factor // common for u, factor in goal.terms.items()}, goal.constant // common)
