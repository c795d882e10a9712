"""A scenario in the contract's own types: the steps to take, and what is expected of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.protocol import (
    Call,
    Clock,
    CreateAsset,
    Deploy,
    Emitted,
    Movement,
    Payment,
    ReadBalance,
    Step,
    Transfer,
    Upgrade,
)
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.testkit.scenario.positions import KeyPath

ISSUER: Final = "token-issuer"
"""The actor who deploys the contracts of a run's assets."""


@dataclass(frozen=True)
class Deployment:
    """A `Deploy` that has no artifact yet."""

    name: str
    args: tuple[Value, ...]
    caller: str
    clock: Clock
    value: int = 0
    """Only a port is sent these funds."""

    def of(self, artifact: Artifact) -> Deploy:
        return Deploy(artifact, self.args, self.caller, self.name, self.clock)


@dataclass(frozen=True)
class Upgrading:
    """An `Upgrade` that has no artifact yet."""

    name: str
    version: str
    """The key of the new version among a run's modules and artifacts. A first version's is its address."""
    replaces: str
    """Likewise, that of the version that runs until then."""
    args: tuple[Value, ...]
    caller: str
    clock: Clock

    def of(self, artifact: Artifact) -> Upgrade:
        return Upgrade(artifact, self.args, self.caller, self.name, self.clock)


Planned: TypeAlias = Deployment | Call | Upgrading | CreateAsset | Transfer | ReadBalance
"""A step as every target has it."""


def with_artifact(step: Planned, artifacts: Mapping[str, Artifact]) -> Step:
    """An asset has an artifact only where its token is a contract."""
    if isinstance(step, Deployment | Upgrading):
        return step.of(artifacts[step.name if isinstance(step, Deployment) else step.version])
    if isinstance(step, CreateAsset) and step.name in artifacts:
        return replace(step, token=token_deployment(step).of(artifacts[step.name]))
    return step


def token_deployment(asset: CreateAsset) -> Deployment:
    """Its one argument is the supply."""
    return Deployment(asset.name, (sum(amount for _, amount in asset.balances),), ISSUER, asset.clock)


def as_call(step: Planned, method: Method) -> Call:
    """Any step as messages spell it. `method` is its action's."""
    if isinstance(step, Deployment | Upgrading):
        return Call(method.name, step.args, step.caller)
    if isinstance(step, Transfer):
        return Call(method.name, (step.token, step.to, step.amount), step.caller)
    if isinstance(step, ReadBalance):
        return Call(method.name, (step.token, step.holder), "a wallet")
    return step if isinstance(step, Call) else Call(method.name, (step.name,), ISSUER)


@dataclass(frozen=True)
class Expectation:
    """None means that the scenario does not say, except that a step without `fails` must succeed."""

    fails: str | None = None
    returns: Value | None = None
    events: tuple[tuple[Emitted, ...], ...] | None = None
    """For each event, its reading by every contract that declares it: a scenario names no emitter."""
    payments: tuple[Payment, ...] | None = None
    budget: Mapping[str, int] = field(default_factory=dict)
    """By target id."""
    allocator: Mapping[str, int] = field(default_factory=dict)
    may_fail: bool = False
    """Any failure is as good as success."""
    state: Stored | None = None
    movements: tuple[Movement, ...] | None = None


@dataclass(frozen=True)
class Action:
    """One table of the file: an asset, a peer, the deployment or a step. Or one number of its `balances`."""

    key: KeyPath
    title: str
    contract: str
    method: Method
    expectation: Expectation
    positions: range
    """Where its runs stand in the trace. The expectation applies to the last."""

    @property
    def is_balance(self) -> bool:
        return self.key[-3:-2] == ("balances",)


@dataclass(frozen=True)
class Script:
    steps: tuple[Planned, ...]
    actions: tuple[Action, ...]
    holds_ids: bool = False
    """A value in it was worked out from `address_id`, so it is right for one chain only."""

    def action_at(self, position: int) -> Action:
        return next(action for action in self.actions if position in action.positions)

    def cells_asked(self) -> dict[int, dict[str, list[Cell]]]:
        """What the steps' `state` names, by position and by contract."""
        return {
            action.positions[-1]: {action.contract: list(action.expectation.state.cells)}
            for action in self.actions
            if action.expectation.state
        }

    def steps_with(self, artifacts: Mapping[str, Artifact]) -> list[Step]:
        return [with_artifact(step, artifacts) for step in self.steps]
