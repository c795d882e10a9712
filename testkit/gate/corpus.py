"""The corpus as one target faces it: its runs, kept for every check that needs them."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from proofforge.compiler import capabilities
from proofforge.compiler.build.support import check_upgrades
from proofforge.compiler.checks.needs import needs
from proofforge.compiler.targets import registry
from proofforge.compiler.targets.model import ReleaseMode, Target
from proofforge.harnesses import tools
from proofforge.harnesses.protocol import ExecutorCrash, Unavailable
from proofforge.harnesses.registry import Role, executors_for, find_executor
from proofforge.testkit.gate.verdict import Verdict
from proofforge.testkit.running.compare import Trace
from proofforge.testkit.running.execution import Execution
from proofforge.testkit.running.explain import explain
from proofforge.testkit.running.results import Run, Status, failing_runs
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Lane, Settings
from proofforge.testkit.running.subject import Contract, ContractsRefused
from proofforge.testkit.scenario.load import find_scenarios

BUILT_IN_CORPUS = Path(__file__).resolve().parents[2] / "scenarios"
"""Beside `testkit`, in a checkout and in the wheel alike."""


@dataclass(frozen=True)
class Trial:
    runner: ScenarioRunner
    lane: Lane
    settings: Settings
    run: Run
    trace: Trace

    def __str__(self) -> str:
        return f"{self.runner.scenario.name} on {self.run.column}"


class Corpus:
    """`starting` hears the name of each piece of work. Raises `UsageError` for a malformed scenario."""

    def __init__(
        self, target: Target, paths: list[Path], settings: Settings, starting: Callable[[str], None]
    ):
        self.target = target
        self.lane = Lane(target, find_executor(target.id))
        # The budgets have a check of their own.
        self.settings = replace(settings, budgets=False)
        self.starting = starting
        runners = (ScenarioRunner(file, self.settings) for file in find_scenarios(paths))
        self.runners = [runner for runner in runners if runner.lanes([self.lane])]
        self.trials: list[Trial] = []
        if target not in registry.BUILT_IN:
            for runner in self.runners:
                # The corpus cannot name another package's target, so its tables say what it must refuse.
                if lacking := {id_ for contract in _contracts(runner) for id_ in lacks(target, contract)}:
                    runner.rejects.setdefault(target.id, frozenset(lacking))

    @cached_property
    def contracts(self) -> list[Contract]:
        return list({each.path.resolve(): each for r in self.runners for each in _contracts(r)}.values())

    def passed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.run.status is Status.PASSED]

    def run_everywhere(self, every_node: bool) -> Iterator[Verdict]:
        """Strictly, at both levels, on the default executor and on each other one that is installed."""
        others = [Lane(self.target, e) for e in executors_for(self.target.id) if e.role is not Role.DEFAULT]
        for lane in [self.lane, *others]:
            if lane in others and (missing := _why_missing(lane, every_node)):
                yield Verdict(f"corpus on {lane.executor.name}", f"not run: {missing}", skipped=True)
                continue
            for optimize in (True, False):
                trials = self.run_all(lane, replace(self.settings, optimize=optimize))
                self.trials += trials
                yield self.judge(f"corpus on {lane.executor.name} at -O{int(optimize)}", trials)

    def run_with_each_option(self) -> Iterator[Verdict]:
        """An option with a list of choices picks a toolchain, such as solc. No trace may depend on it."""
        selectors = {key for choice in self.target.allocator_choices for key in choice}
        for option in self.target.options:
            if isinstance(option.choices, tuple) and option.key not in selectors:
                for choice in (each for each in option.choices if each != option.default):
                    trials = self.run_all(self.lane, replace(self.settings, options={option.key: choice}))
                    yield self.judge(f"corpus with {option.key}={choice}", trials)

    def run_all(self, lane: Lane, settings: Settings) -> list[Trial]:
        trials = []
        for runner in self.runners:
            for each in filter(None, runner.lanes([lane])):
                self.starting(f"{runner.scenario.name} on {each.executor.name}")
                run = runner.run(each, settings)
                trials.append(Trial(runner, each, settings, run, runner.traces.pop(run.column, ())))
        return trials

    def judge(self, check: str, trials: list[Trial]) -> Verdict:
        problems = []
        for trial in trials:
            elsewhere = [t.run for t in self.passed() if t.runner is trial.runner and t.lane != trial.lane]
            if failing_runs([trial.run, *elsewhere], strict=True):
                problems.append(f"{trial} {trial.run.status}: {explain(trial.run)}")
        counts = {status: sum(trial.run.status is status for trial in trials) for status in Status}
        if not counts[Status.PASSED] and not problems:
            problems.append("no scenario passed")
        return Verdict(check, ", ".join(f"{n} {status}" for status, n in counts.items() if n), problems)


def supported(target: Target) -> set[str]:
    return {row.capability for row in target.lowerings} | target.profile.features


def absent(target: Target) -> list[str]:
    return [id_ for id_ in capabilities.CAPABILITIES + capabilities.FEATURES if id_ not in supported(target)]


def lacks(target: Target, contract: Contract) -> set[str]:
    """The ids that the target's own tables oblige it to cite in refusing the contract."""
    lacking = {need.id for need in needs(contract.module)} - supported(target)
    binding = target.bind_allocator(registry.resolve_options(target, {}))
    if contract.module.demands_reuse and binding.release is not ReleaseMode.REUSE:
        lacking.add(binding.id)
    return lacking | {str(each.subject) for each in check_upgrades(contract.module, target)}


def _contracts(runner: ScenarioRunner) -> list[Contract]:
    try:
        return list(runner.subject.contracts.values())
    except (ContractsRefused, Unavailable):  # its runs say so
        return []


def _why_missing(lane: Lane, every_node: bool) -> str | None:
    name = lane.executor.name
    installed = shutil.which(name) or any(
        tool.name == name and tools.is_installed(tool) for tool in tools.TOOLS
    )
    if lane.executor.role is Role.NODE and not (installed or every_node):
        # Merely opening its executor could pull and start a Docker image.
        return f"`{name}` is not installed; --nodes tries it all the same"
    try:
        Execution(lane.executor).version()
    except Unavailable as error:
        return str(error)
    except ExecutorCrash:
        pass  # it is installed, and its runs will say what is wrong with it
    return None
