"""Takes a chain in the worker, and the fixture's own records, back to any earlier or later moment.

An executor's own snapshot is used only where it is sure to be whole. Otherwise a fresh chain takes the
recorded steps again, which is right whatever an executor keeps beside its VM's state.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from proofforge.compiler.reference.tracing import Recording
from proofforge.harnesses.protocol import Call, Chain, Deploy, ExecutorCrash, Inapplicable, Outcome, Step
from proofforge.testkit.running.execution import Execution, RemoteChain

History = tuple[tuple[Step, Outcome], ...]


@dataclass
class Mark:
    """A moment of a chain."""

    history: History
    taken_on: RewindableChain | None = None
    """The chain whose executor holds a snapshot of it, if one does."""
    number: int = 0


class RewindableChain(RemoteChain):
    def __init__(self, execution: Execution) -> None:
        super().__init__(execution)
        self._history: list[tuple[Step, Outcome]] = []

    def step(self, step: Step) -> Outcome:
        outcome = super().step(step)
        self._history.append((step, outcome))
        return outcome

    def mark(self) -> Mark:
        mark = Mark(tuple(self._history))
        self._hold(mark)
        return mark

    def rewind(self, mark: Mark) -> bool:
        """By the executor's own snapshot. False if that would not do."""
        if mark.taken_on is not self or not _is_plain(self._history):
            return False
        if _deployments(self._history) != _deployments(mark.history):
            return False
        self.ask(_restore, mark.number)
        self._history = list(mark.history)
        return True

    def replay(self, mark: Mark) -> None:
        """On a chain that has taken no step."""
        for position, (step, before) in enumerate(mark.history, 1):
            outcome = self.step(step)
            if not (outcome.agrees_with(before) or outcome.fault == before.fault is not None):
                raise ExecutorCrash(f"to restore a snapshot, step {position} ran again, and gave {outcome}")
        self._hold(mark)

    def _hold(self, mark: Mark) -> None:
        if _is_plain(mark.history) and (number := self.ask(_snapshot)) is not None:
            mark.taken_on, mark.number = self, number


def _is_plain(history: Iterable[tuple[Step, Outcome]]) -> bool:
    """Deployments and calls, with no fault, and no token that a harness might keep records of."""
    for step, outcome in history:
        if outcome.fault is not None or not isinstance(step, Deploy | Call):
            return False
        used = step.artifact.metadata.get("capabilities", ()) if isinstance(step, Deploy) else ()
        if any(capability.startswith("asset.") for capability in used):
            return False
    return True


def _deployments(history: Iterable[tuple[Step, Outcome]]) -> list[int]:
    return [id(step) for step, _ in history if isinstance(step, Deploy)]


class Memento:
    """The contents of every list, set, dict and changeable object of ours that `root` leads to.

    They are put back in place, so whatever shared one of them still does.
    """

    def __init__(self, root: object, leaving: Iterable[object]) -> None:
        self._saved: list[tuple[Any, Any]] = []
        seen, pending = set(map(id, leaving)), [root]
        while pending:
            if id(item := pending.pop()) in seen:
                continue
            seen.add(id(item))
            if isinstance(item, dict | list | set):
                self._saved.append((item, item.copy()))
                pending += item.values() if isinstance(item, dict) else item
            elif _is_ours_and_changeable(item):
                pending.append(vars(item))

    def put_back(self) -> None:
        for container, contents in self._saved:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(contents)


def _is_ours_and_changeable(item: object) -> bool:
    is_frozen = getattr(getattr(type(item), "__dataclass_params__", None), "frozen", False)
    return type(item).__module__.startswith("proofforge.") and hasattr(item, "__dict__") and not is_frozen


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """What `chain.snapshot()` gives, for `chain.restore`."""

    owner: object
    records: Memento
    world: object
    recording: Recording
    mark: Mark | None
    """None if no VM had been started."""


# What follows runs in the worker.

_snapshots: WeakKeyDictionary[Chain, list[object]] = WeakKeyDictionary()


def _snapshot(chain: Chain) -> int | None:
    try:
        taken = chain.snapshot()
    except Inapplicable:
        return None
    _snapshots.setdefault(chain, []).append(taken)
    return len(_snapshots[chain]) - 1


def _restore(chain: Chain, number: int) -> None:
    chain.restore(_snapshots[chain][number])
