"""Scenario files as pytest collectors, with a test for each target."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from proofforge.harnesses.registry import ExecutorEntry
from proofforge.pytest_plugin.choices import choices_of
from proofforge.reports.terminal import inspection_blocks
from proofforge.reports.text import printable
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.explain import explain
from proofforge.testkit.running.results import GOOD, Run, failing_runs
from proofforge.testkit.running.runner import ScenarioRunner, malformed
from proofforge.testkit.running.selection import Lane
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.bind import chosen_targets
from proofforge.testkit.scenario.load import load_scenario


class ScenarioFile(pytest.File):
    """A malformed file is still collected, so that it fails its own tests and no others."""

    _runner: ScenarioRunner | None = None
    _runs: dict[tuple[ExecutorEntry, str | None] | None, Run]

    def collect(self) -> Iterator[pytest.Item]:
        targets = None
        with suppress(UsageError):
            targets = chosen_targets(load_scenario(self.path))
        for chain, lanes in choices_of(self.config).by_chain().items():
            if targets is None or lanes[0] is None or lanes[0].target.id in targets:
                name = f"scenario[{name_of(self.path)}-{chain}]"
                yield ScenarioItem.from_parent(self, name=name, lanes=lanes)

    @property
    def runner(self) -> ScenarioRunner:
        if self._runner is None:
            self._runner, self._runs = ScenarioRunner(self.path, choices_of(self.config).settings), {}
        return self._runner

    def run(self, lane: Lane | None) -> Run:
        runner, key = self.runner, (lane.executor, lane.label) if lane else None
        if key not in self._runs:
            self._runs[key] = runner.run(lane)
        return self._runs[key]

    def teardown(self) -> None:
        self._runner, self._runs = None, {}


class ScenarioItem(pytest.Item):
    """One scenario on one target, on each of its chosen executors and with each of its ports."""

    parent: ScenarioFile

    def __init__(self, *, lanes: list[Lane | None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.conformance_lanes = lanes

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        choices = choices_of(self.config)
        try:
            runner = self.parent.runner
        except UsageError as error:
            self.conformance_results = malformed(self.path, error, choices.settings).to_json()
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        runs = [self.parent.run(lane) for lane in runner.lanes(self.conformance_lanes)]
        if any(run.difference for run in runs):
            for lane in runner.lanes(choices.lanes):  # to show their outcomes beside this one's
                self.parent.run(lane)
        results = runner.results(
            runs, self.conformance_lanes, coverage=bool(self.config.option.conformance_report)
        )
        self.conformance_results = results.to_json()
        for block in inspection_blocks(results.scenarios[0]):
            print(printable(block))
        if failing := failing_runs(results.scenarios[0].runs, strict=choices.strict):
            accounts = (f"{run.column} {run.status}: {explain(run)}" for run in failing)
            pytest.fail(printable("\n\n".join(accounts)), pytrace=False)
        if not any(run.status in GOOD for run in runs):
            reason = "; ".join(f"{run.column} is {run.status}: {run.reason}" for run in runs)
            raise pytest.skip.Exception(printable(reason), _use_item_location=True)
