"""When a call of a mutant differs from the original's, as a formula, and the proof that it never does.

If every call gives both the same outcome and leaves them the same state, so does every sequence of calls.
"""

import difflib
import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from proofforge.compiler.claims.prover import Effort, Prover
from proofforge.compiler.claims.solver import solve
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.execution import Answer
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.symbols import Symbols
from proofforge.compiler.claims.symbolic.transactions import EXACT, InductionStep, Transaction
from proofforge.compiler.claims.symbolic.values import Symbolic
from proofforge.compiler.contract import types as t
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.claim_terms import state_named, subterms
from proofforge.compiler.ir.module import Function, FunctionKind, Module

_EFFORT: Final = 0.5
_MOST_GIVEN_UP: Final = 3


class _Effect(NamedTuple):
    kind: Hashable
    types: tuple[t.Type, ...]
    when: Term
    values: tuple[Symbolic, ...]


class Version:
    """A contract in which all that the outside can see is an event, so that one list has it in order."""

    def __init__(self, module: Module) -> None:
        self._kinds: dict[str, tuple[Hashable, tuple[t.Type, ...]]] = {}
        marked = rewrite.with_bodies(module, lambda function: rewrite.expand(function.body, self._mark))
        # An upgradeable contract may have any state that an earlier version left.
        self.subject = Subject(marked, Subject(module) if module.upgradeable else None)

    @functools.cached_property
    def with_presence(self) -> frozenset[str]:
        """The maps on which the code or a claim uses `in`."""
        parts = (part for claim in self.subject.conditions.values() for part in subterms(claim.term))
        claimed = (name for part in parts if isinstance(part, c.HasKey) for name in state_named(part))
        return walk.maps_tested_for_presence(self.subject.module).union(claimed)

    @functools.cached_property
    def inner_claims(self) -> list[int]:
        """Those that are checked round a helper, where they see what no outcome or state shows."""
        subject = self.subject
        return [
            at
            for at, claim in subject.conditions.items()
            if claim.function
            and subject.functions[subject.bodies(claim.function)[-1]].role is FunctionKind.HELPER
        ]

    def _mark(self, statement: n.Stmt) -> n.Block:
        if not isinstance(statement, n.Emit | n.MoveAsset | n.Invoke | n.CapabilityCall):
            return (statement,)
        operands = walk.operands(statement)
        self._kinds[name := f".{len(self._kinds)}"] = _kind_of(statement), tuple(a.type for a in operands)
        mark = n.Emit(name, operands)
        return (mark,) if isinstance(statement, n.Emit) else (mark, statement)

    def effects(self, call: Transaction) -> Iterator[list[_Effect]]:
        """Each list is in order, and nothing shows how two lists were interleaved."""
        events = [_Effect(*self._kinds[name], when, given) for when, name, given in call.execution.events]
        yield [each for each in events if not isinstance(each.kind, _Move)]
        moves = (each for each in events if isinstance(each.kind, _Move))
        yield [each._replace(when=logic.both(each.when, each.values[-1] > 0)) for each in moves]
        yield [_Effect("", (t.ADDRESS, t.U128), sent[0], sent[1:]) for sent in call.execution.payments]


@dataclass(frozen=True)
class _Move:
    op: n.AssetOp
    asset: str


def _kind_of(statement: n.Emit | n.MoveAsset | n.Invoke | n.CapabilityCall) -> Hashable:
    if isinstance(statement, n.Emit):
        return statement.event
    if isinstance(statement, n.MoveAsset):
        return _Move(statement.op, statement.asset)
    types = n.declared_types(statement)
    if isinstance(statement, n.Invoke):
        return statement.method, statement.view, types
    return statement.capability, statement.operation, statement.metadata, types


class Original(Version):
    def __init__(self, module: Module, effort: float) -> None:
        super().__init__(module)
        self._module, self._effort = module, effort
        self._given_up: defaultdict[str, set[Version]] = defaultdict(set)
        """By entrypoint, the mutants of it on which the solver has given up."""

    def give_up_on(self, mutant: Version) -> None:
        for function in self.changed_in(mutant):
            self._given_up[function.name].add(mutant)

    def is_too_hard(self, mutant: Version) -> bool:
        """Giving up takes the solver seconds, and it mostly does the same with other mutants of that code."""
        failed = (self._given_up[function.name] for function in self.changed_in(mutant))
        return any(mutant in each or len(each) >= _MOST_GIVEN_UP * self._effort for each in failed)

    @functools.cached_property
    def invariants(self) -> list[int]:
        """Only those that are proved, and none that an upgrade could have skipped."""
        if self._module.upgradeable:
            return []
        return sorted(Prover(Subject(self._module), Effort(self._effort, calls=0)).trusted)

    def changed_in(self, mutant: Version) -> list[Function]:
        """The entrypoints that can run other code there."""
        ours, theirs = self.subject, mutant.subject

        def code(version: Version, name: str) -> object:
            body = version.subject.functions[name].body
            marks = (each.event for each in walk.statements(body) if isinstance(each, n.Emit))
            return rewrite.expand(body, _unnamed), [version._kinds[each] for each in marks]

        changed = {
            name
            for name in ours.functions
            if name not in theirs.functions or code(self, name) != code(mutant, name)
        }
        return [each for each in ours.entrypoints if changed & ours.footprints[each.name].functions]

    def is_equivalent(self, mutant: Version) -> bool:
        """Whether that is proved."""
        if not {*mutant.subject.module.state} <= {*self.subject.module.state} or self.is_too_hard(mutant):
            return False
        try:
            with deep_recursion():
                return all(self._never_differs(each, mutant) for each in self.changed_in(mutant))
        except (Unsupported, RecursionError, ValueError):  # The last is for a number of thousands of digits.
            return False

    def _never_differs(self, function: Function, mutant: Version) -> bool:
        step = InductionStep(self.subject, function, EXACT)
        state = {each.name: values.zero(each.type) for each in self.subject.module.state}
        state |= {name: each.value for name, each in step.state.items()}
        ours, twin = step.call, mutant.subject.functions[function.name]
        theirs = Transaction(
            mutant.subject, step.totals, twin, state, ours.environment, EXACT, mutant.inner_claims, ours.args
        )
        if ours.execution.summarised or theirs.execution.summarised:
            return False
        if not theirs.unsupported.keys().isdisjoint(mutant.inner_claims):
            return False
        breaks_alone = logic.both(
            *map(ours.keeps, self.inner_claims),
            logic.negated(logic.both(*map(theirs.keeps, mutant.inner_claims))),
        )
        differs = logic.either(self.differs(ours, mutant, theirs), breaks_alone)
        step.totals.bound()
        given = step.given(self.invariants)
        reply = solve([*given, *step.symbols.facts, differs], _EFFORT * self._effort)
        if reply.model is None and not reply.impossible:
            self.give_up_on(mutant)
        return reply.impossible

    def differs(self, ours: Transaction, mutant: Version, theirs: Transaction) -> Term:
        """Of two calls from one state, with the same inputs. Raises `Unsupported`."""
        symbols = ours.totals.symbols
        names = sorted({each.name for call in (ours, theirs) for each in call.end.exits})
        alike = [logic.equal(_fails_with(ours, name), _fails_with(theirs, name)) for name in names]
        events, *others = map(_same_effects, self.effects(ours), mutant.effects(theirs))
        if (succeeds := logic.both(ours.end.guard, theirs.end.guard)) is not False:
            with_presence = self.with_presence | mutant.with_presence
            states = (
                _same(
                    symbols, v.type, ours.end.state[v.name], theirs.end.state[v.name], v.name in with_presence
                )
                for v in self.subject.module.state
            )
            results = map(
                functools.partial(_same, symbols), ours.function.results, ours.results, theirs.results
            )
            alike.append(logic.implies(succeeds, logic.both(events, *others, *states, *results)))
        # A peer answers alike only while it is asked alike, which must hold even in a call that then fails.
        if asks := _paired_asks(ours, theirs):
            alike += [events, *(logic.equal(a.asked, b.asked) for a, b in asks)]
        return logic.both(*itertools.starmap(_same_answer, asks), logic.negated(logic.both(*alike)))


def _unnamed(statement: n.Stmt) -> n.Block:
    return (n.Emit("", statement.args) if isinstance(statement, n.Emit) else statement,)


def _fails_with(call: Transaction, name: str) -> Term:
    exits = (each for each in call.end.exits if each.name == name)
    return logic.either(*(logic.both(each.reached, logic.negated(each.condition)) for each in exits))


def _paired(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of equal items, in order. A poor pairing can only make a proof fail."""
    blocks = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return [(block.a + at, block.b + at) for block in blocks for at in range(block.size)]


def _same_effects(ours: list[_Effect], theirs: list[_Effect]) -> Term:
    pairs = _paired([each.kind for each in ours], [each.kind for each in theirs])
    alike = []
    for a, b in ((ours[i], theirs[j]) for i, j in pairs):
        same = logic.both(*map(values.same, a.types, a.values, b.values))
        alike += [logic.equal(a.when, b.when), logic.implies(a.when, same)]
    for side, effects in enumerate((ours, theirs)):
        paired = {pair[side] for pair in pairs}
        alike += (logic.negated(each.when) for at, each in enumerate(effects) if at not in paired)
    return logic.both(*alike)


def _paired_asks(ours: Transaction, theirs: Transaction) -> list[tuple[Answer, Answer]]:
    mine, other = ours.execution.answers, theirs.execution.answers
    is_alike = [_kind_of(each.call) for each in mine] == [_kind_of(each.call) for each in other]
    return list(zip(mine, other, strict=True)) if is_alike else []


def _same_answer(a: Answer, b: Answer) -> Term:
    same = (values.same(x.type, x.value, y.value) for x, y in zip(a.values, b.values, strict=True))
    return logic.both(logic.equal(a.given, b.given), *same)


def _same(symbols: Symbols, type_: t.Type, a: Symbolic, b: Symbolic, with_presence: bool = False) -> Term:
    """At one unknown place, so it means that they are equal only where its negation is impossible."""
    if a is b:
        return True
    if isinstance(type_, t.MapType):
        key = values.as_key(symbols.fresh(type_.key, "key").value, type_.key)
        inner = _same(
            symbols, type_.value, values.item(type_, a, key), values.item(type_, b, key), with_presence
        )
        is_shown = with_presence and values.is_innermost(type_)
        return logic.both(inner, not is_shown or logic.equal(a.get(key)[0], b.get(key)[0]))
    if isinstance(type_, t.ArrayType | t.BoundedListType):
        at = symbols.fresh(t.U64, "index").value
        lengths = (type_.length,) * 2 if isinstance(type_, t.ArrayType) else (a[0], b[0])
        item = _same(symbols, type_.element, values.item(type_, a, at), values.item(type_, b, at))
        return logic.both(logic.equal(*lengths), logic.implies(at < lengths[0], item))
    if isinstance(type_, t.StructType):
        return logic.both(*map(functools.partial(_same, symbols), t.children(type_), a, b))
    return values.same(type_, a, b)
