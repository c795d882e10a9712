"""Finds the first point at which a trace leaves the scenario's expectations or another trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.targets.model import Target
from proofforge.harnesses.protocol import Outcome
from proofforge.testkit.messages.wording import Wording
from proofforge.testkit.running.state import STATE, state_difference, unmet_state
from proofforge.testkit.scenario.script import Action, Expectation, Script

Trace = Sequence[Outcome]

SCENARIO = "expected"


@dataclass(frozen=True)
class Mismatch:
    position: int
    aspect: str
    """The scenario's key for it, or `fault`."""
    against: str
    expected: str
    actual: str
    claim: tuple[str, Span] | None = None
    """The contract and the place of a claim that is broken."""


@dataclass(frozen=True)
class Comparison:
    script: Script
    wording: Wording

    def first_mismatch(self, trace: Trace, model: Trace | None, model_name: str) -> Mismatch | None:
        """Holds every step against the scenario, and against `model`, the trace that it must equal."""
        for action in self.script.actions:
            for position in action.positions:
                outcome = trace[position] if position < len(trace) else Outcome(fault="it gave no outcome")
                if position == action.positions[-1]:
                    for aspect, expected, actual in self._unmet(action.method, action.expectation, outcome):
                        return Mismatch(
                            position,
                            "balances" if action.is_balance and aspect == "returns" else aspect,
                            SCENARIO,
                            expected,
                            actual,
                        )
                wanted = outcome if model is None else outcome_at(model, position)
                if wanted is None or not outcome.agrees_with(wanted):
                    aspect, expected, actual = disagreement(self.wording, action.method, wanted, outcome)
                    return Mismatch(position, aspect, model_name, expected, actual)
                if outcome.state is not None and (found := _in_state(action, position, wanted, outcome)):
                    return Mismatch(position, STATE, found[0] or model_name, *found[1])
                if action.key[0] != "step" and action.expectation.may_fail and outcome.failure is not None:
                    return None  # There is no contract for the steps to call.
        return None

    def over_budget(self, trace: Trace, target: Target) -> Mismatch | None:
        for action in self.script.actions:
            if outcome_at(trace, action.positions[-1]) is None:
                break  # A deployment that may fail has failed.
            ceiling, cost = action.expectation.budget.get(target.id), trace[action.positions[-1]].cost
            if ceiling is not None and (cost is None or cost > ceiling):
                actual = "no cost was measured" if cost is None else f"costs {cost:,} {target.cost_unit}"
                expected = f"a budget of {ceiling:,} {target.cost_unit}"
                return Mismatch(action.positions[-1], "budget", SCENARIO, expected, actual)
        return None

    def miscounted(self, trace: Trace) -> Mismatch | None:
        """`trace` comes from a build with allocator counters."""
        for action in self.script.actions:
            expected, counters = action.expectation.allocator, trace[action.positions[-1]].allocator
            actual = {name: getattr(counters, name, "not counted") for name in expected}
            if actual != expected:
                wanted, got = (
                    ", ".join(f"{k} = {n}" for k, n in each.items()) for each in (expected, actual)
                )
                return Mismatch(action.positions[-1], "allocator", SCENARIO, wanted, got)
        return None

    def _unmet(
        self, method: Method, expected: Expectation, outcome: Outcome
    ) -> Iterator[tuple[str, str, str]]:
        say = self.wording
        if expected.may_fail and outcome.failure is not None:
            return
        if outcome.fault is not None or outcome.failure != expected.fails:
            wanted = say.say_outcome(method, Outcome(expected.returns, failure=expected.fails))
            yield "fails" if outcome.fault is None else "fault", wanted, say.say_outcome(method, outcome)
        if expected.returns is not None and outcome.returns != expected.returns:
            wanted, actual = (say.say_value(method.result, each.returns) for each in (expected, outcome))
            yield "returns", f"returns {wanted}", f"returns {actual}"
        if expected.events is not None and (
            len(outcome.events) != len(expected.events)
            or any(
                seen not in readings for seen, readings in zip(outcome.events, expected.events, strict=True)
            )
        ):
            wanted = say.say_events((readings[-1] for readings in expected.events), emitters=False)
            yield "events", wanted, say.say_events(outcome.events, emitters=False)
        if expected.payments is not None and outcome.payments != expected.payments:
            yield "payments", say.say_payments(expected.payments), say.say_payments(outcome.payments)
        if expected.movements is not None and outcome.movements != expected.movements:
            yield "movements", say.say_movements(expected.movements), say.say_movements(outcome.movements)


def _in_state(
    action: Action, position: int, wanted: Outcome, outcome: Outcome
) -> tuple[str | None, tuple[str, str]] | None:
    """`SCENARIO` or None for the model, and what differs from that."""
    expected = action.expectation.state if position == action.positions[-1] else None
    if expected and (unmet := unmet_state(action.contract, expected, outcome)):
        return SCENARIO, unmet
    return (None, found) if (found := state_difference(wanted, outcome)) else None


def outcome_at(trace: Trace, position: int) -> Outcome | None:
    """A trace ends early after a fault or a failed deployment."""
    return trace[position] if position < len(trace) else None


def disagreement(
    say: Wording, method: Method, wanted: Outcome | None, actual: Outcome
) -> tuple[str, str, str]:
    """The first aspect in which two outcomes differ, and what each has there."""
    if (
        wanted is None
        or actual.fault is not None
        or wanted.fault is not None
        or wanted.failure != actual.failure
    ):
        aspect = "fails" if actual.fault is None else "fault"
        return aspect, say.say_outcome(method, wanted), say.say_outcome(method, actual)
    if wanted.returns != actual.returns:
        first, second = (f"returns {say.say_value(method.result, each.returns)}" for each in (wanted, actual))
        return "returns", first, second
    if wanted.events != actual.events:
        return "events", say.say_events(wanted.events), say.say_events(actual.events)
    if wanted.movements != actual.movements:
        return "movements", say.say_movements(wanted.movements), say.say_movements(actual.movements)
    return "payments", say.say_payments(wanted.payments), say.say_payments(actual.payments)
