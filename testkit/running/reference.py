"""The reference interpreter, taking the steps and giving the outcomes that the executors do."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import assert_never

from proofforge.compiler.capabilities import IDENTITY
from proofforge.compiler.checks.needs import needs
from proofforge.compiler.claims.concrete.watch import Breach, ClaimWatch
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.nodes import Stmt
from proofforge.compiler.reference.world import Exhausted, Message, Result, World
from proofforge.harnesses.protocol import (
    Call,
    CreateAsset,
    Emitted,
    Movement,
    Outcome,
    Payment,
    ReadBalance,
    Transfer,
)
from proofforge.harnesses.storage.contents import Cell
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, AddressIds
from proofforge.testkit.running.state import reference_state
from proofforge.testkit.scenario.script import Deployment, Planned, Upgrading


def takes_address_ids(module: Module) -> bool:
    """Whether its trace can differ by chain, so that the reference needs each chain's own ids."""
    return any(need.id == IDENTITY for need in needs(module))


class ReferenceChain:
    """It also notes which statements ran, and where each failure arose."""

    world_class = World

    def __init__(
        self, time_limit: float = DEFAULT_TIME_LIMIT, ids: AddressIds | None = None, *, claims: bool = False
    ) -> None:
        """A step that takes more than `time_limit` seconds is a fault, as it is on a VM.

        `ids` are those of the chain that it will be held against.
        """
        self.world = self.world_class(self.observe)
        if ids:
            self.world.address_id = ids
        self.timed_out = False
        """Whether that is how the last step ended."""
        self._time_limit = time_limit
        self._deadline = 0.0
        self.failures: dict[int, tuple[str, Span]] = {}
        """The contract and the place, by the number of steps before the one that failed."""
        self.breaches: dict[int, list[Breach]] = {}
        """With `claims`, those that each step broke, by the number of steps before it."""
        self._watch = ClaimWatch(self.world) if claims else None
        self._executed: defaultdict[str, dict[int, Stmt]] = defaultdict(dict)
        self._running = ""
        self._steps = 0

    def run(
        self,
        steps: Iterable[Planned],
        modules: Mapping[str, Module],
        asked: Mapping[int, Mapping[str, Iterable[Cell]]] = {},
    ) -> list[Outcome]:
        """As on an executor, the trace ends at a fault or a failed deployment.

        The last outcome has the contracts' state, and so has each at whose position some cells are `asked`.
        """
        trace: list[Outcome] = []
        for step in steps:
            outcome = self.step(step, modules)
            if len(trace) in asked:
                outcome = replace(outcome, state=reference_state(self.world, asked[len(trace)]))
            trace.append(outcome)
            if outcome.fault is not None or (outcome.failure is not None and isinstance(step, Deployment)):
                break
        if trace and trace[-1].state is None:
            trace[-1] = replace(trace[-1], state=reference_state(self.world))
        return trace

    def step(self, step: Planned, modules: Mapping[str, Module] = {}) -> Outcome:
        """`modules` holds what it deploys by the address, or upgrades to by the version's key."""
        match step:
            case Call():
                return self.call(step)
            case Deployment():
                return self.deploy(step, modules[step.name])
            case Upgrading():
                self._start_step()
                message = Message(step.caller, step.clock.time, step.clock.height)
                return self._outcome(self.world.upgrade(step.name, modules[step.version], step.args, message))
            case CreateAsset():
                self.world.create_token(step.name, step.balances)
                return self._outcome(Result())
            case Transfer():
                return self._outcome(self.world.transfer(step.token, step.caller, step.to, step.amount))
            case ReadBalance():
                return self._outcome(Result(self.world.balance(step.token, step.holder)))
            case _:
                assert_never(step)

    def deploy(self, step: Deployment, module: Module) -> Outcome:
        self._start_step()
        message = Message(step.caller, step.clock.time, step.clock.height)
        return self._outcome(self.world.deploy(step.name, module, step.args, message))

    def call(self, step: Call) -> Outcome:
        self._start_step()
        message = Message(step.caller, step.clock.time, step.clock.height, step.value)
        return self._outcome(self.world.call(step.to, step.method, step.args, message))

    def address_id(self, name: str) -> bytes:
        return self.world.address_id(name) if name else bytes(32)

    def executed(self, contract: str) -> set[Span]:
        return {statement.span for statement in self._executed[contract].values()}

    def observe(self, contract: str, statement: Stmt) -> None:
        if time.monotonic() > self._deadline:
            self.timed_out = True
            raise Exhausted(f"the reference gave no answer in {self._time_limit:g} s and was stopped")
        self._running = contract
        self._executed[contract][id(statement)] = statement

    def _start_step(self) -> None:
        self.timed_out, self._deadline = False, time.monotonic() + self._time_limit

    def _outcome(self, result: Result) -> Outcome:
        if result.failure is not None and result.span is not None:
            self.failures[self._steps] = (self._running, result.span)
        if self._watch and (broken := self._watch.take()):
            self.breaches[self._steps] = broken
        self._steps += 1
        events = tuple(Emitted(*event) for event in result.events)
        payments = tuple(Payment(*payment) for payment in result.payments)
        movements = tuple(Movement(*movement) for movement in result.movements)
        return Outcome(result.returns, events, payments, result.failure, result.fault, movements=movements)
