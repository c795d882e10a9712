"""One forward walk that folds constants, reuses loads and results, and removes checks that cannot fail.

The four feed each other, so they share one set of facts.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from math import isqrt
from typing import assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.native import NativeRoutine
from proofforge.compiler.passes.evaluation import CertainFailure, Evaluator
from proofforge.compiler.passes.facts import Case, Changes, Facts, Numbered, largest
from proofforge.compiler.passes.induction import Induction, increment
from proofforge.compiler.passes.intervals import Interval

_RISING: dict[str, Callable[[int], int]] = {"isqrt": isqrt, "bit_length": int.bit_length}
"""The native routines whose result never falls as their argument rises."""


def simplify(module: Module, again: Collection[str] | None = None) -> Module:
    """With `again`, only those functions, and without the slow search for invariants that they have had."""
    graph = CallGraph(module)
    written: dict[str, frozenset[n.State]] = {}
    for group in graph.groups:
        bodies = [s for name in group for s in walk.statements(graph.functions[name].body)]
        roots = frozenset(root for statement in bodies for root in _state_written(statement, graph, written))
        written.update(dict.fromkeys(group, roots))

    def body(function: Function) -> n.Block:
        if again is not None and function.name not in again:
            return function.body
        return _Simplifier(graph, written, function, guesses=again is None).block(function.body)

    return rewrite.with_bodies(module, body)


def _state_written(
    statement: n.Stmt, graph: CallGraph, by: dict[str, frozenset[n.State]]
) -> Iterator[n.State]:
    """A peer cannot write our state, because calling back into a running contract fails."""
    if isinstance(statement, n.Store | n.Delete) and isinstance(statement.place.root, n.State):
        yield statement.place.root
    for callee in graph.reached_by(statement):
        yield from by.get(callee, ())


class _Simplifier:
    def __init__(
        self, graph: CallGraph, written: dict[str, frozenset[n.State]], function: Function, guesses: bool
    ) -> None:
        self.graph = graph
        self.guesses = guesses
        self.written = written
        self.facts = Facts()
        self.evaluator = Evaluator(self.facts)
        self.names = rewrite.Names(function)
        self.increments: dict[int, int] = {}
        """The most that each `x = x + y` added when it was last seen, by the statement's id."""
        self.loops: list[Induction] = []
        for param in function.params:
            self.facts.value(param)

    def block(self, block: n.Block) -> n.Block:
        result: list[n.Stmt] = []
        for statement in block:
            try:
                result += self.statement(statement)
            except CertainFailure as certain:
                result.append(n.Fail(certain.failure, span=statement.span))
            if not walk.falls_through(tuple(result[-1:])):
                break
        return tuple(result)

    def statement(self, statement: n.Stmt) -> n.Block:
        if (added := increment(statement)) is not None:
            self.increments[id(statement)] = self.facts.range(self.facts.value(added)).high
        if not isinstance(statement, n.Loop):
            statement = rewrite.with_operands(statement, self.best)
        match statement := n.core_statement(statement):
            case n.Loop():
                return self.loop(statement)
            case n.Assign(_, n.MulDiv(a, b, divisor, round_up=False)) if self.product_fits(a, b):
                product = n.Assign(
                    self.names.fresh(a.type), n.Binary(n.BinaryOp.MUL, a, b), span=statement.span
                )
                quotient = replace(statement, value=n.Binary(n.BinaryOp.DIV, product.target, divisor))
                return self.block((product, quotient))
            case n.Assign(target, expression):
                expression, value = self.evaluator.evaluate(expression, target.type)
                self.facts.forget_cells(target)
                self.evaluator.fill(target, expression)
                self.note(target, self.facts.bind(target, value))
                return () if expression == target else (n.Assign(target, expression, span=statement.span),)
            case n.If():
                return self.branch(statement)
            case n.Assert(condition, failure):
                if (holds := self.truth(condition)) is False:
                    raise CertainFailure(failure)
                self.facts.assume(self.facts.value(condition), True)
                return () if holds else (statement,)
            case n.Store() | n.Delete():
                place, path = self.evaluator.locate(statement.place)
                self.evaluator.write(place, path, statement.value if isinstance(statement, n.Store) else None)
                return (replace(statement, place=place),)
            case n.Call() | n.CallClosure() | n.Invoke() | n.CapabilityCall() | n.Append() | n.Pop():
                result = self.result_range(statement)
                self.forget_changes((statement,))
                for target in walk.targets(statement):
                    if result:
                        self.facts.narrow(self.facts.value(target), *result)
                    self.note(target, self.facts.value(target))
                return (statement,)
            case n.Break():
                self.loops[-1].leave_early()
                return (statement,)
            case n.Continue():
                self.loops[-1].end_round()
                return (statement,)
            case n.Return() | n.Fail() | n.Emit() | n.Release() | n.Send():
                return (statement,)
            case _:
                assert_never(statement)

    def note(self, var: n.Var, value: Numbered) -> None:
        if self.loops and isinstance(var.type, t.IntType):
            self.loops[-1].note(var, self.facts.range(value))

    def product_fits(self, a: n.Atom, b: n.Atom) -> bool:
        first, second = (self.facts.range(self.facts.value(atom)).high for atom in (a, b))
        return isinstance(a.type, t.IntType) and first * second <= a.type.max

    def result_range(self, call: n.Stmt) -> Interval | None:
        callee = self.graph.functions[call.function] if isinstance(call, n.Call) else None
        if not isinstance(callee, NativeRoutine) or callee.operation not in _RISING:
            return None
        known = self.facts.range(self.facts.value(walk.operands(call)[0]))
        return Interval(*map(_RISING[callee.operation], known))

    def best(self, atom: n.Atom) -> n.Atom:
        if isinstance(atom, n.Const) or t.is_aggregate(atom.type):
            return atom
        return self.facts.atom(self.facts.value(atom)) or atom

    def truth(self, condition: n.Atom) -> bool | None:
        value = self.facts.value(condition)
        known = self.facts.range(value)
        return bool(known.low) if known.single else self.facts.decide(value.test) if value.test else None

    def branch(self, branch: n.If) -> n.Block:
        if (holds := self.truth(branch.condition)) is not None:
            return self.block(branch.then if holds else branch.otherwise)
        condition = self.facts.value(branch.condition)
        statements = walk.statements(branch.then + branch.otherwise)
        counted = {v: None for s in statements for v in walk.targets(s) if largest(v.type) is not None}
        blocks, ends = [], []
        for holds, block in ((True, branch.then), (False, branch.otherwise)):
            mark = self.facts.mark()
            self.facts.assume(condition, holds)
            blocks.append(self.block(block))
            held = [self.facts.held_by(var) for var in counted]
            changes = self.facts.undo(mark)
            if walk.falls_through(blocks[-1]):
                ends.append((changes, held))
        if len(ends) == 1:
            self.facts.redo(ends[0][0])
        elif ends:
            self.forget_changes(branch.then + branch.otherwise)
            cases = tuple(Case(_of_integers(changes), []) for changes, _ in ends)
            for var, one, other in zip(counted, ends[0][1], ends[1][1], strict=True):
                if one and other:
                    self.join(var, condition, {True: one, False: other}, cases)
        return (n.If(branch.condition, blocks[0], blocks[1], span=branch.span),)

    def join(
        self,
        var: n.Var,
        condition: Numbered,
        ends: dict[bool, tuple[Numbered, Interval]],
        cases: tuple[Case, ...],
    ) -> None:
        joined = self.facts.value(var)
        if isinstance(var.type, t.IntType):
            joined.cases = cases
            for case, (value, _) in zip(cases, ends.values(), strict=True):
                case.equate(self.facts.sum(joined), self.facts.sum(value))
        self.facts.narrow(joined, *ends[True][1].hull(ends[False][1]))
        for taken, (value, _) in ends.items():
            other = ends[not taken][1]
            if var.type == t.BOOL and other.single:
                joined.implies = (not other.low, condition, taken, value)

    def loop(self, loop: n.Loop) -> n.Block:
        count = self.facts.value(loop.count)
        known = self.facts.range(count)
        if known.low > loop.limit:
            raise CertainFailure(f.LOOP_BOUND)
        if known.high == 0:
            return ()
        rounds = min(loop.limit, known.high)
        self.facts.narrow(count, 0, rounds)
        self.facts.assume_bound(self.facts.sum(count).scaled(-1).shifted(rounds))
        self.loops.append(induction := Induction(self.facts, loop, count, self.guesses))
        if rounds > 1:
            self.forget_changes(loop.body)
        # The atom must keep its value while the loop runs.
        count_atom = self.best(loop.count)
        if any(count_atom in walk.targets(statement) for statement in walk.statements(loop.body)):
            count_atom = loop.count
        index = self.index_of(loop)
        body = self.round(loop, index, rounds > 1)
        while rounds > 1 and not induction.is_settled(self.increments):
            body = self.round(loop, index, True)
        self.loops.pop()
        self.forget_changes(loop.body)
        induction.finish()
        for var, given in induction.assigned.items() if self.loops else ():
            self.loops[-1].note(var, given)
        checked = loop.checked and known.high > loop.limit
        return (n.Loop(index, count_atom, rounds, body, checked, span=loop.span),)

    def index_of(self, loop: n.Loop) -> n.Var:
        """The index takes the name of the local that it is copied to, which then needs no copy."""
        first = loop.body[0] if loop.body else None
        copied = isinstance(first, n.Assign) and first.value == loop.index
        stem = walk.targets(first)[0].name if first and copied else "."
        return loop.index if stem.startswith(".") else self.names.fresh(t.U64, stem)

    def round(self, loop: n.Loop, index: n.Var, repeats: bool) -> n.Block:
        mark, induction = self.facts.mark(), self.loops[-1]
        self.facts.bind(loop.index, self.facts.bind(index, induction.position))
        induction.begin_round(repeats)
        if walk.falls_through(body := self.block(loop.body)):
            induction.end_round()
        self.facts.undo(mark)
        return body

    def forget_changes(self, block: n.Block) -> None:
        for statement in walk.statements(block):
            for var in walk.targets(statement):
                self.facts.forget(var)
            if isinstance(statement, n.Store):
                self.evaluator.forget_write(statement.place)
                continue
            if changed := walk.changed_in_part(statement):
                self.facts.forget_cells(changed)
            for root in _state_written(statement, self.graph, self.written):
                self.facts.forget_cells(root)


def _of_integers(changes: Changes) -> Changes:
    return {
        key: fact for key, fact in changes.items() if isinstance(key, tuple) and key[0] in ("range", "bounds")
    }
