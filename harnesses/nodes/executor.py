"""What the executors of all nodes share: one node a process, and the rules of what a node cannot do."""

import itertools
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import ClassVar

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.capabilities import BLOCK, HEIGHT
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface
from proofforge.harnesses.nodes.addresses import addresses_in
from proofforge.harnesses.nodes.errors import NodeError, describe
from proofforge.harnesses.nodes.lifecycle import Node, start_node
from proofforge.harnesses.nodes.spec import NodeSpec
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Chain,
    Clock,
    CreateAsset,
    Created,
    Deploy,
    Executor,
    ExecutorCrash,
    Inapplicable,
    Outcome,
    ReadBalance,
    Step,
    Transfer,
    Upgrade,
    deployments_in,
)
from proofforge.harnesses.storage.contents import Stored


@dataclass(frozen=True)
class Plan:
    """What is known of a run before it starts."""

    serial: int
    """Runs share a node's ledger, so each derives its accounts from a number of its own."""
    opening: Sequence[Deploy | CreateAsset] = ()
    """The steps with which the run begins. The addresses of what they make can be worked out ahead."""
    preview: bool = False
    """The chain is only asked for its addresses, and takes no step."""

    @property
    def deployments(self) -> Sequence[Deploy]:
        """Those of the opening, with the tokens that are contracts."""
        return deployments_in(self.opening)


class NodeExecutor(Executor):
    """The node starts when it is first needed, and again after it has failed."""

    spec: ClassVar[NodeSpec]
    client_errors: ClassVar[tuple[type[Exception], ...]]
    """What the client library raises when a node is unwell."""
    sets_time: ClassVar[bool] = False

    def __init__(self) -> None:
        self._node: Node | None = None
        self._troubles: tuple[type[Exception], ...] = (NodeError, *self.client_errors)
        self._serial = 0

    @abstractmethod
    def probe(self, node: Node) -> str | None:
        """The node's version, once it takes transactions."""

    @abstractmethod
    def open_chain(self, plan: Plan) -> Chain: ...

    @property
    def node(self) -> Node:
        if self._node is None:
            self._node = start_node(self.spec, self.probe, self._troubles)
        return self._node

    def version(self) -> str:
        return self.node.version

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        return self.start_for(())

    def start_for(self, steps: Sequence[Step]) -> Chain:
        for step in steps:
            self.check_clock(step)
        leading = itertools.takewhile(lambda step: isinstance(step, Deploy | CreateAsset), steps)
        self._serial += 1
        plan = Plan(self._serial, [step for step in leading if isinstance(step, Deploy | CreateAsset)])
        with self.watching():
            return _NodeChain(self, self.open_chain(plan), plan)

    def address_id(self, name: str, deployments: Sequence[Deploy | CreateAsset]) -> bytes:
        plan = Plan(self._serial + 1, deployments, preview=True)
        with self.watching(), closing(self.open_chain(plan)) as chain:
            return chain.address_id(name)

    def close(self) -> None:
        node, self._node = self._node, None
        if node is not None:
            node.stop()

    def check_clock(self, step: Step) -> None:
        """A clock that no contract reads may say what it likes."""
        if isinstance(step, Deploy | Upgrade):
            reads = step.artifact.metadata.get("capabilities", ())
            if HEIGHT in reads:
                raise self._no_clock("block height", "the contract reads it")
            if BLOCK in reads and not self.sets_time:
                raise self._no_clock("clock", "the contract reads it")

    def check_blind_clock(self, clock: Clock) -> None:
        """For a contract that we did not compile, and of which we cannot tell what it reads."""
        if clock.height != Clock().height:
            raise self._no_clock("block height", "the scenario moves it")
        if clock.time != Clock().time and not self.sets_time:
            raise self._no_clock("clock", "the scenario moves it")

    def _no_clock(self, what: str, why: str) -> Inapplicable:
        return Inapplicable(f"the {what} of {self.spec.name} cannot be set, and {why}")

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Turns trouble with the node into a crash that carries its log, and stops the node."""
        try:
            yield
        except self._troubles as error:
            report = self.node.with_log(f"{self.spec.name} failed: {describe(error)}")
            self.close()
            raise ExecutorCrash(report) from None


class _NodeChain(Chain):
    def __init__(self, executor: NodeExecutor, chain: Chain, plan: Plan) -> None:
        self._executor = executor
        self._node = executor.node
        self._chain = chain
        self._planned = {step.name for step in plan.deployments}
        self._interfaces: dict[str, Interface] = {}
        self._named: set[str] = set()
        self._has_foreign_contract = False

    def deploy(self, step: Deploy) -> Outcome:
        self._executor.check_clock(step)
        self._has_foreign_contract |= "capabilities" not in step.artifact.metadata
        self._note_addresses(step.artifact.interface.init_params, step)
        if step.name in self._named - self._planned:
            raise Inapplicable(
                f"on a node a contract's address follows from its deployment, and `{step.name}` "
                "was used as an address before that was known"
            )
        self._interfaces[step.name] = step.artifact.interface
        return self._take(step)

    def call(self, step: Call) -> Outcome:
        if (interface := self._interfaces.get(step.to)) and (method := interface.method(step.method)):
            self._note_addresses(method.params, step)
        return self._take(step)

    def call_and_bind(self, step: Call, created: Created) -> Outcome:
        self._interfaces[created.name] = created.artifact.interface
        return self.call(replace(step, binds=created))

    def upgrade(self, step: Upgrade) -> Outcome:
        self._executor.check_clock(step)
        if migration := step.artifact.interface.migrate:
            self._note_addresses(migration.params, step)
        outcome = self._take(step)
        if outcome.failure is None:
            self._interfaces[step.name] = step.artifact.interface
        return outcome

    def create_asset(self, step: CreateAsset) -> Outcome:
        if step.token:
            self._interfaces[step.name] = step.token.artifact.interface
        return self._take(step)

    def transfer(self, step: Transfer) -> Outcome:
        self._note_names([step.to])
        return self._take(step)

    def read_balance(self, step: ReadBalance) -> Outcome:
        return self._take(step)

    def address_id(self, name: str) -> bytes:
        return self._chain.address_id(name)

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        with self._executor.watching():
            return self._chain.storage(name, artifact, predicted)

    def close(self) -> None:
        self._chain.close()

    def _note_addresses(self, params: Sequence[t.Member], step: Deploy | Call | Upgrade) -> None:
        self._note_names(addresses_in(params, step.args))

    def _note_names(self, names: Iterable[str]) -> None:
        self._named.update(name for name in names if name not in self._interfaces)

    def _take(self, step: Step) -> Outcome:
        if self._has_foreign_contract:
            self._executor.check_blind_clock(step.clock)
        if self._executor.node is not self._node:
            raise ExecutorCrash(f"{self._node.spec.name} was restarted, and this chain was lost with it")
        with self._executor.watching():
            outcome = self._chain.step(step)
        return replace(outcome, fault=self._node.with_log(outcome.fault)) if outcome.fault else outcome
