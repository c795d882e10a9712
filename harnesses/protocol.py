"""What every executor speaks: deployments and calls in, outcomes out.

Values are those of `contract/values.py`. An address is a name: a deployed contract's, or else an actor's,
from which the harness derives a fixed, well-funded account. A contract's name may be used as an
address before it is deployed, if `start` was told of it. An address that has no name comes back in
the chain's own spelling.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import Unavailable as Unavailable
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.storage.contents import Stored

MAIN: Final = "self"
DEPLOYER: Final = "deployer"

_NO_IDS: Final = "this executor does not tell the ids of its addresses, which `address_id` needs"


@dataclass(frozen=True, slots=True)
class Clock:
    time: int = 1_700_000_000
    height: int = 100


@dataclass(frozen=True, slots=True)
class Deploy:
    """Deploys and initialises, with `caller` as the deployer."""

    artifact: Artifact
    args: tuple[Value, ...] = ()
    caller: str = DEPLOYER
    name: str = MAIN
    clock: Clock = Clock()
    value: int = 0
    """Funds for a port's constructor."""


@dataclass(frozen=True, slots=True)
class Created:
    """A contract that a call creates, or finds, and whose address it returns."""

    name: str
    artifact: Artifact = field(compare=False)
    """Only its interface and details count."""


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    """A method of the interface of the contract `to`."""
    args: tuple[Value, ...] = ()
    caller: str = DEPLOYER
    to: str = MAIN
    value: int = 0
    clock: Clock = Clock()
    binds: Created | None = None


Step: TypeAlias = Deploy | Call


@dataclass(frozen=True, slots=True)
class Emitted:
    name: str
    values: tuple[Value, ...]
    """In the order of the event's fields."""
    emitter: str = MAIN


@dataclass(frozen=True, slots=True)
class Payment:
    to: str
    amount: int


@dataclass(frozen=True, slots=True)
class AllocatorCounters:
    allocations: int
    reuses: int
    deallocations: int
    peak_bytes: int


@dataclass(frozen=True, slots=True)
class Outcome:
    returns: Value | None = None
    events: tuple[Emitted, ...] = ()
    payments: tuple[Payment, ...] = ()
    failure: str | None = None
    """The name that the contract failed with."""
    fault: str | None = None
    """Out of gas, a trap or an undecodable reply. It matches no expectation and no other outcome."""
    cost: int | None = None
    allocator: AllocatorCounters | None = None
    peer_cost: int = 0
    """The part of `cost` that was spent in the contracts that this one called."""
    code_bytes: int | None = field(default=None, compare=False)
    """Of a deployment whose artifact is source: the size of the bytecode that it was compiled to."""
    state: Mapping[str, Stored] | None = field(default=None, compare=False, repr=False)
    """The storage of contracts after the step, by name. It is read where the step's prediction has one."""

    def agrees_with(self, other: "Outcome") -> bool:
        """Whether the traces are equal. Costs and counters only ride along."""
        mine = (self.returns, self.events, self.payments, self.failure)
        theirs = (other.returns, other.events, other.payments, other.failure)
        return mine == theirs and self.fault is None and other.fault is None


class Inapplicable(Exception):
    """This executor cannot express the run. The message says why."""


class ExecutorCrash(Exception):
    """The VM hung or died. The run fails, and the executor must serve the next run."""


class Chain(ABC):
    """A fresh chain that takes one step at a time."""

    @abstractmethod
    def deploy(self, step: Deploy) -> Outcome: ...

    @abstractmethod
    def call(self, step: Call) -> Outcome: ...

    def call_and_bind(self, step: Call, created: Created) -> Outcome:
        """Like `call`. If it succeeds, the address that it returns has that name, in this outcome too."""
        raise Inapplicable("this executor cannot `bind` a contract that a step creates")

    def step(self, step: Step) -> Outcome:
        if isinstance(step, Deploy):
            return self.deploy(step)
        return self.call_and_bind(step, step.binds) if step.binds else self.call(step)

    def address_id(self, name: str) -> bytes:
        """The 32 bytes that a contract's `address_id` gives for this name, which is never empty."""
        raise Inapplicable(_NO_IDS)

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        """Decodes it by the `storageLayout` of `artifact`, which the contract now runs.

        `predicted` only says which entries to look at, where the chain cannot list them.
        """
        raise Inapplicable("this executor does not read storage")

    def snapshot(self) -> object:
        raise Inapplicable("this executor takes no snapshots")

    def restore(self, snapshot: object) -> None:
        """A snapshot can be restored any number of times."""
        raise Inapplicable("this executor takes no snapshots")

    def close(self) -> None:  # noqa: B027 (most chains hold nothing)
        """Frees what the chain holds."""


class Executor(ABC):
    """One VM or node. It is made once per process, without arguments, and may raise `Unavailable` then.

    A subclass overrides `start` if it can step, and `run` if it cannot.
    """

    @abstractmethod
    def version(self) -> str:
        """What really runs the code, for reports."""

    def unchecked(self) -> Mapping[str, str]:
        """The chain's rules that this executor cannot hold a run to, each with the reason, for reports."""
        return {}

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        """`contracts` names the deployments to come, as far as they are known."""
        return _ReplayedChain(self)

    def start_for(self, steps: Sequence[Step]) -> Chain:
        """Like `start`, for an executor that can use more of what is to come than the contracts' names."""
        return self.start([step.name for step in steps if isinstance(step, Deploy)])

    def address_id(self, name: str, deployments: Sequence[Deploy]) -> bytes:
        """As `Chain.address_id` in the next run, which begins with these deployments, whatever their args."""
        with closing(self.start_for(deployments)) as chain:
            if isinstance(chain, _ReplayedChain):
                raise Inapplicable(_NO_IDS)
            return chain.address_id(name)

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        """One outcome per step on a fresh chain, ending early after a fault or a failed deployment.

        `predictions` may only save work: a wrong one must still yield the VM's own outcome.
        """
        chain = self.start_for(steps)
        outcomes: list[Outcome] = []
        try:
            for step in steps:
                outcomes.append(outcome := chain.step(step))
                if ends_run(step, outcome):
                    break
        finally:
            chain.close()
        return outcomes

    def close(self) -> None:  # noqa: B027 (most executors hold nothing)
        """Stops any process that the executor started."""


def ends_run(step: Step, outcome: Outcome) -> bool:
    return outcome.fault is not None or (isinstance(step, Deploy) and outcome.failure is not None)


class _ReplayedChain(Chain):
    """Steps on an executor that cannot, by running all the successful steps again each time."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._history: tuple[tuple[Step, Outcome], ...] = ()

    def deploy(self, step: Deploy) -> Outcome:
        return self.step(step)

    def call(self, step: Call) -> Outcome:
        return self.step(step)

    def step(self, step: Step) -> Outcome:
        steps = [*(earlier for earlier, _ in self._history), step]
        outcome = self._executor.run(steps, [seen for _, seen in self._history])[-1]
        if outcome.failure is None and outcome.fault is None:
            self._history += ((step, outcome),)
        return outcome

    def address_id(self, name: str) -> bytes:
        return self._executor.address_id(name, [s for s, _ in self._history if isinstance(s, Deploy)])

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        steps, seen = zip(*self._history, strict=True)
        last = self._executor.run(steps, [*seen[:-1], replace(seen[-1], state={name: predicted})])[-1]
        if last.fault is not None:
            raise ExecutorCrash(last.fault)
        return last.state[name] if last.state else super().storage(name, artifact, predicted)

    def snapshot(self) -> object:
        return self._history

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._history = snapshot
