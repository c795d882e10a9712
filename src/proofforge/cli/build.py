"""`proofforge build`: compile a contract for each target."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, assert_never

import typer

from proofforge.cli import options
from proofforge.cli.output import say, warn
from proofforge.cli.refusals import reporting_refusals
from proofforge.compiler import pipeline, records
from proofforge.compiler.artifact import write_artifact
from proofforge.compiler.ir.text import print_module
from proofforge.testkit.selection import parse_options, select_targets


class Stage(StrEnum):
    IR = "ir"
    PLAN = "plan"
    ASM = "asm"


def command(
    file: options.ContractFile,
    targets: options.Targets = None,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Default: build.")] = Path(
        "build"
    ),
    level: options.Level = 1,
    assignments: options.Assignments = None,
    assembler: options.Assembler = None,
    emit: Annotated[Stage | None, typer.Option(help="Also print this stage of each build.")] = None,
) -> None:
    """Compile a contract into DIR/<Contract>/<target id>/. If any target refuses it, nothing is written."""
    chosen, given = select_targets(targets or ()), parse_options(assignments, assembler)
    with reporting_refusals(file):
        module = pipeline.load_contract(file)
        builds = pipeline.build_all(module, chosen, given, bool(level))
    for built in builds:
        folder = output / module.name / built.artifact.target
        write_artifact(built.artifact, folder)
        (warn if emit else say)(f"wrote {folder} ({built.artifact.code_bytes:,} bytes of code)")
        if emit:
            say(_stage(built, emit))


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
