"""Runs steps on an executor inside the worker process, where a hang or a crash becomes a step's fault."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Final, TypeAlias, TypeVar

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.protocol import (
    Chain,
    CreateAsset,
    Deploy,
    Executor,
    ExecutorCrash,
    Outcome,
    Step,
    ends_run,
)
from proofforge.harnesses.registry import ExecutorEntry, open_executor
from proofforge.harnesses.storage import reading
from proofforge.harnesses.storage.contents import Stored
from proofforge.testkit.running.worker import WorkerHung, WorkerLost, shared_worker

T = TypeVar("T")

AddressIds: TypeAlias = Callable[[str], bytes]
"""What `address_id` gives on some chain, for any name but the empty one."""

DEFAULT_TIME_LIMIT: Final = 120.0
"""The seconds that a VM, or the reference, may take over a step."""

_LOADING_SECONDS = 300


@dataclass(frozen=True)
class Execution:
    """One executor as this process sees it. Its methods raise `Unavailable` and `Inapplicable`."""

    entry: ExecutorEntry
    time_limit: float = DEFAULT_TIME_LIMIT

    def version(self) -> str:
        """Also loads the VM, which the time limit of a step does not cover. Raises `ExecutorCrash`."""
        return self._once_loaded(_version)

    def unchecked(self, *, upgrades: bool, assets: bool) -> dict[str, str]:
        return self._once_loaded(partial(_unchecked, upgrades, assets))

    def address_ids(self, deployments: Sequence[Deploy | CreateAsset]) -> AddressIds:
        """Those of the next run, which begins with these deployments. Ask for them before it starts."""
        return cache(lambda name: self._once_loaded(partial(_next_address_id, name, deployments)))

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        """The trace of `steps` on a fresh chain. It ends at the first fault.

        Raises `ExecutorCrash` for a crash or a hang that no step is known to have caused.
        """
        at_once = self._once_loaded(_runs_at_once)
        trace, error = self._attempt(steps, predictions)
        if error is None:
            return trace
        if at_once:
            # The limit is then on all the steps together, so a hang may be nobody's doing.
            located = None if isinstance(error, WorkerHung) else self._locate_crash(steps, predictions)
            if located is None:
                raise ExecutorCrash(f"at an unknown step, since this executor runs them all at once, {error}")
            return located
        if trace and trace[-1].fault is not None:
            return trace
        if len(trace) == len(steps) or (trace and ends_run(steps[len(trace) - 1], trace[-1])):
            raise ExecutorCrash(f"after the last step, {error}")
        return [*trace, Outcome(fault=str(error))]

    def _once_loaded(self, question: Callable[[ExecutorEntry], list[T]]) -> T:
        try:
            [answer] = shared_worker().stream(question, self.entry, time_limit=_LOADING_SECONDS)
        except WorkerLost as error:
            raise ExecutorCrash(str(error)) from None
        return answer

    def _attempt(
        self, steps: Sequence[Step], predictions: Sequence[Outcome]
    ) -> tuple[list[Outcome], Exception | None]:
        """The outcomes that arrived, and what cut them short."""
        trace: list[Outcome] = []
        try:
            for outcome in shared_worker().stream(
                _run, self.entry, steps, predictions, time_limit=self.time_limit
            ):
                trace.append(outcome)
        except (WorkerLost, ExecutorCrash) as error:
            return trace, error
        return trace, None

    def _locate_crash(self, steps: Sequence[Step], predictions: Sequence[Outcome]) -> list[Outcome] | None:
        """The trace of the shortest opening of `steps` that crashes, found by halving. None if none does."""
        survived: list[Outcome] = []
        crash, shortest = None, len(steps) + 1
        while len(survived) + 1 < shortest:
            length = (len(survived) + shortest) // 2
            self.version()
            trace, error = self._attempt(steps[:length], predictions[:length])
            if isinstance(error, WorkerHung) or (error is None and len(trace) != length):
                return None
            if error is None:
                survived = trace
            else:
                crash, shortest = error, length
        return None if crash is None else [*survived, Outcome(fault=str(crash))]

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

    def address_id(self, name: str) -> bytes:
        try:
            [found] = shared_worker().stream(_address_id, self._number, name, time_limit=self._time_limit)
        except WorkerLost as error:
            self._lost = True
            raise ExecutorCrash(str(error)) from None
        return found

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        try:
            [found] = shared_worker().stream(
                _storage, self._number, name, artifact, predicted, time_limit=self._time_limit
            )
        except WorkerLost as error:
            self._lost = True
            raise ExecutorCrash(str(error)) from None
        return found

    def ask(self, job: Callable[..., T], *args: object) -> T:
        """What `job(chain, *args)` gives in the worker. Raises `ExecutorCrash`."""
        answer: T
        try:
            [answer] = shared_worker().stream(_ask, self._number, job, args, time_limit=self._time_limit)
        except WorkerLost as error:
            self._lost = True
            raise ExecutorCrash(str(error)) from None
        return answer

    def close(self) -> None:
        if not self._lost:
            list(shared_worker().stream(_close, self._number, time_limit=self._time_limit))


# What follows runs in the worker.

_chains: dict[int, Chain] = {}


def _version(entry: ExecutorEntry) -> list[str]:
    return [open_executor(entry).version()]


def _runs_at_once(entry: ExecutorEntry) -> list[bool]:
    return [_overrides_run(open_executor(entry))]


def _overrides_run(executor: Executor) -> bool:
    return type(executor).run is not Executor.run


def _unchecked(upgrades: bool, assets: bool, entry: ExecutorEntry) -> list[dict[str, str]]:
    executor = open_executor(entry)
    rules = dict(executor.unchecked())
    rules |= executor.unchecked_in_upgrades() if upgrades else {}
    rules |= executor.unchecked_with_assets() if assets else {}
    return [rules]


def _next_address_id(
    name: str, deployments: Sequence[Deploy | CreateAsset], entry: ExecutorEntry
) -> list[bytes]:
    return [open_executor(entry).address_id(name, deployments)]


def _run(entry: ExecutorEntry, steps: Sequence[Step], predictions: Sequence[Outcome]) -> Iterator[Outcome]:
    executor = open_executor(entry)
    if _overrides_run(executor):
        yield from executor.run(steps, predictions)
        return
    # Each outcome goes out at once, so that the parent knows which step a crash belongs to.
    chain, outcomes = executor.start_for(steps), []
    try:
        for step in steps:
            outcomes.append(outcome := chain.step(step))
            yield reading.with_storage(chain, steps, outcomes, predictions)
            if ends_run(step, outcome):
                return
    finally:
        chain.close()


def _start(number: int, entry: ExecutorEntry) -> tuple[()]:
    _chains[number] = open_executor(entry).start()
    return ()


def _chain(number: int) -> Chain:
    if number not in _chains:
        raise ExecutorCrash("the VM's process was restarted, and this chain was lost with it")
    return _chains[number]


def _step(number: int, step: Step) -> list[Outcome]:
    return [_chain(number).step(step)]


def _address_id(number: int, name: str) -> list[bytes]:
    return [_chain(number).address_id(name)]


def _storage(number: int, name: str, artifact: Artifact, predicted: Stored) -> list[Stored]:
    return [_chain(number).storage(name, artifact, predicted)]


def _ask(number: int, job: Callable[..., T], args: Sequence[object]) -> list[T]:
    return [job(_chain(number), *args)]


def _close(number: int) -> tuple[()]:
    if chain := _chains.pop(number, None):
        chain.close()
    return ()
