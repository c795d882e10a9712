"""Holds a port to its model's claims at the steps where a waiver lets it differ from the model."""

from collections.abc import Callable, Mapping

from proofforge.compiler.claims.concrete.watch import ClaimWatch, Values
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Invocation
from proofforge.harnesses.protocol import Outcome
from proofforge.testkit.ports.waivers import Held, Steps
from proofforge.testkit.running.claims import BrokenClaim, has_conditions
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, AddressIds
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.scenario.script import Deployment


def broken_by_port(
    steps: Steps,
    modules: Mapping[str, Module],
    held: Held,
    time_limit: float = DEFAULT_TIME_LIMIT,
    ids: AddressIds | None = None,
) -> BrokenClaim | None:
    """The model runs again, and each waived step ends as it did in the port."""
    waived = {position for use in held.waivers for position in use.differed}
    if not waived or not has_conditions(modules.values()):
        return None
    chain = ReferenceChain(time_limit, ids)
    watch = _EndingAsPort(chain.world)
    for position, (step, outcome) in enumerate(zip(steps, held.trace, strict=False)):
        watch.outcome = outcome if position in waived else None
        own = chain.step(step, modules)
        if breaches := watch.take():
            return BrokenClaim(position, breaches[0])
        if own.fault is not None or (own.failure is not None and isinstance(step, Deployment)):
            break
    return None


class _EndingAsPort(ClaimWatch):
    outcome: Outcome | None = None

    def around(
        self, call: Invocation, function: Function, args: Values, body: Callable[[], Values]
    ) -> Values:
        if (port := self.outcome) is None or function.role is FunctionKind.HELPER or call.running[1:]:
            return super().around(call, function, args, body)

        def as_port() -> Values:
            results = body()
            if port.failure is not None:
                call.transaction.span = None  # The model's source has no place for it.
                raise Failure(port.failure)
            return results if port.returns is None else (port.returns,)

        return super().around(call, function, args, as_port)
