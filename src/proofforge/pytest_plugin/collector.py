"""Gathers every worker's results on the controlling process, sums them up and writes the report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from proofforge.testkit.results import Results


class ResultCollector:
    def __init__(self, config: pytest.Config) -> None:
        self._option = config.option
        self._started_in = config.invocation_params.dir
        self._parts: list[str] = []
        self._lines: list[str] = []
        if self._option.conformance_tolerance is not None and not self._option.conformance_baseline:
            raise pytest.UsageError("--conformance-tolerance needs a --conformance-baseline")
        self._baseline = self._read(self._option.conformance_baseline)

    def _read(self, path: str | None) -> Results | None:
        if path is None:
            return None
        from proofforge.reports.merge import read_results
        from proofforge.testkit.errors import UsageError

        try:
            return read_results(self._started_in / path)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if results := vars(report).pop("conformance_results", None):
            self._parts.append(results)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._parts and (not self._option.conformance_report or self._option.collectonly):
            return
        from proofforge.testkit.errors import UsageError

        try:
            regressed = self._sum_up()
        except UsageError as error:
            self._lines.append(f"error: {error}")
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        else:
            if regressed and session.exitstatus == pytest.ExitCode.OK:
                self._lines.append("error: the results are worse than the baseline's")
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _sum_up(self) -> bool:
        """Returns whether a regression should fail the session."""
        from proofforge.reports import baseline, summary, terminal
        from proofforge.reports.merge import merge
        from proofforge.testkit.results import Results

        results = merge(map(Results.model_validate_json, self._parts))
        for scenario in results.scenarios:
            if lines := terminal.variant_lines(scenario):
                self._lines += [scenario.path, *(f"  {line}" for line in lines)]
        self._lines.append(f"runs: {summary.tally(results)}")
        tolerance = self._option.conformance_tolerance
        changes = baseline.changes_since(self._baseline, results, tolerance or 0) if self._baseline else None
        if changes:
            self._lines.append(terminal.render_changes(changes))
        if self._option.conformance_report:
            from proofforge.reports.writer import write_report

            folder = self._started_in / Path(self._option.conformance_report)
            page = write_report(folder, results, changes, strict=self._option.conformance_strict)
            self._lines.append(f"wrote {page}")
        return bool(changes and tolerance is not None and changes.regressed)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            from proofforge.reports.text import printable

            terminalreporter.section("conformance")
            terminalreporter.write_line(printable("\n".join(self._lines)))
