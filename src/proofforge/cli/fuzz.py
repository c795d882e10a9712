"""`proofforge fuzz`: search for broken claims, and for divergence between chains."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import complain, progress, say, warn
from proofforge.cli.suite import exit_unless_clean
from proofforge.reports.fuzzing import count_findings, render_fuzzing, why_not_fuzzed
from proofforge.testkit.fuzz.entrants import fuzzing_lanes, why_unavailable
from proofforge.testkit.fuzz.session import Plan, Source, find_sources, fuzz
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.results import FuzzResult, Results
from proofforge.testkit.running.selection import Settings, parse_options


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Contracts, scenarios or folders. Default: random contracts."),
    ] = None,
    targets: options.Targets = None,
    executors: options.Executors = None,
    examples: options.Examples = None,
    seconds: options.Seconds = None,
    seed: options.Seed = None,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    strict: options.Strict = False,
    ports_only: options.PortsOnly = False,
    as_json: options.Json = False,
    output: Annotated[Path, typer.Option("-o", "--output", help="Where findings go.")] = Path("findings"),
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where the search keeps what it found. Default: corpus in the output."
        ),
    ] = None,
    upgrades: Annotated[
        list[Path] | None,
        typer.Option(
            "--upgrade", metavar="FILE", help="A version that sequences may upgrade to. Repeats, in order."
        ),
    ] = None,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Search each file for calls that break a claim, or on which a chain differs from the reference.

    A scenario lends its deployment, peers, options and ports. A finding is shrunk, and written as a
    scenario that `proofforge run` replays. Without a file, random contracts are compared.
    """
    if ports_only and not paths:
        raise UsageError("--ports-only needs scenarios: random contracts have no ports")
    settings = Settings(bool(level), parse_options(assignments), time_limit, ports_only=ports_only)
    sources = find_sources(paths, output) if paths else [Source()]
    if upgrades and (len(sources) > 1 or not paths):
        raise UsageError("--upgrade needs one contract or scenario")
    lanes = fuzzing_lanes(targets or [], executors or [])
    for lane in lanes if targets or executors else ():
        if missing := why_unavailable(lane):
            raise UsageError(f"{lane.target.short_name} is unavailable: {missing}")
    corpus = corpus or output / "corpus"
    plan = Plan(
        lanes, settings, chosen_seed(seed), output, examples, seconds, bool(targets), corpus, upgrades or ()
    )
    results = Results(fuzzing=fuzz_sources(sources, plan, quiet=as_json))
    if as_json:
        print(results.to_json())
    else:
        say(count_findings(results.fuzzing))
    exit_unless_clean(results, strict=strict)


def chosen_seed(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else seed


def fuzz_sources(sources: Sequence[Source], plan: Plan, *, quiet: bool = False) -> list[FuzzResult]:
    """A file that cannot be used is reported, and the others are still fuzzed.

    With `quiet`, standard output is left alone, and findings are told on standard error as they come.
    """
    tell, results = warn if quiet else say, []
    tell(f"seed {plan.seed}")
    total = plan.most_examples * len(sources) if plan.most_examples else None
    with progress("fuzzing", total) as tick:
        for result in fuzz(sources, plan, tick, tell):
            results.append(result)
            if not quiet and (
                text := render_fuzzing(result, titled=len(sources) > 1 or not sources[0].named)
            ):
                say(text)
            for line in why_not_fuzzed(result):
                warn(line)
            if cause := result.error or result.stopped:
                where = f"{result.title}: " if len(sources) > 1 and not cause.startswith("error[") else ""
                complain(where + cause)
    return results
