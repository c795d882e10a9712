"""One try of the solver at one obligation: a proof, a confirmed counterexample, or the reason for neither."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import z3

from proofforge.compiler.claims.concrete import monitor
from proofforge.compiler.claims.concrete.evaluation import Moment, TooLarge
from proofforge.compiler.claims.decoding import Decoder
from proofforge.compiler.claims.results import ACTORS
from proofforge.compiler.claims.solver import Reply, solve
from proofforge.compiler.claims.subject import Obligation, Subject
from proofforge.compiler.claims.symbolic import logic
from proofforge.compiler.claims.symbolic.execution import Budget
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.transactions import (
    COARSE,
    EXACT,
    InductionStep,
    PayingStep,
    Transaction,
)
from proofforge.compiler.claims.witnesses import confirmed
from proofforge.compiler.ir.claims import ConditionKind


@dataclass(frozen=True)
class Proof:
    goal: Term
    """A valid formula, which says that the obligation holds."""


@dataclass(frozen=True)
class Doubt:
    reason: str
    suspect: bool = False
    """Whether it may be false in a way that random runs would not show."""


Attempt = Proof | monitor.Run | Doubt

_OUT_OF_TIME = Doubt("the solver ran out of time")
TOO_LONG = Doubt("a loop or a recursion is too long to unfold")
_UNCONFIRMED = Doubt(
    "the solver's counterexample does not hold on a real run; it knows hashes, signatures, powers and long "
    "texts only in part",
    suspect=True,
)


class Attempts:
    def __init__(self, subject: Subject, effort: float, inherited: frozenset[int] = frozenset()) -> None:
        """`inherited` are the old version's invariants that an upgrade may count on."""
        self.subject, self.effort, self.inherited = subject, effort, inherited
        self.attempt = functools.cache(self._attempt)
        self.quick_proof = functools.cache(self._quick_proof)
        self._step = functools.cache(self._encode)
        self._closed_world = functools.cache(lambda step: step.totals.closed_world())
        self._details = functools.cache(lambda step: [detail() for detail in tuple(step.symbols.details)])

    def never(
        self, entrypoint: str, event: Callable[[Transaction], Term], invariants: frozenset[int]
    ) -> bool:
        """Whether it is proved that no call from a state that has the invariants brings the event about."""
        for step in self._steps(entrypoint):
            if isinstance(step, InductionStep):
                formulas = [*step.given(sorted(invariants)), event(step.call)]
                if solve(formulas, self.effort / 4).impossible:
                    return True
        return False

    def _quick_proof(self, obligation: Obligation, invariants: frozenset[int]) -> Proof | None:
        """With a small part of the budget, and at a cost that does not grow with the other claims."""
        if self.subject.callbacks(obligation):
            step = self._step(obligation, COARSE)
        else:
            step = self._encode(obligation.entrypoint, COARSE, invariants | {obligation.claim})
        if isinstance(step, Doubt) or obligation.claim in step.call.unsupported:
            return None
        given, kept = step.given(sorted(invariants)), step.keeps(obligation.claim)
        return (
            _proof(given, kept) if solve([*given, logic.negated(kept)], self.effort / 10).impossible else None
        )

    def _encode(
        self, of: str | Obligation, budget: Budget, claims: frozenset[int] | None = None
    ) -> InductionStep | Doubt:
        """An entrypoint's body, or for one obligation the body and the callbacks of its payees."""
        try:
            if isinstance(of, Obligation):
                return PayingStep(self.subject, of, budget, self.inherited)
            return InductionStep(self.subject, self.subject.functions[of], budget, claims, self.inherited)
        except Unsupported as error:
            return Doubt(f"no formula was made, since {error}")

    def _steps(self, entrypoint: str) -> Iterator[InductionStep | Doubt]:
        yield (coarse := self._step(entrypoint, COARSE))
        if isinstance(coarse, Doubt) or coarse.call.execution.summarised:
            yield self._step(entrypoint, EXACT)

    def _attempt(self, obligation: Obligation, invariants: frozenset[int]) -> Attempt:
        outcome: Attempt = _OUT_OF_TIME
        for step in self._steps(obligation.entrypoint):
            if isinstance(step, Doubt):
                outcome = step
            elif reason := step.call.unsupported.get(obligation.claim):
                outcome = Doubt(f"no formula was made, since {reason}")
            elif not isinstance(outcome := self._solve(step, obligation.claim, invariants), Doubt):
                break
        footprint = self.subject.footprints[obligation.entrypoint]
        is_liveness = self.subject.conditions[obligation.claim].role is ConditionKind.SUCCEEDS
        needs_others = footprint.asks or footprint.pays or footprint.moves_assets
        if isinstance(outcome, Doubt) and is_liveness and needs_others:
            return replace(outcome, suspect=True)  # In random runs, no peer fails and no payee refuses.
        if isinstance(outcome, monitor.Run) or not self.subject.callbacks(obligation):
            return outcome
        # No random run has a payee that calls back, so none may count for the claim.
        outcome = self._despite_payees(obligation, invariants) if isinstance(outcome, Proof) else outcome
        return replace(outcome, suspect=True) if isinstance(outcome, Doubt) else outcome

    def _despite_payees(self, obligation: Obligation, invariants: frozenset[int]) -> Proof | Doubt:
        culprits = [entry.name for entry in self.subject.callbacks(obligation)]
        for budget in (COARSE, EXACT):
            step = self._step(obligation, budget)
            if isinstance(step, PayingStep) and obligation.claim not in step.call.unsupported:
                given, kept, reply = self._ask(step, obligation.claim, invariants)
                if reply.impossible:
                    return _proof(given, kept)
                if (model := reply.model) is not None:
                    lost = (name for name, each in step.survives.items() if _is_false(model, each))
                    culprits = list(lost) or culprits
        pays = self.subject.footprints[obligation.entrypoint].pays
        who = "on the EVM a payee" if pays else "on CosmWasm a token"
        return Doubt(
            f"it holds when the body ends, but {who} may call `{'` or `'.join(culprits)}` "
            f"before `{obligation.entrypoint}` returns, and that is not proved to keep it"
        )

    def _ask(
        self, step: InductionStep, claim: int, invariants: frozenset[int]
    ) -> tuple[list[Term], Term, Reply]:
        """What is given, what is to follow from it, and the solver's search for a case where it does not."""
        given, kept = step.given(sorted(invariants)), step.keeps(claim)
        reply = solve([*given, logic.negated(kept)], self.effort)
        if reply.model is not None and step.symbols.details:
            given += self._details(step)
            reply = solve([*given, logic.negated(kept)], self.effort)
        return given, kept, reply

    def _solve(self, step: InductionStep, claim: int, invariants: frozenset[int]) -> Attempt:
        given, kept, reply = self._ask(step, claim, invariants)
        if reply.impossible:
            return _proof(given, kept)
        if reply.model is None:
            return _OUT_OF_TIME
        formulas = [*given, logic.negated(kept), *self._closed_world(step)]
        confirm = functools.partial(self._confirm, step, claim, invariants)
        actors = ACTORS if step.call.function is self.subject.init else ACTORS[1:]
        if run := confirmed(step.symbols, formulas, confirm, self.effort, actors):
            return run
        return TOO_LONG if step.call.execution.summarised else _UNCONFIRMED

    def _confirm(
        self, step: InductionStep, claim: int, invariants: frozenset[int], decoder: Decoder
    ) -> monitor.Run | None:
        subject = owner = self.subject
        if step.call.function is subject.init:
            invariants = frozenset()
        elif subject.old and step.call.function is subject.migration:
            owner, invariants = subject.old, self.inherited
        decoder.name_peers([step.call])
        call = decoder.step(step.call)
        state = dict(slot for name, root in step.state.items() for slot in decoder.slots(name, root))
        earlier = decoder.message(step.earlier)
        try:
            for each in invariants:
                if not Moment(owner.scopes[each], earlier, state).holds(owner.conditions[each].term):
                    return None
        except TooLarge:
            return None
        run = monitor.run(subject, state, call)
        return run if claim in run.broken else None


def _is_false(model: Any, formula: Term) -> bool:
    return bool(z3.is_false(model.eval(logic.lifted(formula), model_completion=True)))


def _proof(given: list[Term], kept: Term) -> Proof:
    return Proof(z3.Implies(logic.lifted(logic.both(*given)), logic.lifted(kept)))
