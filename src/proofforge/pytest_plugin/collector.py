"""Gathers every worker's results on the controlling process, sums them up and writes the report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from proofforge.testkit.running.results import Results


class ResultCollector:
    def __init__(self, config: pytest.Config) -> None:
        self._option = config.option
        self._started_in = config.invocation_params.dir
        self._root = config.rootpath
        self._parts: list[str] = []
        self._counts: list[str] = []
        self._lines: list[str] = []
        self._ours_ran = self._ours_skipped = self._others_passed = False
        self._baseline: Results | None = None
        if self._option.conformance_tolerance is not None and not self._option.conformance_baseline:
            raise pytest.UsageError("--conformance-tolerance needs a --conformance-baseline")
        self._wants_results = bool(self._option.conformance_report or self._option.conformance_baseline)
        if self._wants_results or self._option.conformance_lcov:
            self._prepare()

    def _prepare(self) -> None:
        from proofforge.reports.merge import read_results
        from proofforge.reports.writer import check_report_folder
        from proofforge.testkit.debugging.coverage import check_lcov_path
        from proofforge.testkit.messages.errors import UsageError

        try:
            if lcov := self._option.conformance_lcov:
                check_lcov_path(self._started_in / lcov)
            if baseline := self._option.conformance_baseline:
                self._baseline = read_results(self._started_in / baseline)
            if folder := self._option.conformance_report:
                check_report_folder(self._started_in / folder)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if results := vars(report).pop("conformance_results", None):
            self._parts.append(results)
        self._counts += vars(report).pop("conformance_counts", ())
        if not vars(report).get("conformance_test"):
            self._others_passed |= report.when == "call" and report.passed
        elif report.skipped and not hasattr(report, "wasxfail"):
            self._ours_skipped = True
        elif report.when == "call":
            self._ours_ran = True

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._option.collectonly or self._option.setuponly:
            return
        objection = None
        if self._parts or self._wants_results or self._option.conformance_lcov:
            from proofforge.testkit.messages.errors import UsageError

            try:
                objection = self._sum_up()
            except UsageError as error:
                self._lines.append(f"error: {error}")
                session.exitstatus = pytest.ExitCode.USAGE_ERROR
        if self._ours_skipped and not self._ours_ran and not objection:
            skipped = "nothing passed on a chain: every scenario and `chain` test was skipped"
            # Among a project's other tests, ours are a verdict only for one who chose their chains.
            if self._option.target or self._option.executor or not self._others_passed:
                objection = skipped
            else:
                self._lines.append(f"warning: {skipped}")
        if objection and session.exitstatus == pytest.ExitCode.OK:
            self._lines.append(f"error: {objection}")
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _sum_up(self) -> str | None:
        """Returns why the results should fail the session, if they should."""
        from proofforge.reports import baseline, summary, terminal
        from proofforge.reports.merge import merge
        from proofforge.testkit.running.results import FileCounts, Results

        results = merge(map(Results.model_validate_json, self._parts))
        if lcov := self._option.conformance_lcov:
            from proofforge.testkit.debugging.coverage import write_lcov

            counts = [*results.counts(), *map(FileCounts.model_validate_json, self._counts)]
            self._lines.append(write_lcov(self._started_in / lcov, counts))
            if not (self._parts or self._wants_results):
                return None
        for scenario in results.scenarios:
            notes = [*terminal.address_lines(scenario.runs), *terminal.unchecked_lines(scenario.runs)]
            notes += terminal.waiver_lines(scenario.runs)
            if lines := [*terminal.variant_lines(scenario), *notes]:
                self._lines += [scenario.path, *(f"  {line}" for line in lines)]
        self._lines.append(f"runs: {summary.tally(results)}")
        tolerance = self._option.conformance_tolerance
        changes = (
            baseline.changes_since(self._baseline, results, tolerance or 0, self._root)
            if self._baseline
            else None
        )
        if changes:
            self._lines.append(terminal.render_changes(changes))
        if self._option.conformance_report:
            from proofforge.reports.writer import write_report

            folder = self._started_in / Path(self._option.conformance_report)
            page = write_report(folder, results, changes, strict=self._option.conformance_strict)
            self._lines.append(f"wrote {page}")
        if self._wants_results and (cause := summary.why_no_verdict(results)):
            return cause
        return changes.objection if changes and tolerance is not None else None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            from proofforge.reports.text import printable

            terminalreporter.section("conformance")
            terminalreporter.write_line(printable("\n".join(self._lines)))
