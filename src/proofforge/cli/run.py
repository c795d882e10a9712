"""`proofforge run`: run scenario files on each chain's VM."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import say
from proofforge.cli.suite import exit_unless_clean, run_files
from proofforge.reports.summary import tally
from proofforge.reports.terminal import render_scenario
from proofforge.testkit.debugging.coverage import check_lcov_path, write_lcov
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.results import ScenarioResult
from proofforge.testkit.running.selection import Settings, parse_options, select_lanes
from proofforge.testkit.scenario.load import find_scenarios


def command(
    paths: Annotated[list[Path], typer.Argument(help="Scenario files or folders.")],
    targets: options.Targets = None,
    executors: options.Executors = None,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    assembler: options.Assembler = None,
    strict: options.Strict = False,
    ports_only: options.PortsOnly = False,
    as_json: options.Json = False,
    quiet: Annotated[bool, typer.Option("-q", "--quiet", help="Leave out the costs.")] = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    trace: Annotated[bool, typer.Option("--trace", help="Show each step's tree of calls.")] = False,
    profile: Annotated[bool, typer.Option("--profile", help="Show the cost of each source line.")] = False,
    lcov: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write line and branch coverage there, as LCOV.")
    ] = None,
) -> None:
    """Run scenarios, and compare each chain's trace with the expectations and with the reference.

    `-t reference` checks a scenario against the reference interpreter alone.
    """

    def show(scenario: ScenarioResult) -> None:
        if not as_json:
            say(render_scenario(scenario, costs=not quiet) + "\n")

    lanes = select_lanes(targets or (), executors or ())
    settings = Settings(bool(level), parse_options(assignments, assembler), time_limit, ports_only=ports_only)
    settings = replace(settings, trace=trace, profile=profile, counts=lcov is not None)
    if lcov:
        check_lcov_path(lcov)
    results = run_files(find_scenarios(paths), lanes, settings, show)
    coverage = [write_lcov(lcov, results.counts())] if lcov else []
    if as_json:
        print(results.to_json())
    else:
        say("\n".join([*coverage, tally(results)]))
    exit_unless_clean(results, strict=strict)
