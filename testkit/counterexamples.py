"""Writes a refutation's call sequence as a scenario, so that `proofforge run` replays it on every chain."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Final

import tomli_w

from proofforge.compiler import pipeline
from proofforge.compiler import types as t
from proofforge.compiler.assurance import heading
from proofforge.compiler.claims.results import Counterexample, Verdict, Verification
from proofforge.compiler.diagnostics import Refusal, UsageError
from proofforge.compiler.ir.module import FunctionKind, Module
from proofforge.compiler.targets.model import Options
from proofforge.compiler.targets.registry import default_targets
from proofforge.harnesses.protocol import MAIN, Call, Clock
from proofforge.testkit.fuzz.replay import write_replay
from proofforge.testkit.fuzz.trial import Case
from proofforge.testkit.scenario.script import Deployment

_MOST_VIEWS: Final = 12


def write_counterexamples(
    path: Path, module: Module, verification: Verification, folder: Path, options: Options
) -> dict[tuple[int, str], Path]:
    """The files, by the verdict's position and the entrypoint. A sequence that needs a peer gets none."""
    written = {}
    for position, verdict in enumerate(verification.verdicts):
        for finding in verdict.findings:
            example = finding.counterexample
            if example and example.steps and not any(step.answers for step in example.steps):
                name = f"{path.stem}_claim{position + 1}_{finding.entrypoint.strip('_')}"
                case = Case({MAIN: module}, _steps(module, example), options, paths={MAIN: path})
                try:
                    written[position, finding.entrypoint] = _write(
                        _with_views(case), verdict, example, folder, name
                    )
                except OSError as error:
                    raise UsageError(f"cannot write a counterexample to {folder}: {error.strerror}") from None
    return written


def _steps(module: Module, example: Counterexample) -> tuple[Deployment | Call, ...]:
    functions, (first, *rest) = module.functions_by_name(), example.steps
    deployment = Deployment(
        MAIN, first.args, first.message.caller, Clock(first.message.time, first.message.height)
    )
    calls = (
        Call(
            functions[s.function].public_name or "", s.args, m.caller, MAIN, m.value, Clock(m.time, m.height)
        )
        for s in rest
        for m in [s.message]
    )
    return (deployment, *calls)


def _with_views(case: Case) -> Case:
    """A trace shows no state, so the views are asked about everyone who took part."""
    if case.reference[-1].failure is not None:
        return case
    views = tuple(itertools.islice(_views(case), _MOST_VIEWS))
    outcomes = replace(case, steps=case.steps + views).reference[len(case.steps) :]
    answered = (
        view for view, each in zip(views, outcomes, strict=False) if each.failure is None and not each.fault
    )
    return replace(case, steps=(*case.steps, *answered))


def _views(case: Case) -> Iterator[Call]:
    people: dict[object, None] = {}
    for step in case.steps:
        params = method.params if (method := case.method(step)) else ()
        named = (arg for param, arg in zip(params, step.args, strict=True) if param.type == t.ADDRESS)
        people |= dict.fromkeys((step.caller, *named))
    for view in case.modules[MAIN].entrypoints:
        types = [param.type for param in view.params]
        if view.role is FunctionKind.VIEW and types in ([], [t.ADDRESS]):
            for args in [(str(each),) for each in people] if types else [()]:
                yield Call(view.public_name or "", args, clock=case.steps[-1].clock)


def _write(case: Case, verdict: Verdict, example: Counterexample, folder: Path, name: str) -> Path:
    kind, _, text = heading(case.modules[MAIN], verdict.claim)
    description = f"The {kind} `{text}` is broken by {example.calls[-1]}"
    file = write_replay(case, case.reference, description, folder, name)
    if rejects := dict(_refusals(case)):
        with file.open("a", encoding="utf-8") as scenario:
            scenario.write("\n" + tomli_w.dumps({"rejects": rejects}))
    return file


def _refusals(case: Case) -> Iterator[tuple[str, list[str]]]:
    for target in default_targets():
        try:
            pipeline.build(case.modules[MAIN], target, case.options)
        except Refusal as refusal:
            yield target.short_name, sorted({each.subject for each in refusal.diagnostics if each.subject})
