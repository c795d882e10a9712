"""A static bound on the gas of a whole transaction, for each entrypoint and for the deployment."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import z3

from proofforge.compiler.backends.evm.assembler import Assembly
from proofforge.compiler.backends.evm.assembler.gas import GasBound
from proofforge.compiler.backends.evm.assembler.scheduler import MAIN
from proofforge.compiler.backends.evm.cost.effort import Allowance, Effort
from proofforge.compiler.backends.evm.cost.execution import Execution, Program, TooLong
from proofforge.compiler.backends.evm.cost.invariants import NotZero, never_zero
from proofforge.compiler.backends.evm.cost.outline import Outline, rough_bounds
from proofforge.compiler.backends.evm.cost.solver import Solver
from proofforge.compiler.backends.evm.cost.state import State
from proofforge.compiler.backends.evm.cost.terms import Terms
from proofforge.compiler.backends.evm.planning import prices
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.protocol import BuildContext, CostBound
from proofforge.compiler.ir.module import Module

_FOLLOWING_STEPS, _SOLVING_STEPS, _INFERRING_STEPS = 800_000, 4_000_000, 1_500_000
"""For a whole contract. Together they take a few seconds."""


def bounds(module: Module, context: BuildContext) -> dict[str, CostBound]:
    if context.options["evm.assembler"] != "builtin":
        return rough_bounds(module, context)
    outline, terms, solving = Outline(module, context), Terms(), z3.Context()
    code, routines = outline.generated.code, outline.routines
    assert code.child is not None
    following, pricing = (Effort(steps, len(routines) + 1) for steps in (_FOLLOWING_STEPS, _SOLVING_STEPS))
    creation = _Code(code, outline.initcode, terms, following, creates=True).transaction()
    deployed = _Code(code.child, outline.runtime, terms, following, creates=False)
    calls = [deployed.transaction(outline.others(routine)) for routine in routines]
    if any(entry.is_open for entry in outline.plan.entrypoints):
        # A transfer in the middle of a call can put a balance back, so that the next store is dear again.
        entries = zip(calls, outline.plan.entrypoints, strict=True)
        calls = [replace(call, run=None) if entry.locks else call for call, entry in entries]
    writers = [call.run for call, name in zip(calls, routines, strict=True) if deployed.stores(name)]
    inferring = partial(Solver, context=solving, allowance=Allowance(_INFERRING_STEPS))
    # An upgrade finds storage that its own constructor did not write.
    origin = None if context.predecessor else creation.run
    invariants = never_zero(origin, writers, outline.plan.storage.values(), inferring)
    return outline.bounds(
        creation.gas((), solving, pricing), [call.gas(invariants, solving, pricing) for call in calls]
    )


@dataclass(frozen=True)
class _Transaction:
    cheapest_state: int
    """The gas of the dearest path if every access to the state is as cheap as can be."""
    dearest_state: int
    run: Execution | None
    """None if there is nothing to learn from following it, or it is too long."""

    def gas(self, invariants: Sequence[NotZero], solving: z3.Context, effort: Effort) -> int:
        if self.run is None:
            return self.dearest_state
        due, given = self.run.state.surcharges, [each.before(self.run) for each in invariants]
        ceiling = self.dearest_state - self.cheapest_state
        with effort.task() as allowance:
            return self.cheapest_state + Solver([*due, *given], solving, allowance).most(due, given, ceiling)


class _Code:
    def __init__(
        self, unit: y.Object, assembly: Assembly, terms: Terms, effort: Effort, creates: bool
    ) -> None:
        self._program = Program(unit)
        self._cheapest = GasBound(assembly.routines, surcharges=False)
        self._dearest = GasBound(assembly.routines, surcharges=True)
        self._terms = terms
        self._effort = effort
        self._creates = creates

    def stores(self, function: str) -> bool:
        return "sstore" in self._program.reached(self._program.functions[function].body)

    def transaction(self, avoiding: Collection[str] = ()) -> _Transaction:
        cheapest, dearest = self._cheapest.of(MAIN, avoiding), self._dearest.of(MAIN, avoiding)
        if dearest - cheapest <= prices.COLD_SLOT:
            return _Transaction(cheapest, dearest, None)
        with self._effort.task() as allowance:
            try:
                run = Execution(self._program, State(self._terms, self._creates), avoiding, allowance)
            except TooLong:
                run = None
        return _Transaction(cheapest, dearest, run)
