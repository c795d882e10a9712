"""Runs one call of a contract on the reference interpreter, with made-up peers, and checks its claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from proofforge.compiler.claims.concrete.evaluation import Moment, Storage
from proofforge.compiler.claims.concrete.watch import Breach, ClaimWatch
from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.claims.results import SELF, Question, Step
from proofforge.compiler.claims.subject import Obligation, Subject
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.values import Value, fits
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Asset, Module
from proofforge.compiler.reference.operators import Failure, require
from proofforge.compiler.reference.tokens import Tokens
from proofforge.compiler.reference.world import Invocation, Transaction, World

Answer = tuple[Value, ...] | None
Oracle = Callable[[tuple[n.Var, ...]], Answer]
"""Answers for a peer, given the variables that the answer goes to."""

_MOST_STATEMENTS: Final = 200_000
_MOST_STATEMENTS_REPLAYED: Final = 1_000_000


@dataclass
class Run:
    """One call as it went."""

    step: Step
    before: Storage
    after: Storage
    succeeded: bool = False
    statements: int = 0
    checked: set[int] = field(default_factory=set)
    broken: dict[int, Breach] = field(default_factory=dict)
    states: dict[int, Storage] = field(default_factory=dict)
    """For each broken claim, the state that it was checked in."""


class _Abandoned(Exception):
    """No chain would run this call to its end."""


def run(subject: Subject, before: Storage, step: Step, oracle: Oracle | None = None) -> Run:
    """With an oracle, the run's step records the answers that it gave."""
    version, world = subject.version_of(step), World()
    function, module = version.deployed.graph.functions[step.function], version.deployed.module
    world.contracts[SELF], world.storage, world.lends = version.deployed, dict(before), True
    if module.assets and function is module.init:
        step = replace(step, args=_with_tokens(module, step.args))
    elif module.assets:  # The solver's states bind nothing.
        tokens = Tokens(world.storage, world.storage.__setitem__)
        tokens.bind(SELF, module, _with_tokens(module, (0,) * len(version.init.params)))
    if step.refuser:  # On the reference, a contract takes no payment.
        world.contracts[step.refuser] = version.deployed
    record = Run(step, before, before)
    watch, invocation = _Recorder(world, version, record), _AmongPeers(Transaction(world), step, oracle)
    try:
        invocation.enter(function, step.args)
        record.succeeded, record.after = True, world.storage
    except (Failure, _Abandoned):
        pass
    record.broken = {breach.claim: breach for breach in watch.take()}
    if version is not subject:  # Its claims have other numbers, and are not on trial.
        record.broken, record.checked = {}, set()
    record.step = replace(step, answers=tuple(invocation.answers), questions=tuple(invocation.questions))
    record.statements = invocation.transaction.statements
    return record


def token_for(asset: Asset) -> str:
    """The name of the token that every run binds to it."""
    return f"{asset.name}_token"


def _with_tokens(module: Module, args: tuple[Value, ...]) -> tuple[Value, ...]:
    assert module.init
    tokens = {asset.bound_by: token_for(asset) for asset in module.assets}
    return tuple(tokens.get(param.name, arg) for param, arg in zip(module.init.params, args, strict=True))


def replay(subject: Subject, steps: Sequence[Step], obligation: Obligation) -> list[Run] | None:
    """From deployment on: the runs, if all but the last succeed and the last breaks the claim."""
    runs: list[Run] = []
    claim, statements = obligation.claim, 0
    for step in steps:
        if runs and (not runs[-1].succeeded or statements > _MOST_STATEMENTS_REPLAYED):
            return None
        if runs and claim in runs[-1].broken and claim in subject.invariants:
            return None  # Then the last call would only find it broken.
        runs.append(run(subject, runs[-1].after if runs else {}, step))
        statements += runs[-1].statements
    return runs if claim in runs[-1].broken else None


class _Recorder(ClaimWatch):
    def __init__(self, world: World, subject: Subject, record: Run) -> None:
        super().__init__(world)
        self.subject, self.record = subject, record

    def placement(self, name: str) -> Placement:
        return self.subject

    def judged(
        self, claim: int, moment: Moment, held: bool, span: Span | None, failure: str | None = None
    ) -> None:
        super().judged(claim, moment, held, span, failure)
        self.record.checked.add(claim)
        if not held and claim not in self.record.states:
            self.record.states[claim] = dict(moment.state)


class _AmongPeers(Invocation):
    def __init__(self, transaction: Transaction, step: Step, oracle: Oracle | None) -> None:
        super().__init__(transaction, SELF, step.message)
        self.step, self.oracle = step, oracle
        self.answers: list[Answer] = []
        self.questions: list[Question] = []

    def reach(self, statement: n.Stmt) -> None:
        super().reach(statement)
        if self.transaction.statements > _MOST_STATEMENTS:
            raise _Abandoned

    def invoke(self, call: n.Invoke, address: str, args: tuple[Value, ...]) -> tuple[Value, ...]:
        require(address, f.PEER_FAILED)
        require(address != SELF, f.REENTERED)
        return self._ask(Question(call, address, args))

    def perform(self, call: n.CapabilityCall, args: tuple[Value, ...]) -> tuple[Value, ...]:
        return self._ask(Question(call, "", args))

    def _ask(self, question: Question) -> tuple[Value, ...]:
        targets, scripted = question.call.targets, self.step.answers[len(self.answers) :]
        answer = self.oracle(targets) if self.oracle else scripted[0] if scripted else None
        self.answers.append(answer)
        self.questions.append(question)
        if answer is None or len(answer) != len(targets):
            raise Failure(f.PEER_FAILED)
        if not all(fits(target.type, value) for target, value in zip(targets, answer, strict=True)):
            raise Failure(f.PEER_FAILED)
        return answer
