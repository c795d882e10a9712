"""A scenario in the contract's own types: the steps to take, and what is expected of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.protocol import Call, Clock, Deploy, Emitted, Payment, Step
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.testkit.scenario.positions import KeyPath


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


@dataclass(frozen=True)
class Action:
    """One table of the file: a peer, the deployment or a step."""

    key: KeyPath
    title: str
    contract: str
    method: Method
    expectation: Expectation
    positions: range
    """Where its runs stand in the trace. The expectation applies to the last."""


@dataclass(frozen=True)
class Script:
    steps: tuple[Deployment | Call, ...]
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
        return [
            step.of(artifacts[step.name]) if isinstance(step, Deployment) else step for step in self.steps
        ]
