"""`proofforge build`: compile a contract for each target."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, assert_never

import typer

from proofforge.cli import caps, old_builds, options
from proofforge.cli.output import say, warn
from proofforge.cli.refusals import reporting_refusals, warn_of_slips
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import replacement
from proofforge.compiler.build.build_key import OVER_CAP, build_key, keyed, up_to_date
from proofforge.compiler.contract import records
from proofforge.compiler.ir.text import print_module
from proofforge.testkit.running.selection import parse_options


class Stage(StrEnum):
    IR = "ir"
    PLAN = "plan"
    ASM = "asm"


def command(
    file: options.ContractFile,
    targets: options.Targets = None,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")] = Path(
        "build"
    ),
    level: options.Level = 1,
    assignments: options.Assignments = None,
    assembler: options.Assembler = None,
    emit: Annotated[Stage | None, typer.Option(help="Also print this stage of each build.")] = None,
    upgrade_from: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="OLD_ARTIFACT", help="Build an upgrade of this deployed build, or refuse. Repeats."
        ),
    ] = None,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Grade the claims in assurance.json. A refuted one stops the build."),
    ] = False,
) -> None:
    """Compile a contract into DIR/<Contract>/<target id>/. If any target refuses it, nothing is written."""
    old, chosen = old_builds.with_targets(upgrade_from, targets)
    given = parse_options(assignments, assembler)
    with reporting_refusals(file):
        module = pipeline.load_contract(file, chosen)
        warn_of_slips(file, module)
        folders = {target.id: output / module.name / target.id for target in chosen}
        keys = {
            target.id: build_key(module, target, given, bool(level), old.get(target.id)) for target in chosen
        }
        kept = {
            t.id: found
            for t in chosen
            if not (emit or verify) and (found := up_to_date(folders[t.id], t, keys[t.id]))
        }
        stale = [t for t in chosen if t.id not in kept]
        builds = pipeline.build_all(module, stale, given, bool(level), to_deploy=True, upgrade_from=old)
        excess = {target: each.metadata.get(OVER_CAP, {}) for target, each in kept.items()}
        excess |= caps.hold_against_caps(builds)
        if verify:
            from proofforge.cli.verify import verified_builds

            builds = verified_builds(module, builds, given, bool(level))
            keys = {target: f"{key}+verified" for target, key in keys.items()}
    caps.warn_of_caps(file, module, chosen, excess)
    for target in kept:
        say(f"{folders[target]} is up to date")
    outputs = {
        each.target: replacement(keyed(each, keys[each.target], excess[each.target]), folders[each.target])
        for each in (built.artifact for built in builds)
    }
    for pending in outputs.values():
        pending.check()
    for built in builds:
        target = built.artifact.target
        outputs[target].apply()
        size = built.artifact.code_bytes
        contents = "a source package" if size is None else f"{size:,} bytes of code"
        (warn if emit else say)(f"wrote {folders[target]} ({contents})")
        if emit:
            say(_stage(built, emit))
    if note := caps.unchecked_note(chosen, excess):
        (warn if emit else say)(note)


def _stage(built: pipeline.Build, stage: Stage) -> str:
    match stage:
        case Stage.IR:
            return print_module(built.module)
        case Stage.PLAN:
            return json.dumps(records.encode(built.output.plan), indent=2)
        case Stage.ASM:
            return built.output.assembly()
        case _:
            assert_never(stage)
