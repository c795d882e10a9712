"""Turns what a search has found into few and short sequences, for the slower judges."""

from collections.abc import Hashable
from typing import Final

from proofforge.testkit.fuzz.actions import SetUp, Steps, not_before, set_up_of
from proofforge.testkit.fuzz.search.engine import Engine, State
from proofforge.testkit.fuzz.search.probes import Alarm
from proofforge.testkit.fuzz.search.tree import Node

Covering = tuple[Node, frozenset[Hashable]]

_LONGEST: Final = 80


class Extracts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def shortened(self, steps: Steps, alarm: Alarm) -> Steps:
        """Without the calls that the alarm does not need."""
        first = len(set_up_of(steps))
        before = None
        while before != len(steps):
            before = run = len(steps)
            while run := run // 2:
                at = first
                while at + run < len(steps):
                    fewer = steps[:at] + steps[at + run :]
                    self._run(self._engine.empty, fewer)
                    steps, at = (fewer, at) if alarm in self._engine.probes.alarms else (steps, at + run)
        return steps

    def packed(self, waiting: list[Covering]) -> Steps:
        """One sequence that reaches the features of as many as it can. Those are taken out of `waiting`."""
        waiting.sort(key=lambda each: each[0].depth)
        steps = (node := waiting.pop()[0]).steps
        state, reached = self._run(self._engine.empty, steps)
        if not node.changed and isinstance(node.action, SetUp):
            return steps
        for covering in list(waiting):
            node, features = covering
            calls: Steps = tuple(step for step in node.steps if not isinstance(step, SetUp))
            for extra in ((), calls[-1:], calls):
                extra = tuple(not_before(step, steps[-1].clock) for step in extra)
                if extra and len(steps) + len(extra) > _LONGEST:
                    break
                later, more = self._run(state, extra)
                if features <= reached | more:
                    steps, reached, state = steps + extra, reached | more, later
                    waiting.remove(covering)
                    break
        return steps

    def _run(self, state: State, steps: Steps) -> tuple[State, set[Hashable]]:
        reached: set[Hashable] = set()
        for step in steps:
            state = self._engine.perform(state, step)[0]
            reached |= self._engine.probes.hits
        return state, reached
