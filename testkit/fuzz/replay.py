"""Writes a case as a scenario file, with its contract beside it, so that `proofforge run` replays it."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, assert_never

import tomli_w

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.output_folders import is_replaceable, write_output
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.values import Json
from proofforge.compiler.targets.registry import default_targets
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock, CreateAsset, Outcome, Transfer
from proofforge.testkit.fuzz.actions import Action
from proofforge.testkit.fuzz.trial import Case
from proofforge.testkit.messages.wording import Wording, to_toml
from proofforge.testkit.ports.standards import MODELS
from proofforge.testkit.ports.written import read_ports, read_token_ports
from proofforge.testkit.scenario.script import Deployment, Upgrading


@dataclass(frozen=True)
class Extras:
    fold: bool = False
    """A call that is repeated becomes one step."""
    rejects: Mapping[str, list[str]] = field(default_factory=dict)
    ending: Mapping[str, Json] = field(default_factory=dict)
    """Further expectations of the last step."""


_NO_EXTRAS = Extras()


def rejects_of(case: Case) -> dict[str, list[str]]:
    """What a scenario of these contracts must say of the targets that refuse them."""
    if case.scenario:
        return {}  # It lends its own.
    cited: dict[str, set[str]] = {}
    for target, module in itertools.product(default_targets(), case.all_modules.values()):
        try:
            pipeline.build(module, target, case.options)
        except Refusal as refusal:
            cited.setdefault(target.short_name, set()).update(
                d.subject for d in refusal.diagnostics if d.subject
            )
    return {target: sorted(ids) for target, ids in cited.items() if ids}


def write_replay(
    case: Case,
    expected: Sequence[Outcome],
    description: str,
    folder: Path,
    name: str,
    extras: Extras = _NO_EXTRAS,
) -> Path:
    """The name gets a number if a file of the user's has it, such as an earlier finding that they edited."""
    stem, number = name, 1
    while True:
        files = replay_files(case, expected, description, folder, stem, extras)
        if all(is_replaceable(folder / file) for file in files):
            write_output(folder, files)
            return folder / f"{stem}.scenario.toml"
        number += 1
        stem = f"{name}_{number}"


def replay_files(
    case: Case,
    expected: Sequence[Outcome],
    description: str,
    folder: Path,
    name: str,
    extras: Extras = _NO_EXTRAS,
) -> dict[str, bytes]:
    """By their names in `folder`."""
    written = {}
    if case.source is None:
        shipped = {path: model for model, path in MODELS.items()}
        files = {
            address: shipped.get(path) or _seen_from(folder, path) for address, path in case.paths.items()
        }
    else:
        files = dict.fromkeys(case.modules, f"{name}.py")
        written[f"{name}.py"] = case.source.encode()
    contracts: dict[str, dict[str, Json]] = {
        address: {"contract": files[address]} if address in files else {} for address in case.interfaces
    }
    ports = {name: {"port": tables} for name, tables in _port_tables(case, folder).items()}
    contracts = {address: table | ports.get(address, {}) for address, table in contracts.items()}
    document: dict[str, Json] = {"description": description, **contracts[MAIN]}
    if case.scenario:
        document |= case.scenario.table.model_dump(include={"targets", "rejects"}, exclude_defaults=True)
    document |= {"options": dict(case.options)} if case.options else {}
    # Under `address_id` an outcome holds for one chain only, and `run` asks the reference for each.
    expects_nothing = case.may_fail or case.differs_by_chain
    document |= {"may_fail": True} if expects_nothing else {}
    clock = Clock()
    series = _series(case, expected, extras.fold)
    for at, (step, outcome, repeat, advance) in enumerate(series, 1):
        table = _request(case, step, files)
        if isinstance(step, CreateAsset):
            document.setdefault("asset", []).append(table | ports.get(step.name, {}))
            continue
        if isinstance(step, Deployment) and step.name != MAIN:
            document.setdefault("peer", []).append({"name": step.name, **contracts[step.name], **table})
            continue
        if isinstance(step, Call) and step.binds:
            table["bind"] = _bind_table(case, step.binds.name, folder)
        if repeat > 1:
            table |= {"repeat": repeat} | ({"advance": advance} if advance else {})
        elif step.clock != clock:
            table |= {"time": step.clock.time, "height": step.clock.height}
        table |= {} if expects_nothing else _expectation(case, step, outcome)
        if isinstance(step, Upgrading) and outcome.failure is not None:
            table["fails"] = outcome.failure  # which says what version the later steps speak to
        table |= extras.ending if at == len(series) else {}
        clock = step.clock
        if not isinstance(step, Deployment):
            document.setdefault("step", []).append(table)
        elif table:
            document["deploy"] = table
    document |= {"rejects": extras.rejects} if extras.rejects else {}
    return written | {f"{name}.scenario.toml": tomli_w.dumps(document).encode()}


class _Series(NamedTuple):
    last: Action
    outcome: Outcome
    repeat: int
    advance: int | None
    """The seconds before each run, or None if the height moves too."""


def _series(case: Case, expected: Sequence[Outcome], fold: bool) -> list[_Series]:
    found: list[_Series] = []
    for step, outcome in zip(case.steps, expected, strict=False):
        clock = found[-1].last.clock if found else Clock()
        advance = step.clock.time - clock.time if step.clock.height == clock.height else None
        goes_on = fold and found and advance is not None and found[-1].advance == advance
        if goes_on and found[-1].last == replace(step, clock=clock) and found[-1].outcome.failure is None:
            found[-1] = _Series(step, outcome, found[-1].repeat + 1, advance)
        else:
            found.append(_Series(step, outcome, 1, advance))
    return found


def _seen_from(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def _port_tables(case: Case, folder: Path) -> dict[str, dict[str, Json]]:
    """By contract or asset: the ports as the scenario wrote them, with paths that hold in `folder`."""
    found: dict[str, dict[str, Json]] = {}
    if scenario := case.scenario:
        for port in (*read_ports(scenario), *read_token_ports(scenario)):
            table = port.moved(lambda path: _seen_from(folder, scenario.path.parent / path))
            ports = found.setdefault(port.contract, {})
            ports[port.target] = [*ports.get(port.target, ()), table] if port.table.label else table
    return found


def _bind_table(case: Case, name: str, folder: Path) -> dict[str, Json]:
    assert case.scenario is not None
    binds = ((at, step.bind) for at, step in enumerate(case.scenario.table.step) if step.bind)
    at, bind = next((at, bind) for at, bind in binds if bind.name == name)
    artifact = case.scenario.file(("step", at, "bind", "artifact"), bind.artifact)
    return {"name": name, "artifact": _seen_from(folder, artifact)}


def _request(case: Case, step: Action, files: Mapping[str, str]) -> dict[str, Json]:
    table: dict[str, Json] = {}
    match step:
        case CreateAsset():
            table = {"name": step.name, "balances": {who: to_toml(t.U128, n) for who, n in step.balances}}
            return table | {"decimals": step.decimals} | ({"kind": sorted(step.kinds)} if step.kinds else {})
        case Transfer():
            sent = {"asset": step.token, "to": step.to, "amount": to_toml(t.U128, step.amount)}
            return {"transfer": sent} | ({"caller": step.caller} if step.caller != DEPLOYER else {})
        case Call():
            table = {"call": step.method} | ({"to": step.to} if step.to != MAIN else {})
        case Upgrading():
            table = {"upgrade": files[step.version]} | ({"to": step.name} if step.name != MAIN else {})
        case Deployment():
            pass
        case _:
            assert_never(step)
    method = case.method(step)
    assert method is not None
    if not isinstance(step, Upgrading) and step.value:
        table["value"] = to_toml(t.U128, step.value)
    table |= {"caller": step.caller} if step.caller != DEPLOYER else {}
    args = {param.name: to_toml(param.type, arg) for param, arg in zip(method.params, step.args, strict=True)}
    return table | ({"args": args} if args else {})


def _expectation(case: Case, step: Action, outcome: Outcome) -> dict[str, Json]:
    if outcome.fault is not None:
        return {}
    if outcome.failure is not None:
        return {"fails": outcome.failure}
    say, method = Wording(case.interfaces, to_toml), case.method(step)
    table = {"returns": say.value(method.result, outcome.returns)} if method and method.result else {}
    declared = all(case.interfaces[event.emitter].event(event.name) for event in outcome.events)
    table |= {"events": list(map(say.event, outcome.events))} if outcome.events and declared else {}
    table |= {"movements": say.movements(outcome.movements)} if outcome.movements else {}
    return table | ({"payments": list(map(say.payment, outcome.payments))} if outcome.payments else {})
