"""`proofforge mutate`: seed faults in a contract, and say which its scenarios and claims miss."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, progress, say, warn
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.reports.mutation import render_mutation, say_score
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.mutation.session import OriginalFails, Plan, Session
from proofforge.testkit.mutation.suite import contracts_of
from proofforge.testkit.ports.standards import MODELS
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.results import MutationResult
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.running.subject import ContractsRefused
from proofforge.testkit.scenario.load import find_scenarios, without_output


def command(
    file: options.ContractFile,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Scenario files or folders. Default: the contract's folder and the working one."),
    ] = None,
    as_json: options.Json = False,
    min_score: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="Fail on a lower score.")
    ] = 0,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Where the scenarios for survivors go.")
    ] = Path("mutants"),
    effort: Annotated[
        float,
        typer.Option(min=0, max=1_000, metavar="FACTOR", help="Scales proofs and searches. 0 makes none."),
    ] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Of the searches.")] = 0,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Seed faults in a contract, one at a time, and count those that its scenarios and claims catch.

    A survivor is proved equivalent, or gets a scenario that tells it from the original.
    """
    if math.isnan(effort) or math.isnan(min_score):
        raise UsageError("--effort and --min-score take numbers")
    scenarios = find_scenarios(paths) if paths else _nearby(file)
    plan = Plan(Settings(time_limit=time_limit), output, effort, seed)
    try:
        result = _mutate(file, without_output(scenarios, output, paths or ()), paths or (), plan)
    except Refusal as refusal:
        fail(refusal.render(file.parent))
    except ContractsRefused as refused:
        fail(str(refused))
    except OriginalFails as failure:
        fail(f"error: {failure}")
    if as_json:
        print(result.to_json())
    else:
        say(render_mutation(result))
    if min_score and (result.score is None or round(100 * result.score, 9) < min_score):
        fail(f"error: the score is {say_score(result)}, and --min-score asks for {min_score:g}%")


def mutate_contracts(
    chosen: Sequence[Path], scenarios: Sequence[Path], settings: Settings, output: Path
) -> Iterator[MutationResult]:
    """For a report: the Python contracts of the `chosen` scenarios, each judged by all `scenarios`."""
    contracts: dict[Path, Path] = {}
    for scenario in chosen:
        with suppress(UsageError):  # Its run has said so.
            contracts |= {
                each.resolve(): each for each in contracts_of(scenario) if each not in MODELS.values()
            }
    for path in (each for each in contracts.values() if each.suffix.lower() == ".py"):
        try:
            yield _mutate(path, without_output(scenarios, output, ()), (), Plan(settings, output))
        except (Refusal, ContractsRefused):
            yield MutationResult(path=shown(path), warnings=["a contract is refused"])
        except OriginalFails as failure:
            yield MutationResult(path=shown(path), warnings=[str(failure)])


def _mutate(file: Path, scenarios: Sequence[Path], named: Sequence[Path], plan: Plan) -> MutationResult:
    session = Session(file, scenarios, named, plan)
    with progress("mutating", len(session.seeder)) as tick:
        result = session.run(tick)
    for warning in result.warnings:
        warn(f"warning: {warning}")
    return result


def _nearby(file: Path) -> list[Path]:
    found: dict[Path, Path] = {}
    is_inside = file.resolve().is_relative_to(Path.cwd())
    for folder in (file.parent, *[Path()] * is_inside):
        with suppress(UsageError):  # It holds none.
            found |= {each.resolve(): each for each in find_scenarios([folder])}
    return list(found.values())
