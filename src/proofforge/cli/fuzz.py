"""`proofforge fuzz`: look for divergence with random calls or random contracts."""

import hashlib
import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, progress, say, warn
from proofforge.harnesses.protocol import Unavailable
from proofforge.testkit.errors import UsageError
from proofforge.testkit.execution import Execution
from proofforge.testkit.fuzz.campaign import Campaign, Finding
from proofforge.testkit.fuzz.random_contracts import fuzz_contracts
from proofforge.testkit.fuzz.replay import write_replay
from proofforge.testkit.fuzz.sequences import contract_case, fuzz_sequences, judges_for
from proofforge.testkit.selection import Lane, parse_options, select_lanes

_FASTEST_EXECUTORS = {"evm": "revm"}


def command(
    file: Annotated[Path | None, typer.Argument(help="A contract. Default: random contracts.")] = None,
    targets: options.Targets = None,
    executors: options.Executors = None,
    examples: Annotated[int, typer.Option(min=1, help="How many call sequences, or contracts.")] = 50,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeats an earlier run. Default: a new one.")
    ] = None,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    output: Annotated[Path, typer.Option("-o", "--output", help="Where findings go.")] = Path("findings"),
) -> None:
    """Compare every chain with the reference on random calls to FILE, or on random contracts.

    A finding is shrunk, and written as a scenario that `proofforge run` replays.
    """
    seed = secrets.randbelow(10**9) if seed is None else seed
    chosen = parse_options(assignments)
    base = contract_case(file, chosen) if file else None
    lanes = _available(_lanes(targets or [], executors or []), required=bool(targets or executors))
    campaign = Campaign(lambda finding: _report(finding, output))
    say(f"seed {seed}")
    with progress("fuzzing", examples) as tick:
        if base is None:
            fuzz_contracts(campaign, lanes, chosen, seed, examples, tick)
        else:
            judges, refusals = judges_for(base, lanes, bool(level))
            for refusal in refusals:
                warn(refusal.render(file and file.parent))
            if not judges or (refusals and targets):
                fail("nothing was fuzzed" if not judges else "a chosen target refuses the contract")
            fuzz_sequences(campaign, base, judges, seed, examples, tick)
    say(campaign.summary())
    sys.exit(bool(campaign.findings))


def _lanes(targets: list[str], executors: list[str]) -> list[Lane]:
    lanes = [lane for lane in select_lanes(targets, executors) if lane]
    for at, lane in enumerate(lanes):
        if (fastest := _FASTEST_EXECUTORS.get(lane.target.id)) and lane.executor.name not in executors:
            lanes[at : at + 1] = filter(None, select_lanes([lane.target.id], [fastest]))
    return lanes


def _available(lanes: list[Lane], required: bool) -> list[Lane]:
    usable = []
    for lane in lanes:
        try:
            Execution(lane.executor).version()
        except Unavailable as missing:
            if required:
                raise UsageError(f"{lane.target.short_name} is unavailable: {missing}") from None
            warn(f"{lane.target.short_name} is unavailable, and is not fuzzed: {missing}")
        else:
            usable.append(lane)
    return usable


def _report(finding: Finding, folder: Path) -> None:
    case = finding.case
    name = "finding_" + hashlib.sha256(repr((case.source, case.steps)).encode()).hexdigest()[:8]
    path = write_replay(case, finding.judge.expected(case), finding.title, folder, name)
    say(f"{finding}\n  replay:   {path}\n")
