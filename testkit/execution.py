"""Runs steps on an executor inside the worker process, where a hang or a crash becomes a step's fault."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from proofforge.harnesses.protocol import Chain, Executor, ExecutorCrash, Outcome, Step, ends_run
from proofforge.harnesses.registry import ExecutorEntry, open_executor
from proofforge.testkit.worker import WorkerLost, shared_worker

DEFAULT_TIME_LIMIT: Final = 120.0
"""The seconds that a VM may stay silent."""

_LOADING_SECONDS = 300


@dataclass(frozen=True)
class Execution:
    """One executor as this process sees it. Its methods raise `Unavailable` and `Inapplicable`."""

    entry: ExecutorEntry
    time_limit: float = DEFAULT_TIME_LIMIT

    def version(self) -> str:
        """Also loads the VM, which the time limit of a step does not cover. Raises `ExecutorCrash`."""
        try:
            [version] = shared_worker().stream(_version, self.entry, time_limit=_LOADING_SECONDS)
        except WorkerLost as error:
            raise ExecutorCrash(str(error)) from None
        return version

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        """The trace of `steps` on a fresh chain. It ends at the first fault."""
        trace: list[Outcome] = []
        try:
            for outcome in shared_worker().stream(
                _run, self.entry, steps, predictions, time_limit=self.time_limit
            ):
                trace.append(outcome)
        except (WorkerLost, ExecutorCrash) as error:
            trace[len(steps) - 1 :] = []
            trace.append(Outcome(fault=str(error)))
        return trace

    def start(self) -> "RemoteChain":
        return RemoteChain(self)


class RemoteChain:
    """A chain in the worker that takes one step at a time."""

    _numbers = itertools.count()

    def __init__(self, execution: Execution) -> None:
        self._time_limit = execution.time_limit
        self._number = next(self._numbers)
        self._lost = False
        list(shared_worker().stream(_start, self._number, execution.entry, time_limit=_LOADING_SECONDS))

    def step(self, step: Step) -> Outcome:
        try:
            [outcome] = shared_worker().stream(_step, self._number, step, time_limit=self._time_limit)
        except (WorkerLost, ExecutorCrash) as error:
            self._lost = isinstance(error, WorkerLost)
            return Outcome(fault=str(error))
        return outcome

    def close(self) -> None:
        if not self._lost:
            list(shared_worker().stream(_close, self._number, time_limit=self._time_limit))


# What follows runs in the worker.

_chains: dict[int, Chain] = {}


def _version(entry: ExecutorEntry) -> list[str]:
    return [open_executor(entry).version()]


def _run(entry: ExecutorEntry, steps: Sequence[Step], predictions: Sequence[Outcome]) -> Iterator[Outcome]:
    executor = open_executor(entry)
    if type(executor).run is not Executor.run:
        yield from executor.run(steps, predictions)
        return
    # Each outcome goes out at once, so that the parent knows which step a crash belongs to.
    chain = executor.start_for(steps)
    try:
        for step in steps:
            yield (outcome := chain.step(step))
            if ends_run(step, outcome):
                return
    finally:
        chain.close()


def _start(number: int, entry: ExecutorEntry) -> tuple[()]:
    _chains[number] = open_executor(entry).start()
    return ()


def _step(number: int, step: Step) -> list[Outcome]:
    if number not in _chains:
        raise ExecutorCrash("the VM's process was restarted, and this chain was lost with it")
    return [_chains[number].step(step)]


def _close(number: int) -> tuple[()]:
    if chain := _chains.pop(number, None):
        chain.close()
    return ()
