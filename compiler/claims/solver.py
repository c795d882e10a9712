"""Asks z3, within a budget that counts its work and not the time, so that grades do not vary by machine."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final

import z3

from proofforge.compiler.claims.symbolic import logic
from proofforge.compiler.claims.symbolic.logic import Term

_STEPS: Final = 750_000
_MILLISECONDS: Final = 20_000
"""A last resort, for the few procedures of z3 that do not count their work."""


@dataclass(frozen=True)
class Reply:
    """Neither `impossible` nor a model: the solver gave up."""

    impossible: bool = False
    model: Any = None


def solve(formulas: Iterable[Term], effort: float) -> Reply:
    """Whether the formulas can all be true."""
    conjunction = logic.both(*formulas)
    if conjunction is False:
        return Reply(impossible=True)
    for strategy in (_after_substitution, z3.SimpleSolver):
        # A context of its own, so that what was asked before has no bearing on the search.
        context = z3.Context()
        solver = strategy(ctx=context)
        solver.set(rlimit=max(1, int(_STEPS * effort)), timeout=int(_MILLISECONDS * max(1, effort)))
        solver.set(ctrl_c=False)  # Or an interrupt would pass for a query that ran out of time.
        solver.add(z3.simplify(logic.lifted(conjunction).translate(context)))
        if (answer := solver.check()) == z3.sat:
            return Reply(model=solver.model().translate(z3.main_ctx()))
        if answer == z3.unsat:
            return Reply(impossible=True)
    return Reply()


def _after_substitution(ctx: Any) -> Any:
    """Far quicker where values are fixed, but it can blow up a product."""
    propagate = z3.With(z3.Tactic("propagate-values", ctx), max_rounds=100)
    return z3.Then(propagate, "simplify", "solve-eqs", "smt", ctx=ctx).solver()
