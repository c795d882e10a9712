"""`proofforge snapshot`: write or check the cost snapshot."""

from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, say
from proofforge.cli.suite import exit_unless_clean, run_files
from proofforge.reports.costs import check_snapshot, costs_of, read_snapshot, write_snapshot
from proofforge.reports.summary import tally
from proofforge.testkit.scenario.load import find_scenarios
from proofforge.testkit.selection import Settings, parse_options, select_lanes


def command(
    paths: options.ScenarioPaths = None,
    targets: options.Targets = None,
    executors: options.Executors = None,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    strict: options.Strict = False,
    file: Annotated[Path, typer.Option("-f", "--file", help="The snapshot.")] = Path(".cost-snapshot"),
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a figure moved.")
    ] = False,
    tolerance: options.Tolerance = 0.0,
) -> None:
    """Record each step's cost and each artifact's size, or check them against the record."""
    if check:
        read_snapshot(file)  # a bad file is reported before the long run
    lanes = select_lanes(targets or (), executors or ())
    settings = Settings(bool(level), parse_options(assignments))
    results = run_files(find_scenarios(paths or [Path()]), lanes, settings)
    say(tally(results))
    exit_unless_clean(results, strict=strict)
    if not costs_of(results):
        fail("error: nothing was measured")
    if not check:
        say(f"wrote {write_snapshot(file, results):,} figures to {file}")
    elif moved := check_snapshot(file, results, tolerance):
        say("\n".join(moved))
        fail(f"error: {len(moved):,} of the figures differ from {file}; run without --check to record them")
    else:
        say(f"{len(costs_of(results)):,} figures are within {tolerance:g}% of {file}")
