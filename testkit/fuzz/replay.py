"""Writes a case as a scenario file, with its contract beside it, so that `proofforge run` replays it."""

import os
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from proofforge.compiler import types as t
from proofforge.compiler.values import Json, to_json
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock, Outcome
from proofforge.testkit.fuzz.trial import Case
from proofforge.testkit.scenario.script import Deployment
from proofforge.testkit.wording import Wording


def write_replay(case: Case, expected: Sequence[Outcome], description: str, folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if case.source is None:
        files = {
            address: Path(os.path.relpath(path, folder)).as_posix() for address, path in case.paths.items()
        }
    else:
        files = dict.fromkeys(case.modules, f"{name}.py")
        (folder / f"{name}.py").write_text(case.source, encoding="utf-8")
    document: dict[str, Json] = {"description": description, "contract": files[MAIN]}
    document |= {"options": dict(case.options)} if case.options else {}
    clock = Clock()
    for step, outcome in zip(case.steps, expected, strict=False):
        table = _request(case, step)
        if isinstance(step, Deployment) and step.name != MAIN:
            document.setdefault("peer", []).append({"name": step.name, "contract": files[step.name], **table})
            continue
        table |= {"time": step.clock.time, "height": step.clock.height} if step.clock != clock else {}
        table |= _expectation(case, step, outcome)
        clock = step.clock
        if isinstance(step, Call):
            document.setdefault("step", []).append(table)
        elif table:
            document["deploy"] = table
    path = folder / f"{name}.scenario.toml"
    path.write_text(tomli_w.dumps(document), encoding="utf-8")
    return path


def _request(case: Case, step: Deployment | Call) -> dict[str, Json]:
    method = case.method(step)
    assert method is not None
    table: dict[str, Json] = {}
    if isinstance(step, Call):
        table["call"] = step.method
        table |= {"to": step.to} if step.to != MAIN else {}
        table |= {"value": to_json(t.U128, step.value)} if step.value else {}
    table |= {"caller": step.caller} if step.caller != DEPLOYER else {}
    args = {param.name: to_json(param.type, arg) for param, arg in zip(method.params, step.args, strict=True)}
    return table | ({"args": args} if args else {})


def _expectation(case: Case, step: Deployment | Call, outcome: Outcome) -> dict[str, Json]:
    if outcome.failure is not None:
        return {"fails": outcome.failure}
    say, method = Wording(case.interfaces), case.method(step)
    table = {"returns": say.value(method.result, outcome.returns)} if method and method.result else {}
    table |= {"events": list(map(say.event, outcome.events))} if outcome.events else {}
    return table | ({"payments": list(map(say.payment, outcome.payments))} if outcome.payments else {})
