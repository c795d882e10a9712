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
from proofforge.compiler.ir.module import Module
from proofforge.compiler.passes import manager
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import Call, ExecutorCrash, Inapplicable, Outcome
from proofforge.testkit.fuzz.cpython import run_in_cpython
from proofforge.testkit.fuzz.stages import faulty_stage
from proofforge.testkit.messages.wording import Wording, constructor
from proofforge.testkit.ports.lineup import Lineup
from proofforge.testkit.ports.loading import Ports
from proofforge.testkit.ports.waivers import Steps, WaiverUse
from proofforge.testkit.running.claims import broken_claim
from proofforge.testkit.running.compare import disagreement
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, Execution
from proofforge.testkit.running.reference import ReferenceChain, takes_address_ids
from proofforge.testkit.running.results import CLAIM, Unchecked
from proofforge.testkit.running.selection import Lane
from proofforge.testkit.running.state import STATE, state_difference, storage_unchecked
from proofforge.testkit.scenario.load import Scenario
from proofforge.testkit.scenario.script import Deployment

FILE_NAME = "fuzzed.py"
CRASH = "crash"


@dataclass(frozen=True)
class Case:
    modules: Mapping[str, Module]
    """By address. A contract that has only ports is missing."""
    steps: tuple[Deployment | Call, ...]
    options: Options = field(default_factory=dict)
    source: str | None = None
    """The text of every module, if it is one Python file that stands alone."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """Otherwise, where each module came from."""
    scenario: Scenario | None = None
    """The file that the contracts and the ports come from."""
    ports: Ports = field(default_factory=Ports)
    baseline: "OnChain | None" = None
    """Stands in for the reference if a contract has only ports."""
    time_limit: float = DEFAULT_TIME_LIMIT
    may_fail: bool = False
    """It shows a broken claim, so its replay expects no outcome: mending the contract may change any."""

    @functools.cached_property
    def interfaces(self) -> dict[str, Interface]:
        modelled = {name: describe_interface(module) for name, module in self.modules.items()}
        return {**modelled, **self.ports.described}

    @functools.cached_property
    def reference(self) -> list[Outcome]:
        if self.baseline:
            return self.baseline.trace(self, self.baseline.artifacts(self))
        return ReferenceChain(self.time_limit).run(self.steps, self.modules)

    @functools.cached_property
    def differs_by_chain(self) -> bool:
        return self.baseline is None and any(map(takes_address_ids, self.modules.values()))

    @property
    def deployments(self) -> int:
        """How many steps come before the calls."""
        return len(self.interfaces.keys() - self.ports.created)

    def binds_in_time(self) -> bool:
        """Whether every contract that a step creates is called only after that step."""
        unbound = set(self.ports.created)
        for step in (step for step in self.steps if isinstance(step, Call)):
            if step.to in unbound:
                return False
            unbound -= {step.binds.name} if step.binds else set()
        return True

    def answered(self, steps: tuple[Deployment | Call, ...], reference: list[Outcome]) -> "Case":
        """With other steps, which the reference has already run."""
        case = replace(self, steps=steps)
        vars(case).update(reference=reference, interfaces=self.interfaces)
        return case

    def method(self, step: Deployment | Call) -> Method | None:
        if isinstance(step, Deployment):
            return constructor(self.interfaces[step.name])
        return self.interfaces[step.to].method(step.method)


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
            return lambda steps: (case if steps is case.steps else replace(case, steps=(*steps,))).reference
        ids = self.lineup.address_ids(Execution(self.lane.executor, case.time_limit), case.steps, built)
        return lambda steps: ReferenceChain(case.time_limit, ids).run(steps, case.modules)

    def modules(self, case: Case) -> dict[str, Module]:
        """Those that no port replaces."""
        return {name: module for name, module in case.modules.items() if name not in self.lineup.ports}

    def artifacts(self, case: Case) -> dict[str, Artifact]:
        distinct = {id(module): module for module in self.modules(case).values()}
        built = {key: (self.builder or self.build)(module, case.options) for key, module in distinct.items()}
        return {name: built[id(module)] for name, module in self.modules(case).items()}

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
        passes = manager.chosen(target.keeps_structure, target.extra_passes) if self.optimize else []
        stage = faulty_stage(case.modules, case.steps, case.reference, passes)
        return stage or f"the backend or the executor of `{target.id}`"


@dataclass(frozen=True)
class InCPython:
    """The reference, held against CPython's own run of the source."""

    def __str__(self) -> str:
        return "the reference against CPython"

    def expected(self, case: Case) -> list[Outcome]:
        return run_in_cpython(case.source or "", case.steps)

    def check(self, case: Case) -> Verdict:
        return Verdict(first_difference(case, self.expected(case), case.reference))

    def culprit(self, case: Case) -> str:
        return "the front end or the reference interpreter"


@dataclass(frozen=True)
class AgainstClaims:
    """The contracts, held against their own claims on the reference."""

    def __str__(self) -> str:
        return "the contract against its claims"

    def expected(self, case: Case) -> list[Outcome]:
        return case.reference

    def check(self, case: Case) -> Verdict:
        broken = broken_claim(case.steps, case.modules, case.time_limit)
        return Verdict(broken and Difference(broken.position, CLAIM, broken.expected, broken.actual))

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
