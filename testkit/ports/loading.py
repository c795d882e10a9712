"""Reads and links every port that a scenario names."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import BadValue, leaves
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.prebuilt import BadArtifact
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Unavailable
from proofforge.testkit.messages.wording import constructor, read_arguments
from proofforge.testkit.ports.chains import CHAINS
from proofforge.testkit.ports.draft import Draft, read_created, read_draft
from proofforge.testkit.ports.interfaces import Typing, seen_by_scenario
from proofforge.testkit.ports.lineup import Lineup
from proofforge.testkit.ports.linker import Linker
from proofforge.testkit.ports.port import Port
from proofforge.testkit.ports.standards import MODELS
from proofforge.testkit.ports.written import WrittenPort, read_ports, read_token_ports
from proofforge.testkit.scenario.checker import Checker
from proofforge.testkit.scenario.layers import Layer
from proofforge.testkit.scenario.load import BAD_ARTIFACT, CONTRADICTION, MISFIT, Scenario
from proofforge.testkit.scenario.schema import ScenarioTable
from proofforge.testkit.scenario.script import ISSUER


@dataclass(frozen=True)
class Ports:
    lineups: Mapping[str, Sequence[Lineup]] = field(default_factory=dict)
    """By target id: one for each label."""
    described: Mapping[str, Interface] = field(default_factory=dict)
    """The interface of each contract that has no model, by address."""
    baseline: str | None = None
    """If a contract has no model, the id of the target whose first trace the others must equal."""
    created: frozenset[str] = frozenset()
    """Those of `described` that a step binds."""
    unavailable: Mapping[str, str] = field(default_factory=dict)
    """By target id, the missing tool that kept a port from being read. Nothing may run there."""

    def labels(self, target: str) -> list[str | None]:
        return [lineup.label for lineup in self.lineups.get(target, ())] or [None]

    def on(self, target: str, label: str | None = None) -> Lineup:
        """Without a label, the first."""
        lineups = self.lineups.get(target) or [Lineup()]
        return next(lineup for lineup in lineups if label in (None, lineup.label))

    def covers(self, target: str) -> bool:
        """Whether it has something to run for every contract that is deployed."""
        ported = self.on(target).ports.keys()
        return self.described.keys() - self.created <= ported and bool(ported or not self.created)


def load_ports(scenario: Scenario, models: Mapping[str, Interface], root: Path | None) -> Ports:
    """`models` holds the interface of each contract that has a source. Raises `ScenarioError`."""
    checker, table = Checker(scenario.origin), scenario.table
    drafts, unavailable = _read_drafts(checker, scenario, models, root)
    checker.finish()
    actors = _actors(table, models)
    deployers = {peer.name: peer.caller for peer in table.peer}
    linked: dict[str, dict[str, list[Port]]] = {}
    described, candidates = {}, []
    for name, written in drafts.items():
        ours = models.get(name)
        if ours is None:
            written = sorted(written, key=lambda draft: not draft.prebuilt.typed)
            candidates = [draft.prebuilt.artifact.target for draft in written]
            first = written[0]
            ours = seen_by_scenario(first if first.prebuilt.typed else Typing(first, None, actors).typed())
            failures = (failure for draft in written for failure in draft.table.errors)
            ours = described[name] = replace(ours, errors=(*failures, *first.interface.errors))
            _explain_missing_methods(checker, table, name, first, ours)
        for draft in written:
            typed = draft if draft.prebuilt.typed else Typing(draft, ours, actors).typed()
            port = _link(typed, ours, deployers.get(name, table.deploy.caller))
            linked.setdefault(port.artifact.target, {}).setdefault(name, []).append(port)
    lineups = {target: _lineups(checker, each, {**models, **described}) for target, each in linked.items()}
    for target, tokens in _link_tokens(checker, scenario, root, unavailable).items():
        lineups[target] = [replace(each, tokens=tokens) for each in lineups.get(target, [Lineup()])]
    created = frozenset(step.bind.name for step in table.step if step.bind)
    ports = Ports(lineups, described, None, created, unavailable)
    baseline = next((each for each in candidates if ports.covers(each) and each not in unavailable), None)
    if described and baseline is None:
        for cause in unavailable.values():
            raise Unavailable(cause)
        checker.complain(CONTRADICTION, ("port",), "no target has a port of every contract without a source")
    checker.finish()
    return _held_against(ports, baseline) if baseline else ports


def _held_against(ports: Ports, baseline: str) -> Ports:
    """A difference that the first port waives is waived for those that are compared with it."""
    first = ports.on(baseline)
    inherited = [replace(waiver, inherited=True) for waiver in first.waivers]
    lineups = {
        target: [each if each is first else replace(each, inherited=inherited) for each in listed]
        for target, listed in ports.lineups.items()
    }
    return replace(ports, lineups=lineups, baseline=baseline)


def _lineups(
    checker: Checker, ports: Mapping[str, Sequence[Port]], interfaces: Mapping[str, Interface]
) -> list[Lineup]:
    """A contract with one port on the target runs it under every label."""
    several = [[port.table.label for port in each] for each in ports.values() if len(each) > 1]
    if any(set(labels) != set(several[0]) for labels in several):
        message = "contracts that have several ports on one target must give them the same labels"
        checker.complain(CONTRADICTION, ("port",), message)
    labels = several[-1] if several else [ports[MAIN][0].table.label if MAIN in ports else None]
    return [
        Lineup(
            {n: next((p for p in each if p.table.label == label), each[0]) for n, each in ports.items()},
            label,
            interfaces,
        )
        for label in labels
    ]


def _read_drafts(
    checker: Checker, scenario: Scenario, models: Mapping[str, Interface], root: Path | None
) -> tuple[dict[str, list[Draft]], dict[str, str]]:
    """By address, and `Ports.unavailable`."""
    drafts: dict[str, list[Draft]] = {}
    unavailable: dict[str, str] = {}
    rejected = {find_target(written).id for written in scenario.table.rejects}
    tables = read_ports(scenario)
    for written in tables:
        written = replace(written, checker=checker.of(written.checker.origin))
        name, target, model = written.contract, written.target, models.get(written.contract)
        if name == MAIN and target in rejected:
            message = f"`rejects` names `{find_target(target).short_name}`, where a port runs"
            written.checker.complain(CONTRADICTION, (), message)
        with _reporting(written.checker):
            try:
                draft = read_draft(written, model, scenario.path.parent, root)
            except Unavailable as missing:
                if model is None and not any(each.prebuilt.typed for each in drafts.get(name, ())):
                    raise  # This port would give the scenario its interface.
                unavailable[target] = str(missing)
                continue
            entrypoints = [method.name for method in model.entrypoints] if model else []
            drafts.setdefault(name, []).append(draft.initialised(entrypoints))
    steps = scenario.table.model_dump(include={"step": {"__all__": {"bind"}}})
    for at, step in enumerate(scenario.table.step):
        if step.bind is None:
            continue
        bind = Layer(steps, scenario.origin).at("step", at, "bind")
        path, name = scenario.file(("step", at, "bind", "artifact"), step.bind.artifact), step.bind.name
        with _reporting(own := checker.of(bind.origin)):
            for target in dict.fromkeys(written.target for written in tables):
                table = CHAINS[target].table(artifact=step.bind.artifact)
                if created := read_created(WrittenPort(name, target, table, {}, own), path, root):
                    drafts.setdefault(name, []).append(created)
            if name not in drafts:
                raise BadArtifact("no target that has a port here can bind a contract", "the EVM can")
    return drafts, unavailable


def _link_tokens(
    checker: Checker, scenario: Scenario, root: Path | None, unavailable: dict[str, str]
) -> dict[str, dict[str, Port]]:
    """By target id, and by the asset's name. Each must fit the shipped model, whose deployer gets it all."""
    linked: dict[str, dict[str, Port]] = {}
    for written in read_token_ports(scenario):
        written = replace(written, checker=checker.of(written.checker.origin))
        model = describe_interface(pipeline.load_contract(MODELS["@fungible"]))
        with _reporting(written.checker):
            try:
                draft = read_draft(written, model, scenario.path.parent, root)
            except Unavailable as missing:
                unavailable[written.target] = str(missing)
                continue
            draft = draft.initialised(method.name for method in model.entrypoints)
            typed = draft if draft.prebuilt.typed else Typing(draft, model, {ISSUER}).typed()
            linked.setdefault(written.target, {})[written.contract] = _link(typed, model, ISSUER)
    return linked


def _actors(table: ScenarioTable, models: Mapping[str, Interface]) -> set[str]:
    """The names that the scenario is known to use for addresses, before any port's types are."""
    names = {MAIN, DEPLOYER, table.deploy.caller, *(step.caller for step in table.step)}
    names |= {name for peer in table.peer for name in (peer.name, peer.caller)}
    calls = [(models[step.to].method(step.call), step.args) for step in table.step if step.to in models]
    for method, written in [
        *calls,
        *([(constructor(models[MAIN]), table.deploy.args)] if MAIN in models else []),
    ]:
        with suppress(BadValue):  # which binding reports
            for param, arg in (
                zip(method.params, read_arguments(method, written), strict=True) if method else ()
            ):
                names |= {str(leaf) for of, leaf in leaves(param.type, arg) if of == t.ADDRESS and leaf}
    return names


def _explain_missing_methods(
    checker: Checker, table: ScenarioTable, name: str, first: Draft, ours: Interface
) -> None:
    """Of steps that call a method which the port has, and the scenario's interface could not take."""
    unusable, own = first.prebuilt.unusable, [method.name for method in first.interface.entrypoints]
    for at, step in enumerate(table.step):
        if step.to != name or ours.method(step.call):
            continue
        key, call = ("step", at, "call"), step.call
        if call in unusable:
            checker.complain(MISFIT, key, f"`{call}` has `{unusable[call]}`, which a scenario cannot carry")
        elif overloads := [f"`{each}`" for each in [*own, *unusable] if each.startswith(f"{call}(")]:
            message = f"{first.record.path} has several methods named `{call}`"
            checker.complain(MISFIT, key, message, f"call one of {', '.join(overloads)}")
        elif call in own and not first.prebuilt.typed:
            message = f"{first.record.path} has `{call}`, but states no types"
            checker.complain(MISFIT, key, message, f"give `methods.{call}` its `types` and `returns`")


def _link(draft: Draft, ours: Interface, deployer: str) -> Port:
    port = Linker(draft, ours).port(deployer)
    if not draft.prebuilt.is_ours:
        chain = CHAINS[port.artifact.target]
        with _reporting(draft.checker):
            return replace(port, artifact=chain.linked(draft.table, port.artifact, port.called))
    return port


@contextmanager
def _reporting(checker: Checker) -> Iterator[None]:
    try:
        yield
    except BadArtifact as error:
        key = (error.key,) if isinstance(error.key, str) else error.key
        checker.complain(BAD_ARTIFACT, key, str(error), error.hint)
