"""Runs a function on all inputs at once: branches are joined, and helpers and loops unfolded.

What is too long to unfold is summarised instead: whatever it can change becomes unknown.
"""

from dataclasses import dataclass, field, replace
from typing import Final, Protocol, assert_never

from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.claims.symbolic import logic
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.paths import Path
from proofforge.compiler.claims.symbolic.symbols import Input
from proofforge.compiler.claims.symbolic.values import SELF, Stored, Symbolic, most_items
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.limits import MAX_RECURSION_DEPTH
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function

_MOST_STATEMENTS: Final = 40_000
_FEW_ROUNDS: Final = 8


@dataclass(frozen=True)
class Budget:
    statements: int
    """Loops and recursion are unfolded as long as that keeps within so many."""
    cuts_short: bool = False
    """Leave out the runs in which a longer loop goes on and on. That suits a search, and never a proof."""


@dataclass(frozen=True, eq=False)
class Answer:
    """What a peer or a chain's own operation gives: a failure, or any values of the declared types."""

    call: n.Invoke | n.CapabilityCall
    operands: tuple[Symbolic, ...]
    """Of a peer's call, its address and then the arguments."""
    asked: Term
    given: Term
    values: tuple[Input, ...]


class Watcher(Protocol):
    def entered(self, function: Function, args: tuple[Symbolic, ...], path: Path) -> object: ...

    def returned(self, entry: object, results: tuple[Symbolic, ...], path: Path) -> None: ...

    def ended(self, entry: object, path: Path) -> None:
        """Whether or not any run returns."""

    def skipped(self, functions: tuple[str, ...]) -> None:
        """These may run in a summarised call, unseen."""


@dataclass
class _Jumps:
    returns: list[Path]
    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


_RESULTS: Final = ""
"""The local that carries a returning path's results. No variable has this name."""


class Execution:
    def __init__(self, subject: Subject, watcher: Watcher, budget: Budget) -> None:
        self.subject, self.watcher, self.budget = subject, watcher, budget
        self.answers: list[Answer] = []
        self.events: list[tuple[Term, str, tuple[Symbolic, ...]]] = []
        self.payments: list[tuple[Term, Term, Term]] = []
        self.tokens_run: list[Term] = []
        """For each sending of another's token, when it happens."""
        self.summarised = False
        self._statements = 0
        self._depth = 0

    def call(self, path: Path, function: Function, args: tuple[Symbolic, ...]) -> tuple[Symbolic, ...]:
        """Leaves `path` as it is after the call, and gives no results if no run returns."""
        recursive = function.name in self.subject.graph.recursive
        if recursive and self._depth and self._statements > self.budget.statements:
            return self._summarise_call(path, function)
        path.require(self._depth + recursive <= MAX_RECURSION_DEPTH, f.CALL_DEPTH)
        if path.guard is False:
            return ()
        self._depth += recursive
        entry = self.watcher.entered(function, args, path)
        inner, jumps = path.fork(True), _Jumps([])
        inner.locals = {param.name: arg for param, arg in zip(function.params, args, strict=True)}
        self._block(inner, function.body, jumps)
        inner.become([*jumps.returns, replace(inner, locals={_RESULTS: ()})])
        self._depth -= recursive
        path.guard, path.state = inner.guard, inner.state
        self.watcher.ended(entry, path)
        if path.guard is False:
            return ()
        results: tuple[Symbolic, ...] = inner.locals[_RESULTS]
        self.watcher.returned(entry, results, path)
        return results

    def _block(self, path: Path, block: n.Block, jumps: _Jumps) -> None:
        for statement in block:
            if path.guard is False:
                return
            self._statements += 1
            if self._statements > _MOST_STATEMENTS:
                raise Unsupported(f"it unfolds to more than {_MOST_STATEMENTS:,} statements")
            self._statement(path, statement, jumps)

    def _statement(self, path: Path, statement: n.Stmt, jumps: _Jumps) -> None:
        match statement:
            case n.Assign(target, value):
                path.assign((target,), [path.expression(value)])
            case n.Store(place, value):
                path.store(place, path.atom(value))
            case n.Delete(place):
                path.store(place, None)
            case n.If():
                self._branch(path, statement, jumps)
            case n.Loop():
                self._loop(path, statement, jumps)
            case n.Assert(condition, failure):
                path.require(path.atom(condition), failure)
            case n.Fail(failure):
                path.require(False, failure)
            case n.Return(results):
                jumps.returns.append(replace(path.fork(True), locals={_RESULTS: path.atoms(results)}))
                path.guard = False
            case n.Break() | n.Continue():
                (jumps.breaks if isinstance(statement, n.Break) else jumps.continues).append(path.fork(True))
                path.guard = False
            case n.Call(targets, function, args):
                path.assign(targets, self.call(path, self.subject.functions[function], path.atoms(args)))
            case n.CallClosure(targets, closure, args):
                outcomes = []
                for condition, function, captures in path.atom(closure).options:
                    outcomes.append(each := path.fork(condition))
                    given = captures + path.atoms(args)
                    each.assign(targets, self.call(each, self.subject.functions[function], given))
                path.become(outcomes)
            case n.Invoke(_, address):
                path.require(logic.negated(logic.equal(path.atom(address), 0)), f.PEER_FAILED)
                path.require(logic.negated(logic.equal(path.atom(address), SELF)), f.REENTERED)
                self._ask(path, statement)
            case n.CapabilityCall():
                self._ask(path, statement)
            case n.Append(items, value):
                _append(path, n.Place(items), value, f.OUT_OF_MEMORY)
            case n.Push(place, value):
                _append(path, place, value, f.OUT_OF_BOUNDS)
            case n.Pop(target, items):
                _pop(path, n.Place(items), target)
            case n.Take(target, place):
                _pop(path, place, target)
            case n.Emit(event, args):
                self.events.append((path.guard, event, path.atoms(args)))
            case n.Send(to, amount):
                self.payments.append((path.guard, path.atom(to), path.atom(amount)))
            case n.MoveAsset():
                self.tokens_run += [path.guard] * self.subject.runs_token(statement)
            case n.Release():
                pass
            case _:
                assert_never(statement)

    def _ask(self, path: Path, call: n.Invoke | n.CapabilityCall) -> None:
        """No peer can change our state meanwhile: a call back into a running contract fails."""
        unknown = tuple(path.symbols.fresh(target.type, "answer") for target in call.targets)
        given = path.symbols.choice("answered")
        self.answers.append(Answer(call, path.atoms(walk.operands(call)), path.guard, given, unknown))
        path.require(given, f.PEER_FAILED)
        path.assign(call.targets, [each.value for each in unknown])

    def _branch(self, path: Path, branch: n.If, jumps: _Jumps) -> None:
        condition, before = path.atom(branch.condition), path.guard
        then, otherwise = path.fork(condition), path.fork(logic.negated(condition))
        entered = then.guard, otherwise.guard
        self._block(then, branch.then, jumps)
        self._block(otherwise, branch.otherwise, jumps)
        path.become([then, otherwise], [condition, True])
        if then.guard is entered[0] and otherwise.guard is entered[1]:
            path.guard = before

    def _loop(self, path: Path, loop: n.Loop, outer: _Jumps) -> None:
        count = path.atom(loop.count)
        path.require(count <= loop.limit, f.LOOP_BOUND)
        rounds = min(count, loop.limit) if logic.known(count) else loop.limit
        left: list[Path] = []
        if self._statements + rounds * len(self.subject.within(loop.body)) > self.budget.statements:
            if self.budget.cuts_short:
                rounds = min(rounds, _FEW_ROUNDS)
            else:
                self._summarise_loop(path, loop, _Jumps(outer.returns, left))
                rounds = 0
        for index in range(rounds):
            if path.guard is False:
                break
            left.append(path.fork(count <= index))
            path.guard = logic.both(path.guard, index < count)
            path.assign((loop.index,), [index])
            self._block(path, loop.body, jumps := _Jumps(outer.returns, left))
            path.become([*jumps.continues, path])
        if self.budget.cuts_short:
            path.guard = logic.both(path.guard, count <= rounds)
        path.become([*left, path])

    def _summarise_loop(self, path: Path, loop: n.Loop, jumps: _Jumps) -> None:
        """From any values of what the body changes, the loop either is over or runs one more round."""
        self._forget_state(path, loop.body)
        for statement in walk.statements(loop.body):
            for var in (*walk.targets(statement), walk.changed_in_part(statement)):
                if var and isinstance(var.type, t.ClosureType):
                    path.locals.pop(var.name, None)
                elif var and var.name in path.locals:
                    path.locals[var.name] = path.symbols.fresh(var.type, var.name).value
        index, goes_on = path.symbols.fresh(t.U64, "round").value, path.symbols.choice("goes on")
        inside = path.fork(logic.both(goes_on, index < path.atom(loop.count)))
        inside.assign((loop.index,), [index])
        self._block(inside, loop.body, jumps)
        path.guard = logic.both(path.guard, logic.negated(goes_on))

    def _summarise_call(self, path: Path, function: Function) -> tuple[Symbolic, ...]:
        self.watcher.skipped(self.subject.graph.reachable([function.name]))
        self._forget_state(path, function.body)
        path.require(path.symbols.choice("returns"), f.CALL_DEPTH)
        return tuple(path.symbols.fresh(type_, "result").value for type_ in function.results)

    def _forget_state(self, path: Path, block: n.Block) -> None:
        self.summarised = True
        for variable in self.subject.written_by(block):
            path.state[variable.name] = path.symbols.fresh(variable.type, variable.name).value


def _append(path: Path, place: n.Place, value: n.Atom, failure: str) -> None:
    length, table = path.load(place)
    path.require(length < most_items(place.type), failure)
    path.store(place, (length + 1, Stored(table, length, path.atom(value))))


def _pop(path: Path, place: n.Place, target: n.Var) -> None:
    length, table = path.load(place)
    path.require(length > 0, f.OUT_OF_BOUNDS)
    path.store(place, (length - 1, table))
    path.assign((target,), [table.get(length - 1)])
