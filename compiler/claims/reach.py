"""Looks for a sequence of calls from deployment that breaks a claim, by solving for all its steps at once."""

from typing import Any, Final

from proofforge.compiler import types as t
from proofforge.compiler.claims.concrete import monitor
from proofforge.compiler.claims.concrete.walks import START
from proofforge.compiler.claims.results import Step
from proofforge.compiler.claims.solver import solve
from proofforge.compiler.claims.subject import Obligation, Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.symbols import Symbols
from proofforge.compiler.claims.symbolic.totals import Totals
from proofforge.compiler.claims.symbolic.transactions import (
    Environment,
    Transaction,
    any_environment,
    empty_state,
)
from proofforge.compiler.claims.witnesses import Decoder, confirmed
from proofforge.compiler.ir.module import Function
from proofforge.compiler.ir.nodes import EnvKey

MOST_CALLS: Final = 6
"""After the deployment."""

_BUDGET: Final = 1_500
# What every chain's clock and every actor's purse can do.
_LIMITS: Final = {
    EnvKey.BLOCK_TIME: (START.time, 2**32 - 1),
    EnvKey.BLOCK_HEIGHT: (START.height, 2**31 - 1),
    EnvKey.ATTACHED_VALUE: (0, 10**20),
}


def find_sequence(subject: Subject, obligation: Obligation, effort: float) -> tuple[Step, ...] | None:
    """One of the shortest."""
    try:
        return _Search(subject, obligation, effort).run()
    except (Unsupported, RecursionError):
        return None


class _Search:
    def __init__(self, subject: Subject, obligation: Obligation, effort: float) -> None:
        self.subject, self.obligation, self.effort = subject, obligation, effort
        self.symbols = Symbols()
        self.totals = Totals(self.symbols)
        self.state = empty_state(subject)
        self.history: list[tuple[Term, list[Transaction]]] = []
        """For each step so far, the calls that it may be and the unknown that says which."""
        self.formulas: list[Term] = []

    def run(self) -> tuple[Step, ...] | None:
        subject, last = self.subject, self.subject.functions[self.obligation.entrypoint]
        if last is subject.init:
            return self._ending_with(last, self._environment(None))[0]
        writers = [entry for entry in subject.entries if subject.written_by(entry.body)]
        self._extend([subject.init], now := self._environment(None))
        for _ in range(MOST_CALLS):
            steps, gave_up = self._ending_with(last, now := self._environment(now))
            if steps or gave_up or not writers:
                return steps
            self._extend(writers, now)
        return None

    def _environment(self, after: Environment | None) -> Environment:
        now = any_environment(self.symbols, payable=True, after=after)
        self.formulas += [
            logic.both(low <= now[key], now[key] <= high) for key, (low, high) in _LIMITS.items()
        ]
        self.formulas.append(now[EnvKey.CALLER] != values.SELF)
        return now

    def _call(self, function: Function, now: Environment) -> Transaction:
        now = now if function.payable else {**now, EnvKey.ATTACHED_VALUE: 0}
        return Transaction(
            self.subject, self.totals, function, self.state, now, _BUDGET, [self.obligation.claim]
        )

    def _extend(self, functions: list[Function], now: Environment) -> None:
        which = self.symbols.fresh(t.U16, "which").value
        calls = [self._call(function, now) for function in functions]
        self.history.append((which, calls))
        self.formulas.append(logic.by_cases(which, len(calls), lambda at: self._passes(calls[at]), False))
        for at, call in enumerate(calls):
            after = call.end.state
            self.state = {
                name: values.merged(which == at, after[name], old) for name, old in self.state.items()
            }

    def _passes(self, call: Transaction) -> Term:
        return logic.both(call.end.guard, call.keeps(self.obligation.claim))

    def _ending_with(self, function: Function, now: Environment) -> tuple[tuple[Step, ...] | None, bool]:
        """The steps, and whether the solver gave up."""
        last = self._call(function, now)
        formulas = [*self.formulas, logic.negated(last.keeps(self.obligation.claim))]
        reply = solve([*self.symbols.facts, *formulas], self.effort)
        if reply.model is None:
            return None, not reply.impossible

        def confirm(model: Any) -> tuple[Step, ...] | None:
            decoder = Decoder(model)
            steps = (
                *(decoder.step(calls[decoder.number(at)]) for at, calls in self.history),
                decoder.step(last),
            )
            return steps if monitor.replay(self.subject, steps, self.obligation) else None

        formulas += [detail() for detail in self.symbols.details]
        return confirmed(self.symbols, formulas, confirm, self.effort), False
