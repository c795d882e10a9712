"""What a judge's comparisons could have shown, since finding nothing may mean that it saw nothing."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from proofforge.testkit.fuzz.actions import SetUp
from proofforge.testkit.fuzz.trial import Case


@dataclass
class Evidence:
    deployed: int = 0
    """The cases whose deployments all succeeded."""
    failed_deployments: Counter[str] = field(default_factory=Counter)
    calls: int = 0
    failed_calls: Counter[str] = field(default_factory=Counter)
    observations: int = 0
    """The calls that gave a result, an event or a payment."""
    waived: int = 0

    def add(self, case: Case, waived: Collection[int]) -> None:
        """The steps at the positions `waived` could have shown nothing."""
        for position, (step, outcome) in enumerate(zip(case.steps, case.reference, strict=False)):
            failure = outcome.fault if outcome.failure is None else outcome.failure
            if isinstance(step, SetUp):
                if failure is not None:
                    self.failed_deployments[failure] += 1
                    return
                continue
            if position in waived:
                self.waived += 1
                continue
            self.calls += 1
            if failure is not None:
                self.failed_calls[failure] += 1
            self.observations += outcome.returns is not None or bool(
                outcome.events or outcome.payments or outcome.movements
            )
        self.deployed += 1

    def why_none(self, *, dropped: bool) -> str | None:
        """`dropped` says that calls were left out for their length."""
        if self.observations:
            return None
        if not self.deployed:
            return (
                f"every deployment failed ({_commonest(self.failed_deployments)}), so no call was made; "
                "fuzz a scenario whose [deploy] has arguments that the contract accepts"
            )
        if self.waived:
            return "every call that could have shown something was waived"
        if self.failed_calls.total() == self.calls:
            if dropped:
                return "every call ran too long and was dropped, or failed"
            if not self.calls:
                return "there is no method to call"
            return (
                f"every call failed ({_commonest(self.failed_calls)}); "
                "fuzz a scenario whose steps show calls that succeed"
            )
        return (
            "nothing was observable: no call gave a result, an event or a payment, "
            "so wrong state would go unseen; add a view of the state"
        )


def _commonest(failures: Counter[str]) -> str:
    return ", ".join(f"{count:,} with {name!r}" for name, count in failures.most_common(3))
