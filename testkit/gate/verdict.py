"""One line of the gate's answer."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    check: str
    evidence: str
    """What was tried, in figures, so that a check that tried nothing cannot pass unseen."""
    problems: Sequence[str] = ()
    skipped: bool = False
    """The check does not apply to this target, or needs an optional executor that is not installed."""

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def word(self) -> str:
        return "FAIL" if self.problems else "skip" if self.skipped else "ok"
