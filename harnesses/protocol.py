"""What every executor speaks: deployments and calls in, outcomes out.

Values are those of `contract/values.py`. An address is a name: a deployed contract's, or else an actor's,
from which the harness derives a fixed, well-funded account. A contract's name may be used as an
address before it is deployed, if `start` was told of it. An address that has no name comes back in
the chain's own spelling.

A token is a name too: that of a `CreateAsset`, or of the contract that issues it. So is the argument of a
parameter that binds an asset, and the harness puts the chain's own mint, denomination or type in its place.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias, assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import Unavailable as Unavailable
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.storage.contents import Stored

MAIN: Final = "self"
DEPLOYER: Final = "deployer"

_NO_ASSETS: Final = "this executor has no tokens"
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


@dataclass(frozen=True, slots=True)
class Upgrade:
    """Replaces the code of the contract `name` in the chain's own way, and runs the migration with `args`."""

    artifact: Artifact
    """Built as an upgrade of the one that runs there."""
    args: tuple[Value, ...] = ()
    caller: str = DEPLOYER
    name: str = MAIN
    clock: Clock = Clock()


@dataclass(frozen=True, slots=True)
class CreateAsset:
    """Makes a token of the chain's own kind, and gives actors their balances. Its outcome is empty."""

    name: str
    balances: tuple[tuple[str, int], ...] = ()
    decimals: int = 6
    kinds: frozenset[str] = frozenset()
    """Where a chain has two kinds of token, it makes its second if that is named here."""
    token: Deploy | None = None
    """Where the token is a contract, its deployment under this name, whose caller gets the whole supply."""
    clock: Clock = Clock()


@dataclass(frozen=True, slots=True)
class Transfer:
    """What a wallet would send to the token itself. It fails with InsufficientFunds if `caller` lacks it."""

    token: str
    to: str
    amount: int
    caller: str = DEPLOYER
    clock: Clock = Clock()


@dataclass(frozen=True, slots=True)
class ReadBalance:
    """Asks the token itself. It returns 0 for a holder whom the token does not know."""

    token: str
    holder: str
    clock: Clock = Clock()


Step: TypeAlias = Deploy | Call | Upgrade | CreateAsset | Transfer | ReadBalance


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


@dataclass(frozen=True, slots=True, order=True)
class Movement:
    """By how much a step changed one holder's balance. Chains order a step's transfers differently."""

    token: str
    holder: str
    change: int


def net_movements(changes: Iterable[tuple[str, str, int]]) -> tuple[Movement, ...]:
    """As an outcome has them: one for each token and holder, none of zero, and sorted."""
    totals = Counter[tuple[str, str]]()
    for token, holder, change in changes:
        totals[token, holder] += change
    return tuple(sorted(Movement(*key, change) for key, change in totals.items() if change))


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
    movements: tuple[Movement, ...] = ()
    """Of assets, as the tokens themselves tell them. A token's own events are not among `events`."""

    def agrees_with(self, other: "Outcome") -> bool:
        """Whether the traces are equal. Costs and counters only ride along."""
        mine = (self.returns, self.events, self.payments, self.movements, self.failure)
        theirs = (other.returns, other.events, other.payments, other.movements, other.failure)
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

    def upgrade(self, step: Upgrade) -> Outcome:
        """One that fails leaves the old code in place. A stranger's fails with NotDeployer."""
        raise Inapplicable("this executor cannot upgrade a contract")

    def create_asset(self, step: CreateAsset) -> Outcome:
        raise Inapplicable(_NO_ASSETS)

    def transfer(self, step: Transfer) -> Outcome:
        raise Inapplicable(_NO_ASSETS)

    def read_balance(self, step: ReadBalance) -> Outcome:
        raise Inapplicable(_NO_ASSETS)

    def step(self, step: Step) -> Outcome:
        match step:
            case Deploy():
                return self.deploy(step)
            case Call():
                return self.call_and_bind(step, step.binds) if step.binds else self.call(step)
            case Upgrade():
                return self.upgrade(step)
            case CreateAsset():
                return self.create_asset(step)
            case Transfer():
                return self.transfer(step)
            case ReadBalance():
                return self.read_balance(step)
            case _:
                assert_never(step)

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

    def unchecked_in_upgrades(self) -> Mapping[str, str]:
        """Those that only a run with an upgrade meets."""
        return {}

    def unchecked_with_assets(self) -> Mapping[str, str]:
        """Those that only a run with tokens meets."""
        return {}

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        """`contracts` names the deployments to come, as far as they are known."""
        return _ReplayedChain(self)

    def start_for(self, steps: Sequence[Step]) -> Chain:
        """Like `start`, for an executor that can use more of what is to come than the contracts' names."""
        return self.start([step.name for step in deployments_in(steps)])

    def address_id(self, name: str, deployments: Sequence[Deploy | CreateAsset]) -> bytes:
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


def deployments_in(steps: Iterable[Step]) -> list[Deploy]:
    """Those of tokens too."""
    found = (step.token if isinstance(step, CreateAsset) else step for step in steps)
    return [step for step in found if isinstance(step, Deploy)]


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
        return self._executor.address_id(
            name, [s for s, _ in self._history if isinstance(s, Deploy | CreateAsset)]
        )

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
