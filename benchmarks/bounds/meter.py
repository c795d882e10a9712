"""Runs histories of one scenario on one target's VM, and remembers the dearest of each entrypoint."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bounds.callbacks import AnsweringExecutor
from benchmarks.bounds.histories import Entry, History, Signatures, Step, entry_of
from benchmarks.bounds.pda_tries import FirstTryExecutor
from proofforge.compiler.backends.protocol import DEPLOYMENT, CostBound
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import Call, Chain, Deploy, Inapplicable, Outcome
from proofforge.harnesses.registry import open_executor
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings, select_lanes
from proofforge.testkit.scenario.script import Deployment

WITHIN = {"evm": 1.5, "solana": 1.25, "near": 1.25}
"""The most that a loop-free entrypoint's bound may be, as a multiple of its dearest call."""


@dataclass
class Dearest:
    contract: str
    method: str
    bound: int
    """Without its terms, as `cost` is."""
    has_goal: bool
    """Whether `WITHIN` applies. Any other bound need only hold."""
    cost: int = 0
    history: History = ()

    @property
    def ratio(self) -> float:
        return self.bound / self.cost if self.cost else float("inf")

    def __str__(self) -> str:
        return f"{self.contract} `{self.method}`"


def merged(measured: Iterable[Dearest]) -> list[Dearest]:
    """One for each entrypoint, the loosest first. A contract may stand in several scenarios."""
    tightest = {str(each): each for each in sorted(measured, key=lambda each: -each.ratio)}
    return sorted(tightest.values(), key=lambda each: -each.ratio)


def is_searchable(path: Path) -> bool:
    """A history holds only deployments and calls. The gate holds the other scenarios to their bounds."""
    steps = ScenarioRunner(path, Settings()).subject.script.steps
    return all(isinstance(step, Deployment | Call) for step in steps)


class Meter:
    """Raises `ContractsRefused` if the target does not build the scenario's contracts."""

    def __init__(self, path: Path, target: str, optimize: bool = True) -> None:
        runner = ScenarioRunner(path, Settings())
        [lane] = select_lanes([target])
        builds = runner.build(lane.target, runner.recipe(), optimize=optimize)
        self.name, self.target = runner.scenario.name, target
        self.script: History = runner.subject.script.steps
        self.signatures = Signatures({name: built.artifact.interface for name, built in builds.items()})
        self.dearest: dict[Entry, Dearest] = {}
        self._bounds: dict[Entry, CostBound] = {}
        for name, built in builds.items():
            has_goal = set(_loop_free(built.context.unoptimized) if _is_plain(built.context.source) else ())
            for method, bound in (pipeline.cost_bounds(built) or {}).items():
                if bound.fixed is not None:
                    contract = runner.subject.contracts[name].path.stem
                    self.dearest[name, method] = Dearest(contract, method, bound.fixed, method in has_goal)
                    self._bounds[name, method] = bound
        self._artifacts = {name: built.artifact for name, built in builds.items()}
        special = {"solana": FirstTryExecutor, "near": AnsweringExecutor}.get(target)
        self._executor = special(builds.values()) if special else open_executor(lane.executor)
        self._paused: tuple[History, Chain, object] | None = None

    def loose(self) -> list[Entry]:
        within = WITHIN[self.target]
        return [entry for entry, each in self.dearest.items() if each.has_goal and each.ratio > within]

    def run(self, history: History) -> int:
        """The cost of the last step, or 0 if it has none. Trying another last step is quick."""
        try:
            if self._paused is None or self._paused[0] != history[:-1] or not isinstance(history[-1], Call):
                chain = self._start(history)
                for at in range(1, len(history)):
                    if self._measure(chain, history[:at]).failure and not isinstance(history[at - 1], Call):
                        return 0
                if isinstance(history[-1], Call):
                    self._paused = history[:-1], chain, chain.snapshot()
            else:
                (chain := self._paused[1]).restore(self._paused[2])
            return self._own_cost(history[-1], self._measure(chain, history))
        except Inapplicable:
            return 0

    def _start(self, history: History) -> Chain:
        deployments = [step for step in (*history, *self.script) if isinstance(step, Deployment)]
        first = {step.name: step for step in reversed(deployments)}
        return self._executor.start_for([self._spelled(first[name], history) for name in self._artifacts])

    def _measure(self, chain: Chain, history: History) -> Outcome:
        outcome = chain.step(self._spelled(history[-1], history))
        cost, known = self._own_cost(history[-1], outcome), self.dearest.get(entry_of(history[-1]))
        if known and cost and (cost, -len(history)) > (known.cost, -len(known.history)):
            known.cost, known.history = cost, history
        return outcome

    def _own_cost(self, step: Step, outcome: Outcome) -> int:
        bound = self._bounds.get(entry_of(step))
        if bound is None or outcome.cost is None or outcome.fault is not None:
            return 0
        return outcome.cost - outcome.peer_cost * bound.calls_out

    def _spelled(self, step: Step, history: History) -> Deploy | Call:
        """NEAR charges for each byte of a name, so every actor gets the longest that leaves room."""
        deployers = {each.caller for each in history if isinstance(each, Deployment)}

        def lengthen(type_: t.Type, value: Value) -> Value:
            if type_ != t.ADDRESS or not value or value in self._artifacts:
                return value
            room = 59 if value not in deployers else 54 if len(self._artifacts) == 1 else 40
            return (str(value).encode().hex() + "x" * room)[:room]

        step = self.signatures.changed(step, lengthen)
        return step.of(self._artifacts[step.name]) if isinstance(step, Deployment) else step


def _is_plain(source: Module) -> bool:
    """Whether it has none of the types and operations that the cost models price only roughly."""
    types = (part for type_ in walk.used_types(source) for part in t.parts(type_))
    code = (each for function in source.functions for each in walk.statements(function.body))
    rough = (
        t.SignedType | t.OptionalType | t.BoundedListType | n.SurfaceExpr | n.Join | n.ToHash | n.AddressId
    )
    values = (each.value for each in code if isinstance(each, n.Assign))
    return not any(isinstance(each, rough) for each in (*types, *values))


def _loop_free(module: Module) -> Iterator[str]:
    graph = CallGraph(module)
    if module.init is None:
        yield DEPLOYMENT
    for function in (*filter(None, [module.init]), *module.entrypoints):
        names = graph.run_by(function.name)
        statements = (each for name in names for each in walk.statements(graph.functions[name].body))
        if graph.recursive.isdisjoint(names) and not any(isinstance(each, n.Loop) for each in statements):
            yield function.public_name or DEPLOYMENT
