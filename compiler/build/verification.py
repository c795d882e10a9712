"""Grades every claim of a module."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Final, assert_never

from proofforge.compiler.build.cost_claims import Costs
from proofforge.compiler.build.upgrade import check_succession
from proofforge.compiler.claims.assurance import is_assumption, theorem_verdict
from proofforge.compiler.claims.effects import check_effects, first_uses
from proofforge.compiler.claims.prover import OLDEST_IS_AN_UPGRADE, ONLY_IN_AN_UPGRADE, Effort, Prover
from proofforge.compiler.claims.results import Verification
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.claims.term_types import check_claims
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options

_USUAL: Final = Effort()


def verify(
    module: Module,
    effort: Effort = _USUAL,
    options: Options | None = None,
    optimize: bool = True,
    starting: Callable[[str], None] = lambda _: None,
    earlier: Sequence[Module] = (),
) -> Verification:
    """Takes checked modules. The build's options matter only to costs.

    `earlier` are the versions that lead up to it, oldest first.
    """
    with deep_recursion():
        line = (*earlier, module)
        refusals = [each for version in line for each in check_claims(version)]
        refusals += (each for old, new in pairwise(line) for each in check_succession(old, new))
        if refusals:
            raise Refusal(refusals)
        costs, uses = Costs(module, options or {}, optimize), first_uses(module)
        prover, verdicts = Prover(_subject(line), effort), []
        for position, claim in enumerate(module.claims):
            match claim:
                case c.Condition():
                    if not is_assumption(module, claim):
                        starting(claim.text)
                        verdicts.append(prover.verdict(position))
                case c.EffectBound():
                    verdicts.append(check_effects(claim, uses.get(claim.function)))
                case c.CostLimit():
                    verdicts.append(costs.verdict(claim))
                case c.Theorem():
                    verdicts.append(theorem_verdict(claim))
                case _:
                    assert_never(claim)
        warnings = (
            *(f"`{name}` can never succeed" for name in prover.dead),
            *_idle(prover),
            *([ONLY_IN_AN_UPGRADE] if module.migration and not earlier else []),
            *([OLDEST_IS_AN_UPGRADE] if earlier and earlier[0].migration else []),
            *costs.warnings(),
        )
    return Verification(
        tuple(verdicts), {name: tuple(each) for name, each in uses.items()}, costs.bounds, warnings
    )


def _subject(line: Sequence[Module]) -> Subject:
    return Subject(line[-1], _subject(line[:-1]) if line[:-1] else None)


def _idle(prover: Prover) -> Iterator[str]:
    subject = prover.subject
    for function in subject.entrypoints:
        if subject.requires(function.name) and not subject.ensures(function.name):
            yield (
                f"nothing checks or uses the `requires` of `{function.name}`: on an entrypoint it is only "
                "an assumption of `ensures`, and `assert` turns callers away"
            )
