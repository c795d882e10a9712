"""Asks the solver for the inputs with which a few given calls get to a branch, or break a claim."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from typing import Any, Final

from proofforge.compiler.claims.decoding import Decoder
from proofforge.compiler.claims.solver import solve
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.execution import Budget
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.symbols import Symbols, constant
from proofforge.compiler.claims.symbolic.totals import Totals
from proofforge.compiler.claims.symbolic.transactions import Environment, Transaction, any_environment
from proofforge.compiler.claims.symbolic.values import Symbolic
from proofforge.compiler.claims.witnesses import confirmed
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, items
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.nodes import EnvKey
from proofforge.compiler.reference.tokens import Balance, Tokens
from proofforge.harnesses.protocol import Call, Clock
from proofforge.testkit.fuzz.actions import LAST_CLOCK, MOST_VALUE, Action, Steps, addressee
from proofforge.testkit.fuzz.menu import Menu
from proofforge.testkit.fuzz.search.probes import Site
from proofforge.testkit.scenario.script import Deployment, Upgrading

Storage = Mapping[Hashable, Any]
Goal = Callable[["Problem"], Term]

_BUDGET: Final = Budget(600, cuts_short=True)
_EFFORT: Final = 0.2


class Ending(Enum):
    """Of one question."""

    ANSWERED = auto()
    VAIN = auto()
    OBVIOUS = auto()
    """The solver was not needed to say no."""
    TOO_HARD = auto()
    """The solver gave up, which takes far longer than any answer."""


def marked(module: Module) -> Subject:
    """Each comparison emits its outcome, which is how the symbolic execution tells when it is reached."""

    def mark(statement: n.Stmt) -> n.Block:
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.Compare):
            return statement, n.Emit(_mark(statement), (statement.target,))
        return (statement,)

    return Subject(rewrite.with_bodies(module, lambda function: rewrite.expand(function.body, mark)))


def _mark(comparison: n.Assign) -> str:
    return f".{id(comparison)}"


def reaching(site: Site, outcome: bool) -> Goal:
    def goal(problem: Problem) -> Term:
        last = problem.last
        if site.comparison is None:
            assert site.claim is not None
            return logic.negated(last.keeps(site.claim[0]))
        marks = (each for each in last.execution.events if each[1] == _mark(site.comparison))
        reached = (logic.both(guard, logic.equal(value, outcome)) for guard, _, (value,) in marks)
        return logic.either(*reached)

    return goal


def leaving(known: Mapping[str, Sequence[Any]]) -> Goal:
    """That the last call succeeds, and leaves in one of these variables a number that is not listed."""

    def goal(problem: Problem) -> Term:
        end = problem.last.end
        novel = (
            logic.both(*(logic.negated(logic.equal(end.state[name], n)) for n in sorted({0, *numbers})))
            for name, numbers in known.items()
            if isinstance(problem.types.get(name), t.IntType | t.SignedType | t.EnumType)
        )
        return logic.both(end.guard, logic.either(*novel))

    return goal


def solve_for(
    goal: Goal,
    subject: Subject,
    menu: Menu,
    storage: Storage,
    clock: Clock,
    actions: Sequence[Action],
    confirm: Callable[[Steps], bool],
) -> Ending:
    """Offers `confirm` the actions with other inputs. They start from that storage and that clock."""

    def attempt(decoder: Decoder) -> bool | None:
        return confirm(problem.decoded(decoder.model)) or None

    try:
        with deep_recursion():
            problem = Problem(subject, menu, storage, clock, actions)
            if (wanted := goal(problem)) is False:
                return Ending.OBVIOUS
            formulas = [*problem.formulas(), wanted]
            if (reply := solve([*problem.symbols.facts, *formulas], _EFFORT)).model is None:
                return Ending.VAIN if reply.impossible else Ending.TOO_HARD
            # Only a guess at a hash or a signature needs more than one model.
            is_taken = confirm(problem.decoded(reply.model)) or (
                problem.symbols.opaque_uses and confirmed(problem.symbols, formulas, attempt, _EFFORT)
            )
            return Ending.ANSWERED if is_taken else Ending.VAIN
    except (Unsupported, RecursionError, ValueError):  # The last is for a number of thousands of digits.
        return Ending.VAIN


class Problem:
    """The inputs of the actions on the last one's contract are unknown. All else is as it was."""

    def __init__(
        self, subject: Subject, menu: Menu, storage: Storage, clock: Clock, actions: Sequence[Action]
    ) -> None:
        self.symbols, self._subject, self._actions = Symbols(), subject, actions
        self.types = {variable.name: variable.type for variable in subject.module.state}
        self._cast, self._storage = menu.cast, storage
        self._contract, self._totals = addressee(actions[-1])[0], Totals(self.symbols)
        self._numbers = {"": 0, self._contract: values.SELF}
        self._callers = [self._number(actor) for actor in menu.dice.actors]
        for address in menu.dice.addresses:
            self._number(address)
        self._conditions: list[Term] = []
        self._calls: dict[int, Transaction] = {}
        state = self._state(storage)
        now: Environment = {EnvKey.BLOCK_TIME: clock.time, EnvKey.BLOCK_HEIGHT: clock.height}
        for at, action in enumerate(actions):
            if isinstance(action, Upgrading):
                raise Unsupported("the calls are of two versions")
            if isinstance(action, Call | Deployment) and addressee(action)[0] == self._contract:
                self._before_last = state
                self._calls[at] = self.last = self._transaction(action, state, now)
                state, now = self.last.end.state, self.last.environment
                self._conditions += [self.last.end.guard] * (at < len(actions) - 1)
        if len(actions) - 1 not in self._calls:
            raise Unsupported("the last action is no call")

    def last_in(self, other: Subject) -> Transaction:
        """The last call as other code would take it, from the same state and with the same inputs."""
        last = self.last
        function = other.functions[last.function.name]
        state = {each.name: values.zero(each.type) for each in other.module.state} | self._before_last
        return Transaction(
            other, self._totals, function, state, last.environment, _BUDGET, other.conditions, last.args
        )

    def formulas(self) -> list[Term]:
        leaves = (leaf for root in self.symbols.inputs for leaf in root.leaves if leaf.type == t.ADDRESS)
        return [*self._conditions, *(leaf.term < len(self._numbers) for leaf in leaves)]

    def decoded(self, model: Any) -> Steps:
        decoder = Decoder(model, named={number: name for name, number in self._numbers.items()})
        actions = list(self._actions)
        for at, call in self._calls.items():
            sent, args = decoder.message(call.environment), tuple(map(decoder.value, call.args))
            action = actions[at]
            assert isinstance(action, Call | Deployment)
            if isinstance(action, Call):
                clock = Clock(sent.time, sent.height)
                action = replace(action, args=args, caller=sent.caller, value=sent.value, clock=clock)
            else:  # A parameter that binds an asset keeps its token.
                bound = {asset.bound_by for asset in self._subject.deployed.module.assets}
                both = zip(call.function.params, action.args, args, strict=True)
                action = replace(action, args=tuple(old if p.name in bound else new for p, old, new in both))
            actions[at] = action if self._cast.allows(action) else actions[at]
        return tuple(actions)

    def _transaction(
        self, action: Call | Deployment, state: Mapping[str, Symbolic], earlier: Environment
    ) -> Transaction:
        subject, is_call = self._subject, isinstance(action, Call)
        named = (each for each in subject.entrypoints if each.public_name == addressee(action)[1])
        if (function := next(named, None) if is_call else subject.init) is None:
            raise Unsupported("this version lacks the method")
        now = dict(any_environment(self.symbols, function.payable, earlier))
        callers = self._callers if is_call else [self._number(action.caller)]
        self._conditions += [
            logic.either(*(now[EnvKey.CALLER] == each for each in callers)),
            now[EnvKey.ATTACHED_VALUE] <= MOST_VALUE,
        ]
        for key, given, last in (
            (EnvKey.BLOCK_TIME, action.clock.time, LAST_CLOCK.time),
            (EnvKey.BLOCK_HEIGHT, action.clock.height, LAST_CLOCK.height),
        ):
            self._conditions.append(
                now[key] <= last if is_call and key in subject.clocks else now[key] == given
            )
        call = Transaction(subject, self._totals, function, state, now, _BUDGET, subject.conditions)
        self._conditions += self._affordable(call)
        return call

    def _affordable(self, call: Transaction) -> Iterator[Term]:
        """A guess, since it goes by the wallets as they are before all the actions."""
        source = self._subject.deployed
        function = source.graph.functions[call.function.name]
        args = {param.name: arg.value for param, arg in zip(function.params, call.args, strict=True)}
        for paid in function.paid if call.function is not self._subject.init else ():
            with suppress(KeyError):  # The deployment that binds it is among the actions.
                asset = source.module.asset(paid.asset)
                token = Tokens(self._storage, lambda *_: None).token_of(self._contract, asset)
                for name, number in self._numbers.items():
                    has = self._storage.get(Balance(token, name), 0)
                    yield logic.implies(call.environment[EnvKey.CALLER] == number, args[paid.param] <= has)

    def _state(self, storage: Storage) -> dict[str, Symbolic]:
        types = self.types
        state = {name: values.zero(type_) for name, type_ in types.items()}
        for slot, value in storage.items():
            if isinstance(slot, tuple) and slot[0] == self._contract and (name := slot[1]) in types:
                state[name] = self._with_entry(types[name], state[name], slot[2:], value)
        return state

    def _with_entry(self, type_: t.Type, old: Symbolic, keys: tuple[Value, ...], value: Value) -> Symbolic:
        if not isinstance(type_, t.MapType):
            return self._known(type_, value)
        key = values.as_key(self._known(type_.key, keys[0]), type_.key)
        inner = self._with_entry(type_.value, values.item(type_, old, key), keys[1:], value)
        return values.with_item(type_, old, key, inner)

    def _known(self, type_: t.Type, value: Value) -> Symbolic:
        if isinstance(value, tuple):
            return values.built(type_, (self._known(*item) for item in items(type_, value)))
        return self._number(str(value)) if type_ == t.ADDRESS else constant(type_, value)

    def _number(self, address: str) -> int:
        return self._numbers.setdefault(address, len(self._numbers))
