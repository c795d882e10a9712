"""What changed since an earlier report: new failures, mended ones, and costs."""

from dataclasses import dataclass

from proofforge.reports.costs import CostChange, cost_changes, costs_of
from proofforge.testkit.results import Results, Status

_GOOD = (Status.PASSED, Status.REJECTED)


@dataclass(frozen=True)
class Changes:
    new_failures: list[str]
    lost: list[str]
    """Cells that passed, and are now unavailable or inapplicable."""
    mended: list[str]
    added: list[str]
    """Cells that the baseline lacks, and whose costs therefore went uncompared."""
    costs: list[CostChange]
    tolerance: float

    @property
    def cost_regressions(self) -> list[CostChange]:
        return [c for c in self.costs if c.after > c.before and c.exceeds(self.tolerance)]

    @property
    def regressed(self) -> bool:
        return bool(self.new_failures or self.lost or self.cost_regressions)

    def sections(self) -> list[tuple[str, list[str]]]:
        """The changes under their headings, for every format to print."""
        regressions = set(self.cost_regressions)
        sections = [
            ("New failures", self.new_failures),
            ("No longer run", self.lost),
            ("Cost regressions", [str(change) for change in self.cost_regressions]),
            ("Mended", self.mended),
            ("Not in the baseline", self.added),
            ("Other cost changes", [str(change) for change in self.costs if change not in regressions]),
        ]
        return [(title, lines) for title, lines in sections if lines]


def changes_since(baseline: Results, results: Results, tolerance: float = 0.0) -> Changes:
    """Compares each cell with the baseline's. A rise within `tolerance` percent is no regression."""
    before = {(scenario.path, run.column): run.status for scenario, run in baseline.runs()}
    broken_before = {scenario.path for scenario in baseline.scenarios if scenario.error}
    new_failures = [
        f"{scenario.path}: cannot be run"
        for scenario in results.scenarios
        if scenario.error and scenario.path not in broken_before
    ]
    lost, mended, added = [], [], []
    for scenario, run in results.runs():
        was, cell = before.get((scenario.path, run.column)), f"{scenario.path} on {run.column}"
        if run.status is Status.FAILED:
            if was is not Status.FAILED:
                new_failures.append(cell)
        elif was is None:
            added.append(cell)
        elif run.status in _GOOD:
            if was is Status.FAILED:
                mended.append(cell)
        elif was is Status.PASSED:
            lost.append(f"{cell}: {run.status}")
    return Changes(
        new_failures, lost, mended, added, cost_changes(costs_of(baseline), costs_of(results)), tolerance
    )
