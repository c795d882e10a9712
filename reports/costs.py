"""The cost snapshot: every step's cost and every artifact's size, in a text file that diffs well."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from proofforge.testkit.errors import UsageError
from proofforge.testkit.results import Results, Status

HEADER = "# proofforge cost snapshot, version 1"
_SEPARATOR = " | "
_LINE = re.compile(r'("(?:[^"\\]|\\.)*"|.+?) \| ([^|]+) \| ([^|]+) \| ([0-9]{1,30})')


@dataclass(frozen=True, order=True)
class Measure:
    """What was measured: a step's cost or the code's size, in one scenario on one executor."""

    scenario: str
    column: str
    subject: str

    def __str__(self) -> str:
        return f"{self.scenario} on {self.column}, {self.subject}"


@dataclass(frozen=True)
class CostChange:
    measure: Measure
    before: int
    after: int

    @property
    def percent(self) -> float:
        return 100 * (self.after - self.before) / self.before if self.before else float("inf")

    def exceeds(self, tolerance: float) -> bool:
        """Whether it moved, either way, by more than `tolerance` percent."""
        return abs(self.percent) > tolerance

    def __str__(self) -> str:
        return f"{self.measure}: {self.before:,} -> {self.after:,} ({self.percent:+.2f}%)"


def costs_of(results: Results) -> dict[Measure, int]:
    """The figures of the runs that passed. A failed run's figures mean nothing."""
    costs = {}
    for scenario, run in results.runs():
        if run.status is not Status.PASSED:
            continue
        figures = {"code bytes": run.code_bytes, "deploy": run.deploy.cost if run.deploy else None}
        figures |= {f"step {n} {step.call}": step.cost for n, step in enumerate(run.steps, 1)}
        for subject, figure in figures.items():
            if figure is not None:
                costs[Measure(scenario.path, run.column, subject)] = figure
    return costs


def cost_changes(before: dict[Measure, int], after: dict[Measure, int]) -> list[CostChange]:
    """Every figure that both hold and that moved, the worst rise first."""
    changes = [CostChange(m, before[m], cost) for m, cost in after.items() if before.get(m, cost) != cost]
    return sorted(changes, key=lambda change: (-change.percent, change.measure))


def write_snapshot(path: Path, results: Results) -> int:
    """Records the results' figures, keeps those of cells that did not run, and says how many are new."""
    measured = costs_of(results)
    cells = {(measure.scenario, measure.column) for measure in measured}
    old = read_snapshot(path) if path.exists() and path.stat().st_size else {}
    kept = {m: cost for m, cost in old.items() if (m.scenario, m.column) not in cells}
    rows = sorted((kept | measured).items(), key=lambda row: (row[0].scenario, row[0].column))
    lines = [_SEPARATOR.join([_quoted(m.scenario), m.column, m.subject, str(cost)]) for m, cost in rows]
    path.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8", newline="\n")
    return len(measured)


def check_snapshot(path: Path, results: Results, tolerance: float) -> list[str]:
    """One line for each figure that left the tolerance, is not recorded, or is no longer measured."""
    recorded, measured = read_snapshot(path), costs_of(results)
    cells = {(measure.scenario, measure.column) for measure in measured}
    return [
        *(str(change) for change in cost_changes(recorded, measured) if change.exceeds(tolerance)),
        *(f"{m}: {cost:,} is not in the snapshot" for m, cost in measured.items() if m not in recorded),
        *(
            f"{m}: in the snapshot, but no longer measured"
            for m in recorded
            if m not in measured and (m.scenario, m.column) in cells
        ),
    ]


def read_snapshot(path: Path) -> dict[Measure, int]:
    try:
        header, *lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"cannot read {path}: it is not UTF-8 text") from None
    if header.strip() != HEADER:
        raise UsageError(f"{path}:1: not a cost snapshot: its first line must be `{HEADER}`")
    costs = {}
    for number, line in enumerate(lines, 2):
        if not line.strip():
            continue
        try:
            match = _LINE.fullmatch(line.strip())
            if match is None:
                raise ValueError(line)
            scenario = json.loads(match[1]) if match[1].startswith('"') else match[1]
        except ValueError:
            raise UsageError(f"{path}:{number}: expected `scenario | executor | step | cost`") from None
        costs[Measure(scenario, match[2], match[3])] = int(match[4])
    return costs


def _quoted(name: str) -> str:
    """A file name may hold the separator, or a line break."""
    return name if re.fullmatch(r'[^\s"|]([^\n\r|]*\S)?', name) else json.dumps(name)
