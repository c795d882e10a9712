"""`proofforge generate`: write a typed client."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import old_builds, options
from proofforge.cli.output import fail, say, warn
from proofforge.cli.refusals import reporting_refusals
from proofforge.compiler.build import pipeline
from proofforge.compiler.claims.assurance import ASSURANCE_FILE
from proofforge.compiler.clients.document import interface_document
from proofforge.compiler.clients.generators import GeneratorFailed, find_generator
from proofforge.compiler.clients.output import write_files
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options, Target
from proofforge.testkit.running.selection import parse_options


def command(
    file: options.ContractFile,
    language: Annotated[
        str,
        typer.Option("--lang", metavar="LANG", help="python, typescript, or X for proofforge-gen-X on PATH."),
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")] = Path(
        "clients"
    ),
    targets: options.Targets = None,
    assignments: options.Assignments = None,
    upgrade_from: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="OLD_ARTIFACT", help="As for `build`, since an upgrade keeps old names and codes."
        ),
    ] = None,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Grade the claims that the client embeds. A refuted one stops it."),
    ] = False,
    time_limit: Annotated[
        float, typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="How long proofforge-gen-X may run.")
    ] = 120,
) -> None:
    """Write a client with one API for every chain that the contract builds for."""
    generate = find_generator(language, time_limit)
    old, chosen = old_builds.with_targets(upgrade_from, targets)
    given = parse_options(assignments)
    with reporting_refusals(file):
        module = pipeline.load_contract(file)
        if targets or old:
            builds = pipeline.build_all(module, chosen, given, to_deploy=True, upgrade_from=old)
        else:
            builds = _possible(module, chosen, given)
        if verify:
            from proofforge.cli.verify import verified_builds

            builds = verified_builds(module, builds, given, True)
    artifacts = [built.artifact for built in builds]
    document = interface_document(artifacts, json.loads(artifacts[0].files[ASSURANCE_FILE]))
    try:
        written = write_files(output, generate(document))
    except GeneratorFailed as error:
        fail(f"error: {error}")
    files = f"{len(written)} file{'s' * (len(written) > 1)}"
    say(f"wrote {files} in {output}: a client of {module.name} for {', '.join(document['chains'])}")


def _possible(module: Module, targets: Sequence[Target], given: Options) -> list[pipeline.Build]:
    """Leaves out the targets that refuse the contract, unless all do."""
    builds: list[pipeline.Build] = []
    refusals: dict[str, Refusal] = {}
    for target in targets:
        try:
            builds.append(pipeline.build(module, target, given, to_deploy=True))
        except Refusal as refusal:
            refusals[target.short_name] = refusal
    if not builds:
        raise Refusal(each for refusal in refusals.values() for each in refusal.diagnostics)
    for name, refused in refusals.items():
        warn(f"left out {name}: {refused.diagnostics[0].message}")
    return builds
