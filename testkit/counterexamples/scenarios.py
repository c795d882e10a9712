"""Writes a refutation's call sequence as a scenario, which fails until the contract is mended."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Final

from proofforge.compiler.build.output_folders import is_replaceable, write_output
from proofforge.compiler.claims.assurance import heading
from proofforge.compiler.claims.peer_script import Script, Unscriptable, peer_script
from proofforge.compiler.claims.results import Counterexample, Verdict, Verification
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.ir.claims import Condition, ConditionKind
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock
from proofforge.testkit.counterexamples.scripted_peers import (
    BREAK_DOWN,
    as_argument,
    opening_replies,
    scripted_peer_source,
    setter,
)
from proofforge.testkit.counterexamples.wallets import funded
from proofforge.testkit.fuzz.replay import Extras, rejects_of, replay_files
from proofforge.testkit.fuzz.trial import Case, compile_source
from proofforge.testkit.running.claims import broken_claim
from proofforge.testkit.scenario.script import Deployment, Upgrading

_SCENARIO: Final = ".scenario.toml"
_NEW: Final = "the new version"


def write_counterexamples(
    path: Path,
    module: Module,
    verification: Verification,
    folder: Path,
    options: Options,
    old: tuple[Path, Module] | None = None,
) -> Iterator[tuple[int, str, Path | Unscriptable]]:
    """For each sequence: the verdict's position, the entrypoint, and the file or why there is none.

    `old` is the version that the contract was verified as an upgrade of.
    """
    taken: set[str] = set()
    liveness = [c for c in module.claims if isinstance(c, Condition) and c.role is ConditionKind.SUCCEEDS]
    for position, verdict in enumerate(verification.verdicts):
        for finding in verdict.findings:
            if not (example := finding.counterexample) or not example.steps:
                continue
            stem = f"{path.stem}_claim{position + 1}_{finding.entrypoint.strip('_')}"
            alone = Case({MAIN: module}, (), options, paths={MAIN: path}, may_fail=True)
            if old and example.steps[0].before_upgrade:
                paths = {MAIN: old[0], _NEW: path}
                alone = replace(alone, modules={MAIN: old[1]}, versions={_NEW: module}, paths=paths)
            try:
                script = peer_script(example.steps, with_failure=verdict.claim in liveness)
                name = _free_name(folder, stem, script, taken)
                case, files = _case(alone, example, script, folder, name)
            except Unscriptable as reason:
                yield position, finding.entrypoint, reason
                continue
            write_output(folder, files | _scenario(case, verdict, example, folder, name))
            yield position, finding.entrypoint, folder / f"{name}{_SCENARIO}"


def _free_name(folder: Path, stem: str, script: Script, taken: set[str]) -> str:
    """A scenario that the user has written or changed stays as it is, and so do the peers that it names."""
    name, number = stem, 1
    endings = (_SCENARIO, *(f"_{peer}.py" for peer in script))
    # `__init__`, `init` and `Init` must not share a file, even where names ignore case.
    while name.casefold() in taken or not all(is_replaceable(folder / f"{name}{each}") for each in endings):
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name


def _case(
    alone: Case, example: Counterexample, script: Script, folder: Path, name: str
) -> tuple[Case, dict[str, bytes]]:
    """With the files of its scripted peers."""
    if alone.differs_by_chain:
        raise Unscriptable("the contract uses `address_id`, so each chain would need other values")
    sources = {peer: scripted_peer_source(list(methods.values())) for peer, methods in script.items()}
    paths = {peer: folder / f"{name}_{peer}.py" for peer in script}
    try:
        modules = {**alone.modules, **{peer: compile_source(text) for peer, text in sources.items()}}
    except Refusal as refusal:
        raise Unscriptable(f"its scripted peer is refused: {refusal.diagnostics[0].message}") from None
    steps = funded(tuple(_steps(alone, example, script)), modules | dict(alone.versions))
    upgrades = tuple(step for step in steps if isinstance(step, Upgrading))
    case = replace(alone, modules=modules, steps=steps, paths={**alone.paths, **paths}, upgrades=upgrades)
    if not broken_claim(steps, case.all_modules):
        raise Unscriptable(
            "a scripted peer takes no payment and fails only as a whole, which changes the run"
        )
    return case, {paths[peer].name: text.encode() for peer, text in sources.items()}


def _steps(alone: Case, example: Counterexample, script: Script) -> Iterator[Deployment | Call | Upgrading]:
    for peer, methods in script.items():
        opening = tuple(as_argument(reply) for _, reply in opening_replies(methods.values()))
        yield Deployment(peer, opening, DEPLOYER, Clock())
    first, *rest = example.steps
    version = MAIN
    yield Deployment(MAIN, first.args, first.message.caller, Clock(first.message.time, first.message.height))
    for position, step in enumerate(rest, 1):
        message, clock = step.message, Clock(step.message.time, step.message.height)
        for peer, method in ((peer, each) for peer, methods in script.items() for each in methods.values()):
            for reply in (each for each in method.replies if each.step == position):
                yield Call(setter(method), (as_argument(reply),), to=peer, clock=clock)
            if method.fails_from == position:
                yield Call(BREAK_DOWN, (), to=peer, clock=clock)
        if example.steps[position - 1].before_upgrade and not step.before_upgrade:
            yield Upgrading(MAIN, version := _NEW, MAIN, step.args, message.caller, clock)
        else:
            name = alone.all_modules[version].functions_by_name()[step.function].public_name or ""
            yield Call(name, step.args, message.caller, MAIN, message.value, clock)


def _scenario(
    case: Case, verdict: Verdict, example: Counterexample, folder: Path, name: str
) -> dict[str, bytes]:
    kind, _, text = heading(case.versions.get(_NEW, case.modules[MAIN]), verdict.claim)
    description = f"The {kind} `{text}` is broken by {example.calls[-1]}"
    return replay_files(
        case, case.reference, description, folder, name, Extras(rejects=rejects_of(case), fold=True)
    )
