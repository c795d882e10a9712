"""Runs one case against the reference, and says where it first differs and what is at fault."""

import functools
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.frontend.python import load_source
from proofforge.compiler.ir.claims import Condition
from proofforge.compiler.ir.module import Module
from proofforge.compiler.passes import manager
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, ExecutorCrash, Inapplicable, Outcome
from proofforge.testkit.assets.kinds import token_build
from proofforge.testkit.fuzz.actions import Action, Cast, SetUp, actions_in, is_timely
from proofforge.testkit.fuzz.cpython import run_in_cpython
from proofforge.testkit.fuzz.stages import faulty_stage
from proofforge.testkit.messages.wording import Wording, migration
from proofforge.testkit.ports.lineup import Lineup
from proofforge.testkit.ports.loading import Ports
from proofforge.testkit.ports.waivers import Steps, WaiverUse
from proofforge.testkit.running.claims import BrokenClaim
from proofforge.testkit.running.compare import disagreement
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, Execution
from proofforge.testkit.running.reference import ReferenceChain, takes_address_ids
from proofforge.testkit.running.results import CLAIM, Unchecked
from proofforge.testkit.running.selection import Lane
from proofforge.testkit.running.state import STATE, state_difference, storage_unchecked
from proofforge.testkit.scenario.load import Scenario
from proofforge.testkit.scenario.script import Deployment, Upgrading, as_call

FILE_NAME = "fuzzed.py"
CRASH = "crash"


@dataclass(frozen=True)
class Case:
    modules: Mapping[str, Module]
    """By address. A contract that has only ports is missing."""
    steps: tuple[Action, ...]
    options: Options = field(default_factory=dict)
    source: str | None = None
    """The text of every module, if it is one Python file that stands alone."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """Otherwise, where each module and each version came from."""
    scenario: Scenario | None = None
    """The file that the contracts and the ports come from."""
    ports: Ports = field(default_factory=Ports)
    baseline: "OnChain | None" = None
    """Stands in for the reference if a contract has only ports."""
    time_limit: float = DEFAULT_TIME_LIMIT
    may_fail: bool = False
    """It shows a broken claim, so its replay expects no outcome: mending the contract may change any."""
    versions: Mapping[str, Module] = field(default_factory=dict)
    """What the contracts can be upgraded to, by key."""
    upgrades: tuple[Upgrading, ...] = ()
    """One for each version, after that which it replaces."""

    @property
    def all_modules(self) -> dict[str, Module]:
        return {**self.modules, **self.versions}

    @functools.cached_property
    def interfaces(self) -> dict[str, Interface]:
        """By address, with the methods and events of all its versions."""
        modelled = {name: describe_interface(module) for name, module in self.modules.items()}
        for each in self.upgrades:
            old, new = modelled[each.name], describe_interface(self.versions[each.version])
            added = (method for method in new.entrypoints if method not in old.entrypoints)
            events = (*new.events, *old.events)
            modelled[each.name] = replace(old, entrypoints=(*old.entrypoints, *added), events=events)
        return {**modelled, **self.ports.described}

    @functools.cached_property
    def cast(self) -> Cast:
        assets = tuple(step for step in self.steps if isinstance(step, CreateAsset))
        migrations = {key: migration(describe_interface(module)) for key, module in self.versions.items()}
        return Cast(self.interfaces, assets, self.upgrades, migrations)

    @functools.cached_property
    def reference(self) -> list[Outcome]:
        if self.baseline:
            return self.baseline.trace(self, self.baseline.artifacts(self))
        return ReferenceChain(self.time_limit).run(self.steps, self.all_modules)

    @functools.cached_property
    def differs_by_chain(self) -> bool:
        return self.baseline is None and any(map(takes_address_ids, self.all_modules.values()))

    @property
    def deployments(self) -> int:
        """How many steps come before the calls."""
        return sum(isinstance(step, SetUp) for step in self.steps)

    def is_in_order(self) -> bool:
        """Whether a contract that a step creates, or a version, is called only once it is there."""
        if self.versions:
            chain = ReferenceChain(self.time_limit)
            for step in self.steps:
                if not is_timely(chain.world, self.all_modules, step):
                    return False
                if chain.step(step, self.all_modules).failure is not None and isinstance(step, Deployment):
                    break
        unbound = set(self.ports.created)
        for step in (step for step in self.steps if isinstance(step, Call)):
            if step.to in unbound:
                return False
            unbound -= {step.binds.name} if step.binds else set()
        return True

    def answered(self, steps: tuple[Action, ...], reference: list[Outcome]) -> "Case":
        """With other steps, which the reference has already run."""
        case = replace(self, steps=steps)
        vars(case).update(reference=reference, interfaces=self.interfaces)
        return case

    def method(self, step: Action) -> Method | None:
        return self.cast.method(step)

    def say(self, step: Action) -> str:
        method = self.method(step)
        assert method is not None
        sent = as_call(step, method)
        to = step.name if isinstance(step, Deployment | Upgrading) else sent.to
        return Wording(self.interfaces).say_call(method, sent.args, sent.caller, to)


@dataclass(frozen=True)
class Difference:
    position: int
    aspect: str
    """What differs, `build` if the compiler itself broke, or `CRASH` if the VM did at no known step."""
    expected: str
    actual: str


@dataclass(frozen=True)
class Verdict:
    difference: Difference | None
    waivers: Sequence[WaiverUse] = ()
    unchecked: Sequence[Unchecked] = ()


class CannotBuild(Exception):
    """The target refuses the case for a limit of its chain, or cannot express it. That is no finding."""


@dataclass(frozen=True)
class OnChain:
    """A target at one optimisation level, held against the reference."""

    lane: Lane
    optimize: bool
    builder: Callable[[Module, Options], Artifact] | None = None
    """Stands in for a fresh build, where one contract serves many cases."""
    lineup: Lineup = field(default_factory=Lineup)
    versions: Mapping[str, Artifact] = field(default_factory=dict)
    """The builds of the cases' later versions."""

    def __str__(self) -> str:
        if self.lineup.ports:
            label = f" [{self.lineup.label}]" if self.lineup.label else ""
            return (
                f"{self.lane.target.short_name}{label} with {self._port_paths} on {self.lane.executor.name}"
            )
        return f"{self.lane.target.short_name} at -O{self.optimize:d} on {self.lane.executor.name}"

    @property
    def _port_paths(self) -> str:
        return ", ".join(port.record.path for port in self.lineup.ports.values())

    def build(self, module: Module, options: Options) -> Artifact:
        return pipeline.build(module, self.lane.target, options, self.optimize).artifact

    def expected(self, case: Case) -> list[Outcome]:
        return case.reference

    def _standard(self, case: Case, built: Mapping[str, Artifact]) -> Callable[[Steps], list[Outcome]]:
        """What answers the case's steps, or some of them. Ask before each run: a node has new addresses."""
        if not case.differs_by_chain:
            return lambda steps: (
                (case if steps is case.steps else replace(case, steps=actions_in(steps))).reference
            )
        ids = self.lineup.address_ids(Execution(self.lane.executor, case.time_limit), case.steps, built)
        return lambda steps: ReferenceChain(case.time_limit, ids).run(steps, case.all_modules)

    def modules(self, case: Case) -> dict[str, Module]:
        """Those that no port replaces."""
        return {name: module for name, module in case.modules.items() if name not in self.lineup.ports}

    def artifacts(self, case: Case) -> dict[str, Artifact]:
        distinct = {id(module): module for module in self.modules(case).values()}
        built = {key: (self.builder or self.build)(module, case.options) for key, module in distinct.items()}
        tokens = {asset.name: token_build(asset, self.lane.target) for asset in case.cast.assets}
        return {
            **{name: built[id(module)] for name, module in self.modules(case).items()},
            **{name: token.artifact for name, token in tokens.items() if token},
            **self.versions,
        }

    def trace(self, case: Case, built: Mapping[str, Artifact]) -> list[Outcome]:
        try:
            return self.lineup.run(Execution(self.lane.executor, case.time_limit), case.steps, built)
        except Inapplicable as error:
            raise CannotBuild(f"what it cannot express ({error})") from None

    def check(self, case: Case) -> Verdict:
        try:
            built = self.artifacts(case)
        except Refusal as refusal:
            if all(str(d.subject).startswith(("limit.", "alloc.")) for d in refusal.diagnostics):
                raise CannotBuild(refusal.diagnostics[0].subject) from None
            return Verdict(Difference(0, "refusal", "a build", refusal.render()))
        except Exception:
            return Verdict(Difference(0, "build", "a build", traceback.format_exc(limit=-4)))
        try:
            standard = self._standard(case, built)
            expected = standard(case.steps)
            for step, outcome in zip(case.steps, expected, strict=False):
                if isinstance(step, Call) and step.binds and outcome.failure is not None:
                    raise Inapplicable("a step that binds a contract fails")
            execution = Execution(self.lane.executor, case.time_limit)
            held = self.lineup.hold(execution, case.steps, built, expected, standard)
        except Inapplicable as error:
            raise CannotBuild(f"what it cannot express ({error})") from None
        except ExecutorCrash as crash:
            return Verdict(Difference(len(case.steps) - 1, CRASH, "an outcome for every step", str(crash)))
        unchecked = storage_unchecked(held.trace, case.modules, self.lineup.ports)
        return Verdict(first_difference(case, held.standard or (), held.trace), held.waivers, unchecked)

    def culprit(self, case: Case) -> str:
        """The first stage after which the reference itself goes wrong, or else the target's own code."""
        if self.lineup.ports:
            return f"it, or {case.baseline or 'the model'}"
        target = self.lane.target
        steps = [step for step in case.steps if isinstance(step, Deployment | Call)]
        # Assets and upgrades are lowered for each chain in its own way, which the reference cannot run.
        if len(steps) < len(case.steps) or case.cast.tokens:
            return f"the compiler or the executor of `{target.id}`"
        passes = manager.chosen(target.keeps_structure, target.extra_passes) if self.optimize else []
        stage = faulty_stage(case.modules, steps, case.reference, passes)
        return stage or f"the backend or the executor of `{target.id}`"


@dataclass(frozen=True)
class InCPython:
    """The reference, held against CPython's own run of the source."""

    def __str__(self) -> str:
        return "the reference against CPython"

    def expected(self, case: Case) -> list[Outcome]:
        return run_in_cpython(case.source or "", [s for s in case.steps if isinstance(s, Deployment | Call)])

    def check(self, case: Case) -> Verdict:
        return Verdict(first_difference(case, self.expected(case), case.reference))

    def culprit(self, case: Case) -> str:
        return "the front end or the reference interpreter"


@dataclass(frozen=True)
class AgainstClaims:
    """The contracts, held against their own claims on the reference."""

    only: tuple[str, Condition] | None = None
    """A contract's address, and one of its claims."""

    def __str__(self) -> str:
        if self.only is None:
            return "the contract against its claims"
        contract, claim = self.only
        owner = f" of `{claim.function}`" if claim.function else ""
        subject = "the contract" if contract == MAIN else contract
        return f"{subject} against the {claim.role} `{claim.text}`{owner}"

    def expected(self, case: Case) -> list[Outcome]:
        return case.reference

    def check(self, case: Case) -> Verdict:
        chain = ReferenceChain(case.time_limit, claims=True)
        chain.run(case.steps, case.all_modules)
        breaches = (BrokenClaim(at, each) for at, found in chain.breaches.items() for each in found)
        broken = next(
            (b for b in breaches if self.only in (None, (b.breach.contract, b.breach.condition))), None
        )
        return Verdict(Difference(broken.position, CLAIM, broken.expected, broken.actual) if broken else None)

    def culprit(self, case: Case) -> str:
        return "the contract, or the claim"


Judge = OnChain | InCPython | AgainstClaims


def compile_source(source: str) -> Module:
    return pipeline.check_module(load_source(source, FILE_NAME))


def first_difference(case: Case, expected: Sequence[Outcome], actual: Sequence[Outcome]) -> Difference | None:
    for position, wanted in enumerate(expected):
        if wanted.fault is not None and case.baseline is None:
            break  # The call is too long for any chain, so there is nothing to compare from here on.
        got = actual[position] if position < len(actual) else Outcome(fault="it gave no outcome")
        if not got.agrees_with(wanted):
            method = case.method(case.steps[position]) or Method("?", ())
            return Difference(position, *disagreement(Wording(case.interfaces), method, wanted, got))
        if found := state_difference(wanted, got):
            return Difference(position, STATE, *found)
    return None
