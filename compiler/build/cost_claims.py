"""Holds declared costs, and what each chain allows a transaction, against the backends' static bounds."""

from collections.abc import Iterator, Mapping

from proofforge.compiler.backends.protocol import DEPLOYMENT, CostBound
from proofforge.compiler.build import cost_caps, pipeline
from proofforge.compiler.claims.results import Grade, Verdict
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, UsageError
from proofforge.compiler.ir.claims import CostLimit
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options, Target
from proofforge.compiler.targets.registry import default_targets, find_target

_METHOD = "static worst-case bound"


class Costs:
    """Of every target that has a cost model, whichever are being built, so that all get one document."""

    def __init__(self, module: Module, options: Options, optimize: bool) -> None:
        self.module = module
        self.bounds: dict[str, Mapping[str, CostBound]] = {}
        """By the target's short name."""
        self._refusals: dict[str, str] = {}
        self._build = " ".join([f"-O{optimize:d}", *(f"--set {k}={v}" for k, v in sorted(options.items()))])
        named = [_target(claim) for claim in module.claims if isinstance(claim, CostLimit)]
        self._targets = {each.short_name: each for each in (*default_targets(), *named) if each.cost_model}
        for name, target in self._targets.items():
            try:
                self.bounds[name] = (
                    pipeline.cost_bounds(pipeline.build(module, target, options, optimize)) or {}
                )
            except Refusal as refusal:
                self._refusals[name] = refusal.diagnostics[0].message

    def verdict(self, claim: CostLimit) -> Verdict:
        target, function = _target(claim), self.module.functions_by_name()[claim.function]
        name, method = target.short_name, function.public_name
        if function is self.module.migration:
            return Verdict(claim, Grade.UNKNOWN, _METHOD, note="no target bounds an upgrade")
        if name not in self.bounds:
            return Verdict(
                claim, Grade.UNKNOWN, _METHOD, note=self._refusals.get(name, f"`{name}` has no cost model")
            )
        if (bound := self.bounds[name].get(method or DEPLOYMENT)) is None:
            return Verdict(claim, Grade.UNKNOWN, _METHOD, note=f"`{name}` does not bound a deployment")
        if bound.total is None:
            return Verdict(
                claim, Grade.UNKNOWN, _METHOD, note=f"it has no bound: {'; '.join(bound.assumptions)}"
            )
        terms = (f"at most {term.count} {term.name}, at {term.unit:,} each" for term in bound.terms)
        assumptions = (f"built with {self._build}", *bound.assumptions, *terms)
        excess = bound.total - claim.limit
        note = f"the bound is {bound.total:,} {target.cost_unit}" + (
            f", which is {excess:,} more" * (excess > 0)
        )
        grade = Grade.REFUTED if excess > 0 else Grade.UNKNOWN if bound.calls_out else Grade.PROVED
        if bound.calls_out:
            note += "; what the contracts that it calls spend comes on top, and is not known"
        return Verdict(claim, grade, _METHOD, assumptions, note, evidence={"bound": bound.total})

    def warnings(self) -> Iterator[str]:
        for name, bounds in self.bounds.items():
            target = self._targets[name]
            for method, bound in cost_caps.excess_among(bounds, target).items():
                if bound is not None:
                    yield cost_caps.say_excess(method, bound, target)


def _target(claim: CostLimit) -> Target:
    try:
        return find_target(claim.target)
    except UsageError as error:
        raise Refusal([Diagnostic("PF0114", str(error), claim.span if claim.span.line else None)]) from None
