"""The tables that every report format draws from one set of results."""

from collections import Counter
from dataclasses import dataclass

from proofforge.reports.fuzzing import count_findings
from proofforge.reports.mutation import say_overall
from proofforge.testkit.running.explain import explain
from proofforge.testkit.running.results import (
    REFERENCE,
    Cell,
    ContractResult,
    Results,
    Run,
    ScenarioResult,
    Status,
)

PORT_COLUMNS = ("scenario", "column", "contract", "artifact", "format", "sha256", "held against")
WAIVER_COLUMNS = ("scenario", "column", "waived", "from", "outcome", "reason")
UNCHECKED_COLUMNS = ("scenario", "column", "what", "why")
OWN_ADDRESSES = "checked under the chain's own addresses, since `address_id` differs by chain"


def tally(results: Results) -> str:
    """Such as `11 passed, 1 failed`. A run on the reference alone is never counted as a chain's."""
    counts = Counter(
        str(run.status) if run.on_chain else f"{run.status} on the reference alone"
        for _, run in sorted(results.runs(), key=lambda pair: list(Status).index(pair[1].status))
    )
    counts.update("malformed" for scenario in results.scenarios if scenario.error)
    partly = Counter(each.subject for _, run in results.runs() for each in run.unchecked if each.lines)
    waivers = [waiver for _, run in results.cells() for waiver in run.waivers]
    waived, stale = sum(each.differed for each in waivers), sum(each.stale for each in waivers)
    parts = [
        _counted(counts),
        *(f"{key} not checked in {n} run{'s' * (n > 1)}" for key, n in partly.items()),
        _fuzzing_tally(results),
        say_overall(results.mutation),
        f"{waived:,} difference{'s' * (waived > 1)} waived" if waived else "",
        f"{stale} stale waiver{'s' * (stale > 1)}" if stale else "",
    ]
    return "; ".join(filter(None, parts)) or "nothing ran"


def _fuzzing_tally(results: Results) -> str:
    if not results.fuzzing:
        return ""
    statuses = (run.status for result in results.fuzzing for run in result.runs)
    counts = Counter(map(str, sorted(statuses, key=list(Status).index)))
    counts.update("failed" for result in results.fuzzing if result.error or result.stopped)
    counts.update("skipped" for result in results.fuzzing if result.skipped)
    return f"fuzzing: {_counted(counts) or 'nothing ran'}, with {count_findings(results.fuzzing)}"


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def why_no_verdict(results: Results) -> str | None:
    """For results in which nothing failed only because nothing was checked."""
    if results.anything_passed or results.has_failures(strict=False):
        return None
    statuses = sorted({str(run.status) for _, run in results.cells()})
    return "nothing passed: " + (f"every run is {' or '.join(statuses)}" if statuses else "no scenario ran")


def unchecked_rows(results: Results) -> list[list[str]]:
    """Rows under `UNCHECKED_COLUMNS`. What an executor never checks stands once, for every scenario."""
    rows = (
        (
            f"{scenario.path}:{','.join(map(str, u.lines))}" if u.lines else "any",
            run.column,
            u.subject,
            u.reason,
        )
        for scenario, run in results.runs()
        for u in run.unchecked
    )
    return [list(row) for row in dict.fromkeys(rows)]


@dataclass(frozen=True)
class Failure:
    """The runs of one scenario that fail in one and the same way, such as by a wrong expectation."""

    runs: list[Run]
    unanimous: bool
    """They are several, and no chain that ran did otherwise."""

    @property
    def where(self) -> str:
        return ", ".join(run.column for run in self.runs)

    @property
    def advice(self) -> str:
        """What it means that the chains agree."""
        difference = self.runs[0].difference
        if not self.unanimous or difference is None or difference.aspect == "fault":
            return ""
        agree = difference.outcomes.get(REFERENCE) == difference.outcomes.get(self.runs[0].column)
        if agree and REFERENCE in difference.outcomes:
            return (
                "Every chain gives the same answer, and so does the reference: "
                "the mistake is in the contract or in the scenario's expectation."
            )
        return "Every chain gives the same answer, so look first at what they share."

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [explain(self.runs[0]), self.advice]))


def failures(scenario: ScenarioResult) -> list[Failure]:
    alike: dict[tuple[str, str], list[Run]] = {}
    for run in scenario.runs:
        if run.status is Status.FAILED:
            alike.setdefault((run.reason, run.difference.actual if run.difference else ""), []).append(run)
    ran = [run for run in scenario.runs if run.on_chain and run.status in (Status.PASSED, Status.FAILED)]
    several = len({run.target for run in ran}) > 1
    return [Failure(group, several and all(run in group for run in ran)) for group in alike.values()]


def columns(results: Results) -> dict[str, Run]:
    """A run for each column of the matrix, one that knows its executor's version if any does."""
    found: dict[str, Run] = {}
    for _, run in results.runs():
        if run.column not in found or not found[run.column].executor_version:
            found[run.column] = run
    return dict(sorted(found.items()))


def matrix(results: Results) -> list[tuple[ScenarioResult, list[Run | None]]]:
    names = columns(results)
    by_column = ((scenario, {run.column: run for run in scenario.runs}) for scenario in results.scenarios)
    return [(scenario, [runs.get(name) for name in names]) for scenario, runs in by_column]


@dataclass(frozen=True)
class CapabilityCell:
    supported: bool
    passed: int
    """The scenarios that passed having used the capability."""
    refused: int
    """The scenarios that were refused for it, as they expected."""

    def __str__(self) -> str:
        if self.supported:
            return f"{self.passed} passing" if self.passed else "not exercised"
        return f"{self.refused} refused" if self.refused else "absent"


def capability_coverage(results: Results) -> dict[str, list[CapabilityCell]]:
    """For each capability, a cell for each target in `results.capabilities`."""
    seen = {(run.chain, used, run.status, s.path) for s, run in results.runs() for used in run.capabilities}
    counts = Counter(key[:3] for key in seen)
    return {
        name: [
            CapabilityCell(
                name in rows, counts[chain, name, Status.PASSED], counts[chain, name, Status.REJECTED]
            )
            for chain, rows in results.capabilities.items()
        ]
        for name in sorted({name for rows in results.capabilities.values() for name in rows})
    }


def line_coverage(contract: ContractResult) -> tuple[int, int]:
    """How many of the contract's statement lines ran, and how many there are."""
    return sum(len(f.covered) for f in contract.files), sum(len(f.statements) for f in contract.files)


def claims(contract: ContractResult) -> list[dict[str, str]]:
    """The entries of the contract's assurance document, with every field as text."""
    listed = (contract.assurance or {}).get("claims")
    return [
        {
            key: "; ".join(map(str, value))
            if isinstance(value, list)
            else ""
            if value is None
            else str(value)
            for key, value in claim.items()
        }
        for claim in (listed if isinstance(listed, list) else [])
        if isinstance(claim, dict)
    ]


def assurance_summary(contract: ContractResult) -> str:
    grades = Counter(claim.get("grade", "unchecked") for claim in claims(contract))
    unlisted = "unchecked" if (contract.assurance or {}).get("status") == "unchecked" else "no claims"
    return ", ".join(f"{count} {grade}" for grade, count in sorted(grades.items())) or unlisted


def label(results: Results, scenario: ScenarioResult) -> str:
    """The scenario's name, or its path where another has the same name."""
    twins = sum(other.name == scenario.name for other in results.scenarios)
    return scenario.name if twins == 1 else scenario.path


def standard(run: Cell) -> str:
    """What a run's trace was held against, besides the scenario's expectations."""
    return {None: "the scenario alone", REFERENCE: "the model"}.get(run.compared_with, str(run.compared_with))


def port_rows(results: Results) -> list[list[str]]:
    """A row under `PORT_COLUMNS` for each prebuilt artifact in each run."""
    return [
        [title, run.column, port.contract, port.path, port.format, port.sha256, standard(run)]
        for title, run in results.cells()
        for port in run.ports
    ]


def waiver_rows(results: Results) -> list[list[str]]:
    """A row under `WAIVER_COLUMNS` for each waiver in each run: the stale first, and the unused last."""
    found = [(title, run, waiver) for title, run in results.cells() for waiver in run.waivers]
    return [
        [title, run.column, each.subject, each.standard or "the port's table", each.outcome, each.reason]
        for title, run, each in sorted(found, key=lambda row: (not row[2].stale, not row[2].matched))
    ]


def waiver_notes(run: Cell) -> list[str]:
    """For a cell of the matrix."""
    waived = sum(each.differed for each in run.waivers)
    return [f"{waived:,} waived"] * bool(waived) + ["stale waiver"] * any(each.stale for each in run.waivers)
