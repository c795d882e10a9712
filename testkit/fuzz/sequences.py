"""Call sequences on a given contract, or on what a scenario deploys, for each judge that can take them."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from proofforge.compiler import capabilities as c
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import fits, leaves
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock, CreateAsset
from proofforge.testkit.fuzz.actions import Action, Cast, Steps, actions_in, arguments
from proofforge.testkit.fuzz.campaign import Campaign, can_take
from proofforge.testkit.fuzz.dice import ACTORS, Dice
from proofforge.testkit.fuzz.guide import Guide
from proofforge.testkit.fuzz.menu import Menu, assets_for
from proofforge.testkit.fuzz.trial import Case, OnChain, compile_source
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Lane, Settings
from proofforge.testkit.scenario.script import Deployment, Upgrading

SEQUENCE_LENGTH = 60
_MOST_NUMBERS = 40
_MOST_ACTORS = 5
_MOST_OPENING_CALLS = 100
_LEAST_RANDOM_CALLS = 20


def contract_case(path: Path, options: Options) -> Case:
    """A case without a deployment, so that each sequence deploys with arguments of its own."""
    module = pipeline.load_contract(path)
    return Case(
        {MAIN: module},
        assets_for(describe_interface(module)),
        options,
        _standalone_source(path),
        {MAIN: path},
    )


def scenario_case(path: Path, settings: Settings) -> Case:
    """The scenario's deployments and first calls. Raises `UsageError` and `ContractsRefused`."""
    runner = ScenarioRunner(path, settings)
    subject = runner.subject
    table = subject.scenario.table
    steps = actions_in(subject.script.steps)
    return Case(
        {name: contract.module for name, contract in subject.contracts.items()},
        steps[: len(table.asset) + len(table.peer) + 1 + _MOST_OPENING_CALLS],
        runner.recipe().options,
        paths={name: contract.path for name, contract in (subject.contracts | subject.versions).items()},
        scenario=runner.scenario,
        ports=subject.ports,
        versions={key: version.module for key, version in subject.versions.items()},
        upgrades=tuple(subject.upgrades),
    )


def with_upgrades(base: Case, paths: Sequence[Path]) -> Case:
    """Its main contract can go on to these versions, in order. Raises `UsageError` and `Refusal`."""
    for path in paths:
        last = next((each for each in reversed(base.upgrades) if each.name == MAIN), None)
        running = last.version if last else MAIN
        if running not in base.all_modules or not base.all_modules[running].upgradeable:
            raise UsageError(f"--upgrade {path} needs a contract that is declared with `upgradeable=True`")
        deployers = (step.caller for step in base.steps if isinstance(step, Deployment) and step.name == MAIN)
        key = f"version {len(base.upgrades) + 2}"
        base = replace(
            base,
            source=None,
            paths={**base.paths, key: path},
            versions={**base.versions, key: pipeline.load_contract(path)},
            upgrades=(*base.upgrades, Upgrading(MAIN, key, running, (), next(deployers, DEPLOYER), Clock())),
        )
    return base


def judge_for(base: Case, lane: Lane, optimize: bool) -> OnChain:
    """It builds the contracts once, for all cases. Raises `Refusal`."""
    judge = OnChain(lane, optimize, lineup=base.ports.on(lane.target.id, lane.label))
    artifacts = judge.artifacts(base)
    built = {id(module): artifacts[name] for name, module in judge.modules(base).items()}
    for each in (each for each in base.upgrades if each.replaces in artifacts):
        module, old = base.versions[each.version], artifacts[each.replaces]
        artifacts[each.version] = pipeline.build(
            module, lane.target, base.options, optimize, upgrade_from=old
        ).artifact
    versions = {key: artifacts[key] for key in base.versions if key in artifacts}
    return replace(judge, builder=functools.partial(_reuse, judge, built), versions=versions)


def fuzz_sequences(
    campaign: Campaign,
    base: Case,
    judges: Sequence[OnChain],
    seed: int,
    examples: Iterable[object],
    guide: Guide | None,
) -> None:
    """For each item of `examples` the guide searches on, and the judges get one sequence.

    That starts with what the search has newly found, and goes on at random. What is left follows at the end.
    """
    runners = [*judges, *filter(None, [base.baseline])]
    # Each language has its own answer to funds that nobody asked for, so ports are sent none.
    with_value = not any(judge.lineup.ports for judge in runners) and all(
        judge.lane.target.lowering(c.VALUE) for judge in judges
    )
    # Judges share their sequences only if they can be sent the same, so that no port narrows another's.
    repertoires = [_repertoire(base, judge) for judge in judges]
    groups = [
        (
            _Sequences(base, repertoire, with_value, Random(seed)),
            [judge for judge, own in zip(judges, repertoires, strict=True) if own == repertoire],
        )
        for at, repertoire in enumerate(repertoires)
        if repertoire not in repertoires[:at]
    ]
    for judge, repertoire in zip(judges, repertoires, strict=True):
        campaign.left_out[str(judge)] = [
            method.name
            for name, interface in base.interfaces.items()
            for method in interface.entrypoints
            if not repertoire.interfaces[name].method(method.name)
        ]

    def send(found: Steps, *, go_on: bool) -> None:
        for sequences, group in groups:
            if awake := [judge for judge in group if not campaign.at_rest(judge)]:
                drawn, takers = sequences.after(found, go_on=go_on), dict[Steps, list[OnChain]]()
                for judge in awake:
                    takers.setdefault(_sendable(campaign, base, judge, drawn), []).append(judge)
                for steps, alike in takers.items():
                    campaign.run(replace(base, steps=steps), alike)
        if guide and found and all(map(campaign.at_rest, judges)):
            campaign.run(replace(base, steps=found), ())

    for _ in examples:
        if all(map(campaign.at_rest, judges)) and not (guide and guide.has_claims_left):
            return
        campaign.examples += 1
        if guide:
            guide.search(lambda steps, claim: campaign.confirm(replace(base, steps=steps), claim, judges))
        send((guide.unreplayed() or guide.any_start()) if guide else (), go_on=True)
    while guide and (found := guide.unreplayed()):
        send(found, go_on=False)


def menu_for(
    base: Case, random: Random, cast: Cast, *, unset: bool = True, stray_value: bool = False
) -> Menu:
    return Menu(cast, Dice(random, tuple(cast.interfaces), _numbers(base), _actors(base), unset), stray_value)


def _sendable(campaign: Campaign, base: Case, judge: OnChain, steps: Steps) -> Steps:
    """Without the calls that the judge's ports, or those that it is held against, assume away."""
    runners = [runner for runner in (judge, base.baseline) if runner and runner.lineup.ports]
    kept: list[Action] = []
    for step in steps:
        if not isinstance(step, Call):
            kept += [step] * all(can_take(runner, [step]) for runner in runners)
            continue
        name = step.method if step.to == MAIN else f"{step.to}.{step.method}"
        if all(can_take(runner, [step]) for runner in runners):
            kept.append(step)
            campaign.sent[str(judge)].add(name)
        else:
            campaign.withheld[str(judge)][name] += 1
    return tuple(kept)


@dataclass(frozen=True)
class _Repertoire:
    """What one judge can be sent."""

    interfaces: dict[str, Interface]
    unset_address: bool
    opening: Steps
    """As many of the scenario's own steps as it can take."""


def _repertoire(base: Case, judge: OnChain) -> _Repertoire:
    runners = [judge, *filter(None, [base.baseline])]
    interfaces = base.interfaces
    for runner in runners:
        interfaces = runner.lineup.narrow(interfaces)
    return _Repertoire(
        interfaces,
        all(port.has_unset_address for runner in runners for port in runner.lineup.ports.values()),
        tuple(itertools.takewhile(lambda step: all(can_take(each, [step]) for each in runners), base.steps)),
    )


class _Sequences:
    """Makes sequences within one repertoire."""

    def __init__(self, base: Case, repertoire: _Repertoire, with_value: bool, random: Random) -> None:
        self._base, self._repertoire, self._with_value, self._random = base, repertoire, with_value, random
        self._menus: dict[frozenset[str], Menu] = {}

    def after(self, found: Steps, *, go_on: bool) -> Steps:
        """What it can take of `found`, or else of the usual starts. With `go_on`, random calls follow."""
        base = self._base
        deployments = base.steps[: base.deployments]
        if not (steps := tuple(filter(self._suits, found))):
            # Half go on from the scenario's own calls, which reach states that random ones seldom do.
            start = self._random.choice((deployments, max(deployments, self._repertoire.opening, key=len)))
            is_deployed = any(isinstance(step, Deployment) for step in start)
            steps = start if is_deployed else (*start, self._menu(()).deployment())
        length = max(SEQUENCE_LENGTH - len(found), _LEAST_RANDOM_CALLS) if go_on else 0
        return (*steps, *self._menu(steps).sequence(length, steps[-1].clock))

    def _menu(self, steps: Steps) -> Menu:
        """A contract that a step creates can be called only after that step."""
        bound = {step.binds.name for step in steps if isinstance(step, Call) and step.binds}
        if (unbound := frozenset(self._base.ports.created) - bound) not in self._menus:
            repertoire = self._repertoire
            interfaces = {name: each for name, each in repertoire.interfaces.items() if name not in unbound}
            self._menus[unbound] = menu_for(
                self._base,
                self._random,
                replace(self._base.cast, interfaces=interfaces),
                unset=repertoire.unset_address,
                stray_value=self._with_value,
            )
        return self._menus[unbound]

    def _suits(self, step: Action) -> bool:
        repertoire = self._repertoire
        if not isinstance(step, Call):
            return True
        if not repertoire.interfaces[step.to].method(step.method):
            return False
        given = Cast(repertoire.interfaces).inputs(step)
        unset = any(leaf == (t.ADDRESS, "") for each in given for leaf in leaves(*each))
        return all(fits(*each) for each in given) and (repertoire.unset_address or not unset)


def _actors(case: Case) -> tuple[str, ...]:
    """The scenario's first callers, who own and hold things, and then the usual ones."""
    callers = dict.fromkeys(
        [*(step.caller for step in case.steps if not isinstance(step, CreateAsset)), *ACTORS]
    )
    return tuple(actor for actor in callers if actor not in (*case.interfaces, *case.cast.tokens))[
        :_MOST_ACTORS
    ]


def _reuse(judge: OnChain, built: dict[int, Artifact], module: Module, options: Options) -> Artifact:
    """The base case keeps its modules alive, so their ids stay theirs."""
    return built.get(id(module)) or judge.build(module, options)


def _standalone_source(path: Path) -> str | None:
    if path.suffix.lower() != ".py":
        return None
    source = path.read_text(encoding="utf-8-sig")
    try:
        compile_source(source)
    except Refusal:
        return None  # It imports a neighbour.
    return source


def _numbers(case: Case) -> tuple[int, ...]:
    """The contracts' own constants, the scenario's arguments, and times near the start of the run."""
    found = {
        atom.value
        for module in case.all_modules.values()
        for function in module.functions
        for statement in walk.statements(function.body)
        for atom in walk.operands(statement)
        if isinstance(atom, n.Const)
        and isinstance(atom.type, t.IntType | t.SignedType)
        and isinstance(atom.value, int)
    }
    written = {arg for step in case.steps for arg in arguments(step) if type(arg) is int}
    return (*sorted(found)[:_MOST_NUMBERS], *sorted(written)[:_MOST_NUMBERS], 1_000, 10**6, Clock().time + 60)
