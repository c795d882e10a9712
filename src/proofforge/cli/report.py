"""`proofforge report`: write the conformance report."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, say
from proofforge.cli.suite import exit_unless_clean, run_files, show_problems
from proofforge.reports.baseline import changes_since
from proofforge.reports.merge import merge, read_results
from proofforge.reports.summary import claims, tally
from proofforge.reports.terminal import render_changes
from proofforge.reports.writer import check_report_folder, write_report
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.selection import Settings, parse_options, select_lanes
from proofforge.testkit.scenario.load import find_scenarios


def command(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The report's folder.")],
    paths: options.ScenarioPaths = None,
    targets: options.Targets = None,
    executors: options.Executors = None,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    strict: options.Strict = False,
    ports_only: options.PortsOnly = False,
    shard: Annotated[str, typer.Option(metavar="K/N", help="Run every Nth scenario from the Kth.")] = "1/1",
    merging: Annotated[
        bool,
        typer.Option(
            "--merge", help="Run nothing: each PATH is a report, or the JSON of run, fuzz or mutate, to join."
        ),
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="Show what changed since this report.")
    ] = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Also fail on a rise in cost, or a run that is lost.")
    ] = False,
    tolerance: options.Tolerance = 0.0,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    verify: Annotated[
        bool, typer.Option("--verify", help="Grade each contract's claims. A refuted one fails the command.")
    ] = False,
    fuzz: Annotated[
        bool, typer.Option("--fuzz", help="Also fuzz each scenario. Findings go to DIR/findings.")
    ] = False,
    examples: options.Examples = None,
    seconds: options.Seconds = None,
    seed: options.Seed = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also seed faults in each contract. Scenarios go to DIR/mutants.")
    ] = False,
) -> None:
    """Run scenarios, and write the results as JSON, JUnit XML, Markdown and one HTML page."""
    if fail_on_regression and baseline is None:
        raise UsageError("--fail-on-regression needs a --baseline")
    if merging and not paths:
        raise UsageError("--merge needs the reports to join")
    if merging and (fuzz or mutate or ports_only):
        raise UsageError(
            "--merge runs nothing, so give --fuzz, --mutate and --ports-only "
            "to the commands that make its parts"
        )
    if not fuzz and (examples, seconds, seed) != (None, None, None):
        raise UsageError("--examples, --seconds and --seed need --fuzz")
    check_report_folder(output)
    earlier = read_results(baseline) if baseline else None
    if merging:
        results = merge(map(read_results, paths or ()))
    else:
        lanes = select_lanes(targets or (), executors or ())
        settings = Settings(bool(level), parse_options(assignments), time_limit, ports_only=ports_only)
        everything = find_scenarios(paths or [Path()])
        files = everything[_shard(shard)]
        results = run_files(files, lanes, settings, partial(show_problems, strict=strict), coverage=True)
        if fuzz:
            from proofforge.cli.fuzz import chosen_seed, fuzz_sources
            from proofforge.testkit.fuzz.entrants import fuzzing_lanes
            from proofforge.testkit.fuzz.session import Plan, Source

            fastest = fuzzing_lanes(targets or (), executors or ())
            found = output / "findings"
            plan = Plan(
                fastest, settings, chosen_seed(seed), found, examples, seconds, corpus=found / "corpus"
            )
            fuzzing = fuzz_sources([Source(file, named=False) for file in files], plan)
            results = results.model_copy(update={"fuzzing": fuzzing})
        if mutate:
            from proofforge.cli.mutate import mutate_contracts

            mutation = mutate_contracts(files, everything, settings, output / "mutants")
            results = results.model_copy(update={"mutation": list(mutation)})
    if verify:
        from proofforge.cli.verify import verified_results

        results = verified_results(results, parse_options(assignments), bool(level))
    changes = changes_since(earlier, results, tolerance, None if merging else Path()) if earlier else None
    page = write_report(output, results, changes, strict=strict)
    if changes:
        say(render_changes(changes))
    say(f"{tally(results)}\nwrote {page}")
    exit_unless_clean(results, strict=strict)
    if any(claim["grade"] == "refuted" for contract in results.contracts for claim in claims(contract)):
        fail("error: a claim is refuted; `proofforge verify` shows how")
    if verify and shard == "1/1" and not any(map(claims, results.contracts)):
        fail("error: --verify found no claim to grade")
    if fail_on_regression and changes and changes.objection:
        fail(f"error: {changes.objection}")


def _shard(text: str) -> slice:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard takes K/N with K from 1 to N, not `{text}`")
    return slice(int(match[1]) - 1, None, int(match[2]))
