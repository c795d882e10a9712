"""Takes the known differences out of a run, and keeps the port and its standard in step past them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeAlias

from proofforge.harnesses.protocol import Call, Inapplicable, Outcome
from proofforge.testkit.ports.conditions import Condition
from proofforge.testkit.scenario.script import Deployment, Expectation, Planned, Script

DEPLOYMENT: Final = "__init__"
CONTEXT: Final = ("port", "model", "last")
"""What a waiver's condition calls the two outcomes, and the latest calls before them."""

Steps: TypeAlias = Sequence[Planned]
Runner: TypeAlias = Callable[[Steps], Sequence[Outcome]]


@dataclass(frozen=True)
class WaiverUse:
    """What one waiver did in one run."""

    contract: str
    method: str
    when: str | None
    reason: str
    standard: str | None = None
    """The profile that it comes from."""
    matched: int = 0
    """How many steps it was for."""
    differed: tuple[int, ...] = ()
    """The positions of those at which it excused a difference."""

    @property
    def stale(self) -> bool:
        return self.matched > 0 and not self.differed


@dataclass(frozen=True)
class Waiver:
    unused: WaiverUse
    aspects: frozenset[str]
    condition: Condition | None
    inherited: bool = False
    """It was written for the port that is now the standard."""

    def sides(self, actual: Outcome, wanted: Outcome) -> tuple[Outcome, Outcome]:
        """That of the port which it was written for comes first."""
        return (wanted, actual) if self.inherited else (actual, wanted)

    def excuses(self, actual: Outcome, wanted: Outcome) -> frozenset[str]:
        """Those of the differences that it allows."""
        port, model = self.sides(actual, wanted)
        aspects = _differences(port, model)
        if "fails" not in aspects:
            return aspects & self.aspects
        way = "accepts" if port.failure is None else "refuses" if model.failure is None else "renames"
        return aspects if way in self.aspects else frozenset()


@dataclass(frozen=True)
class Occasion:
    """A step, with all that a waiver's condition may ask about it."""

    step: Planned
    actual: Outcome
    wanted: Outcome
    latest: Collection[Call]
    """Each caller's latest call of each method that succeeded on both sides."""


@dataclass(frozen=True)
class Held:
    """A trace, and what it must equal."""

    trace: Sequence[Outcome]
    standard: Sequence[Outcome] | None
    """At a waived step it holds the port's own outcome."""
    waivers: Sequence[WaiverUse] = ()
    excused: Mapping[int, Collection[str]] = field(default_factory=dict)
    """By position, the aspects in which `standard` is no longer what the scenario was written for."""
    without_ignored: Callable[[Script], Script] = lambda script: script

    def expecting(self, script: Script) -> Script:
        script = self.without_ignored(script)
        actions = (replace(a, expectation=self._left(a.positions[-1], a.expectation)) for a in script.actions)
        return replace(script, actions=tuple(actions))

    def _left(self, position: int, expectation: Expectation) -> Expectation:
        aspects = self.excused.get(position, ())
        if self.standard and "fails" in aspects:
            return Expectation(fails=self.standard[position].failure)
        dropped: dict[str, Any] = dict.fromkeys(aspects)
        return replace(expectation, **dropped)


class Side:
    """The trace of the port or of its standard, from which steps can be undone."""

    def __init__(self, steps: Steps, trace: Sequence[Outcome], run: Callable[[list[int]], Sequence[Outcome]]):
        """`run` takes the positions of the steps."""
        self.trace = list(trace)
        self._kept = list(range(len(steps)))
        self._run = run

    def undo(self, position: int) -> None:
        """What follows is then as if that step had failed."""
        self._kept.remove(position)
        self.run_again_after(position)

    def run_again_after(self, position: int) -> None:
        if position + 1 in self._kept:
            self.trace[position + 1 :] = self._run(self._kept)[self._kept.index(position + 1) :]


def hold(
    steps: Steps,
    port: Side,
    standard: Side,
    waivers: Sequence[Waiver],
    is_for: Callable[[Waiver, Occasion], bool],
) -> Held:
    """Waivers count up to the first difference that none of them excuses. Raises `Inapplicable`."""
    written_for, uses = list(standard.trace), [waiver.unused for waiver in waivers]
    read_by = written_for
    latest: dict[tuple[str, str, str], Call] = {}
    excused: dict[int, Collection[str]] = {}
    for position, step in enumerate(steps):
        if position >= min(len(port.trace), len(standard.trace)):
            break
        wanted = standard.trace[position]
        if [wanted] != read_by[position : position + 1] and _may_be_misread(port.trace[position], wanted):
            port.run_again_after(position - 1)
            read_by = list(standard.trace)
        actual = port.trace[position]
        aspects = _differences(actual, wanted)
        occasion = Occasion(step, actual, wanted, latest.values())
        matching = {at: waiver for at, waiver in enumerate(waivers) if is_for(waiver, occasion)}
        if isinstance(step, Call) and actual.failure is None and wanted.failure is None:
            latest[step.to, step.method, step.caller] = step
        if position < len(written_for):
            excused[position] = _differences(wanted, written_for[position]) - {"fault"}
        if aspects.difference(*(waiver.excuses(actual, wanted) for waiver in matching.values())):
            break
        for at, waiver in matching.items():
            differed = (position,) if waiver.excuses(actual, wanted) else ()
            uses[at] = replace(uses[at], matched=uses[at].matched + 1, differed=uses[at].differed + differed)
        if not aspects:
            continue
        excused[position] = aspects.union(excused.get(position, ()))
        standard.trace[position] = actual
        if (actual.failure is None) != (wanted.failure is None):
            if isinstance(step, Deployment):
                reasons = "; ".join(waiver.unused.reason for waiver in matching.values())
                raise Inapplicable(f"only one side can be deployed with these arguments: {reasons}")
            (port if actual.failure is None else standard).undo(position)
    return Held(port.trace, standard.trace, uses, excused)


def _may_be_misread(actual: Outcome, wanted: Outcome) -> bool:
    """A port's refunds, and failures that share a message, are read by a standard that undoing changes."""
    if actual.failure is not None and wanted.failure is not None:
        return actual.failure != wanted.failure
    return actual.failure == wanted.failure and actual.payments != wanted.payments


def _differences(one: Outcome, other: Outcome) -> frozenset[str]:
    """No waiver excuses a fault."""
    if one.fault is not None or other.fault is not None:
        return frozenset({"fault"})
    if one.failure != other.failure:
        return frozenset({"fails"})
    aspects = ("returns", "events", "payments")
    return frozenset(aspect for aspect in aspects if getattr(one, aspect) != getattr(other, aspect))
