"""`proofforge verify`: check a contract's claims, once for every chain."""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.frame import FAILED
from proofforge.cli.output import fail, progress, say, warn, working
from proofforge.cli.refusals import reporting_refusals
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import MANIFEST
from proofforge.compiler.build.lineage import UPGRADES
from proofforge.compiler.build.manifest import with_assurance
from proofforge.compiler.build.verification import verify
from proofforge.compiler.claims.assurance import checked_assurance
from proofforge.compiler.claims.prover import Effort
from proofforge.compiler.claims.results import Grade, Verification
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.json_form import fingerprint
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options
from proofforge.reports.claims import render_claims, render_inferred
from proofforge.testkit.running.results import ContractResult, Results
from proofforge.testkit.running.selection import parse_options

_USUAL = Effort()
_NO_CLAIMS = "state what must hold with `@invariant`, `@ensures`, `@succeeds`, `@effects` or `@cost`"


class Kernel(StrEnum):
    LEAN = "lean"


class Floor(StrEnum):
    TESTED = Grade.TESTED
    PROVED = Grade.PROVED
    KERNEL_CHECKED = Grade.KERNEL_CHECKED


def command(
    file: options.ContractFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print the assurance document.")] = False,
    require: Annotated[Floor | None, typer.Option(help="Fail on any weaker grade.")] = None,
    kernel: Annotated[Kernel | None, typer.Option(help="Have this proof kernel check the proofs.")] = None,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Where counterexamples go, as scenarios.")
    ] = Path("counterexamples"),
    upgrade_from: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="OLD_CONTRACT",
            help="Also check an upgrade from this version's source or IR. Repeats, oldest first.",
        ),
    ] = None,
    inferred: Annotated[
        bool, typer.Option("--inferred", help="Also print every function's effects and worst-case costs.")
    ] = False,
    effort: Annotated[
        float, typer.Option(min=0, max=1_000, metavar="FACTOR", help="Scales the solver's budget.")
    ] = _USUAL.solver,
    runs: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many random calls to try.")
    ] = _USUAL.calls,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the random calls.")] = _USUAL.seed,
    level: options.Level = 1,
    assignments: options.Assignments = None,
) -> None:
    """Grade each claim: kernel-checked, proved, tested, unknown or refuted. A refutation fails it."""
    if math.isnan(effort):
        raise UsageError("--effort takes a number")
    given = parse_options(assignments)
    earlier = [_old_version(path) for path in upgrade_from or ()]
    with reporting_refusals(file):
        module = pipeline.load_contract(file)
        verification = _verified(module, given, bool(level), Effort(effort, runs, seed), earlier)
    if kernel:
        from proofforge.compiler.claims.certification import certified

        with working("checking the proofs in Lean"):
            verification = certified(verification)
    document = checked_assurance(module, fingerprint(module), verification)
    if refuted := any(verdict.grade is Grade.REFUTED for verdict in verification.verdicts):
        from proofforge.testkit.counterexamples.scenarios import write_counterexamples

        old = (upgrade_from[-1], earlier[-1]) if upgrade_from else None
        for at, entrypoint, written in write_counterexamples(file, module, verification, output, given, old):
            [obligation] = (
                each for each in document["claims"][at]["obligations"] if each["entrypoint"] == entrypoint
            )
            key = "scenario" if isinstance(written, Path) else "whyNoScenario"
            obligation["counterexample"][key] = str(written)
    if inferred and not as_json:
        say(render_inferred(document) + "\n")
    say(json.dumps(document, indent=2) if as_json else render_claims(document))
    if refuted:
        sys.exit(FAILED)
    if not verification.verdicts and (require or kernel or not inferred):
        fail(f"error: nothing was verified; {_NO_CLAIMS}")
    if require and (short := sum(v.grade.strength < Grade(require).strength for v in verification.verdicts)):
        fail(f"error: {short} of {len(verification.verdicts)} claims are weaker than `{require}`")


def verified_builds(
    module: Module, builds: list[pipeline.Build], given: Options, optimize: bool
) -> list[pipeline.Build]:
    """For `build --verify`: the same checked document in every artifact."""
    document = _assurance(module, given, optimize)
    if any(UPGRADES in built.artifact.metadata for built in builds):
        document["warnings"].append(
            "these grades are for a fresh deployment; run `verify --upgrade-from` too"
        )
    warn(render_claims(document))
    if any(claim["grade"] == Grade.REFUTED for claim in document["claims"]):
        fail("error: a claim is refuted, so nothing was written")
    if not document["claims"]:
        fail(f"error: nothing was verified, so nothing was written; {_NO_CLAIMS}, or drop `--verify`")
    return [replace(built, artifact=with_assurance(built.artifact, document)) for built in builds]


def verified_results(results: Results, given: Options, optimize: bool) -> Results:
    """For `report --verify`: a checked document for each contract that makes claims."""

    def verified(contract: ContractResult) -> ContractResult:
        if not (listed := contract.assurance) or not listed["claims"]:
            return contract
        with reporting_refusals(path := Path(contract.path)):
            document = _assurance(pipeline.load_contract(path), given, optimize)
        if document["irHash"] != listed["irHash"]:
            raise UsageError(f"{path} has changed since its scenarios ran")
        return contract.model_copy(update={"assurance": document})

    return results.model_copy(update={"contracts": list(map(verified, results.contracts))})


def _assurance(module: Module, given: Options, optimize: bool) -> Json:
    return checked_assurance(module, fingerprint(module), _verified(module, given, optimize, _USUAL))


def _old_version(path: Path) -> Module:
    if path.is_dir() or path.name == MANIFEST:
        raise UsageError(f"{path}: an artifact holds no claims to count on; name the old version's source")
    with reporting_refusals(path):
        return pipeline.load_contract(path)


def _verified(
    module: Module, given: Options, optimize: bool, effort: Effort, earlier: Sequence[Module] = ()
) -> Verification:
    with progress("verifying", None) as starting:
        return verify(module, effort, given, optimize, starting, earlier)
