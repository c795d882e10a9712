"""The search's engine, running a mutant and the original side by side."""

from collections.abc import Mapping
from typing import Any, Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import zero
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claims import Condition, ConditionKind
from proofforge.compiler.ir.module import Module
from proofforge.compiler.reference.world import Result
from proofforge.harnesses.protocol import MAIN, Call
from proofforge.harnesses.storage.contents import Cell
from proofforge.testkit.fuzz.actions import Action, addressee
from proofforge.testkit.fuzz.search.engine import Engine, State
from proofforge.testkit.fuzz.search.probes import Alarm
from proofforge.testkit.fuzz.trial import Case, Difference, Verdict
from proofforge.testkit.scenario.script import Deployment, Upgrading

DIFFERS: Final[Alarm] = (
    "",
    Condition(ConditionKind.INVARIANT, None, n.Const(True, t.BOOL), "as the original"),
)
"""Raised by a step on which a scenario could tell the two apart: by its outcome, or by its `state`."""


class Twins(Engine):
    """The probes are the mutant's. A state ends with the original's, or with None once they have differed."""

    def __init__(self, original: Engine, modules: Mapping[str, Module], base: Case) -> None:
        super().__init__(modules, base.upgrades)
        self._original = original
        self.empty = (*self.empty, original.empty)
        self.cells: list[Cell] = []
        """Of the last action's contract, those that it left different."""

    def perform(self, state: State, action: Action) -> tuple[State, Result]:
        own, model = state[:2], state[2]
        after, result = super().perform(own, action)
        later, self.cells = model, []
        if model is not None:
            later, expected = self._original.perform(model, action)
            if expected.fault is not None or result.fault is not None:
                return state, expected if result.fault is None else result
            if after[0] != later[0]:
                self.probes.hits.add((DIFFERS, addressee(action)))  # It may show at a later step.
                self.cells = self._differing(action, after[0], later[0])
            if self.cells or _shown(result) != _shown(expected):
                self.probes.alarms.append(DIFFERS)
                later = None if after is not own else model
        return state if after is own and later is model else (*after, later), result

    def check(self, case: Case) -> Verdict:
        """As a judge of the shrinker's."""
        state = self.empty
        for position, step in enumerate(case.steps):
            state, result = self.perform(state, step)
            if DIFFERS in self.probes.alarms:
                return Verdict(Difference(position, "mutant", "", ""))
            if result.fault is not None or (isinstance(step, Deployment) and result.failure is not None):
                break
        return Verdict(None)

    def _differing(self, action: Action, ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> list[Cell]:
        """As in a scenario, an absent entry is zero, and a peer's deployment has no `state`."""
        contract = addressee(action)[0]
        if not isinstance(action, Call | Upgrading) and not (
            isinstance(action, Deployment) and contract == MAIN
        ):
            return []
        cells = []
        for slot in {**theirs, **ours}:
            is_own = type(slot) is tuple and slot[0] == contract and slot[:2] in self.variables
            if is_own and ours.get(slot) != theirs.get(slot):
                absent = zero(t.map_shape(self.variables[slot[:2]])[1])
                cells += [slot[1:]] * (ours.get(slot, absent) != theirs.get(slot, absent))
        return cells


def _shown(result: Result) -> tuple[object, ...]:
    return result.failure, result.returns, result.events, result.payments, result.movements
