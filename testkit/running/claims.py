"""Finds the first step that breaks a contract's claim, and puts it into words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from proofforge.compiler.claims.concrete.watch import Breach
from proofforge.compiler.ir.claims import Condition
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import MAIN
from proofforge.testkit.running.compare import SCENARIO, Mismatch
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, AddressIds
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.running.results import CLAIM
from proofforge.testkit.scenario.script import Planned


@dataclass(frozen=True)
class BrokenClaim:
    position: int
    """Of the step."""
    breach: Breach

    @staticmethod
    def taken_from(chain: ReferenceChain) -> "BrokenClaim | None":
        """The first so far, of a chain that goes on. It then forgets them all."""
        found = first_broken(chain)
        chain.breaches.clear()
        return found

    @property
    def expected(self) -> str:
        breach = self.breach
        where = f" in `{breach.contract}`" * (breach.contract != MAIN)
        return f"{breach.heading}{where}, at {breach.condition.span}"

    @property
    def actual(self) -> str:
        breach = self.breach
        values = ", ".join(f"{name} = {value}" for name, value in breach.values.items())
        if breach.failure is not None:
            place = f" at {breach.span}" if breach.span else ""
            return f"it fails with {breach.failure!r}{place}" + f", though {values}" * bool(values)
        return values or "it is false"

    def or_earlier(self, other: Mismatch | None) -> Mismatch:
        """At one step, the claim says more than an unmet expectation does, and less than a chain's fault."""
        is_expectation = other is not None and other.against == SCENARIO and other.aspect != "fault"
        if other and other.position + is_expectation <= self.position:
            return other
        place = (self.breach.contract, self.breach.condition.span)
        return Mismatch(self.position, CLAIM, CLAIM, self.expected, self.actual, place)


def has_conditions(modules: Iterable[Module]) -> bool:
    return any(isinstance(claim, Condition) for module in modules for claim in module.claims)


def first_broken(chain: ReferenceChain) -> BrokenClaim | None:
    """Of a chain that was made with `claims=True`."""
    return next((BrokenClaim(position, found[0]) for position, found in chain.breaches.items()), None)


def broken_claim(
    steps: Iterable[Planned],
    modules: Mapping[str, Module],
    time_limit: float = DEFAULT_TIME_LIMIT,
    ids: AddressIds | None = None,
) -> BrokenClaim | None:
    """Runs the steps on a reference of their own."""
    if not has_conditions(modules.values()):
        return None
    chain = ReferenceChain(time_limit, ids, claims=True)
    chain.run(steps, modules)
    return first_broken(chain)
