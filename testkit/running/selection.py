"""Turns the user's choice of targets, executors and options into what will run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.targets import registry
from proofforge.compiler.targets.model import Options, Target
from proofforge.harnesses.registry import ExecutorEntry, Role, all_executors, executors_for, find_executor
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.results import REFERENCE

_DEFAULT_EXECUTOR = "default"


@dataclass(frozen=True)
class Settings:
    """How scenarios are built and run."""

    optimize: bool = True
    options: Options = field(default_factory=dict)
    """They override the scenario's own."""
    time_limit: float = DEFAULT_TIME_LIMIT
    budgets: bool = True
    root: Path | None = None
    """What the paths in results are relative to. By default, the working folder."""
    ports_only: bool = False
    """A run fails where our own build would stand in for a port."""
    trace: bool = False
    """Results hold each step's tree of calls."""
    counts: bool = False
    """Results hold how often each line and branch ran."""
    profile: bool = False
    """Runs hold where their cost went."""


@dataclass(frozen=True)
class Lane:
    """A target and one of its executors."""

    target: Target
    executor: ExecutorEntry
    label: str | None = None
    """Which of a scenario's ports on that target. Without it, the first."""
    asked_for: bool = field(default=False, compare=False)
    """The user named the executor, so no port may put another in its place."""


def select_targets(names: Sequence[str]) -> list[Target]:
    """Those named, or else all that have a backend."""
    targets = {target.id: target for target in map(registry.find_target, names)}
    for target in targets.values():
        if target.backend is None:
            raise UsageError(f"target `{target.id}` has no backend yet")
    return list(targets.values() or registry.default_targets())


def select_lanes(target_names: Sequence[str], executor_names: Sequence[str] = ()) -> list[Lane | None]:
    """The lanes to run, with None for the reference alone. Executors named without targets imply theirs."""
    chains = [name for name in target_names if name != REFERENCE]
    named = [entry for entry in all_executors() if entry.name in executor_names]
    targets = (
        select_targets(chains or [entry.target for entry in named]) if chains or not target_names else []
    )
    if not chains:
        targets = [target for target in targets if executors_for(target.id)]
    for name in executor_names:
        owners = [entry.target for entry in named if entry.name == name]
        if not owners and name != _DEFAULT_EXECUTOR:
            known = dict.fromkeys(entry.name for entry in all_executors())
            raise UsageError(f"unknown executor `{name}`; {nearest(name, known)}")
        if owners and not any(target.id in owners for target in targets):
            raise UsageError(f"the executor `{name}` runs `{owners[0]}`, which is not among the targets")
    lanes: list[Lane | None] = [None] if REFERENCE in target_names else []
    for target in targets:
        entries = [
            entry
            for entry in executors_for(target.id)
            if entry in named or (entry.role is Role.DEFAULT and _DEFAULT_EXECUTOR in executor_names)
        ]
        lanes += [Lane(target, e, asked_for=e in named) for e in entries or [find_executor(target.id)]]
    return lanes


def default_lane(target: str) -> Lane:
    return Lane(registry.find_target(target), find_executor(target))


def chain_of(lane: Lane | None) -> str:
    return lane.target.short_name if lane else REFERENCE


def parse_options(assignments: Iterable[str] | None, assembler: str | None = None) -> dict[str, str]:
    """Reads and checks each `KEY=VALUE` of `--set`."""
    options = {"evm.assembler": assembler} if assembler else {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"an option is set as KEY=VALUE, not as `{assignment}`")
        options[key.strip()] = value.strip()
    registry.resolve_options(registry.BUILT_IN[0], options)
    return options
