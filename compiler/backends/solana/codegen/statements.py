"""Generates a function's body."""

from collections.abc import Callable
from typing import assert_never

from proofforge.compiler.backends.solana.codegen import (
    assets,
    explicit,
    expressions,
    fusion,
    helpers,
    logs,
    peers,
)
from proofforge.compiler.backends.solana.codegen.borrowing import WINDOW
from proofforge.compiler.backends.solana.codegen.expressions import Condition
from proofforge.compiler.backends.solana.codegen.maps import Entries, Facts
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.syntax.instructions import SOURCE_MARK
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.contract.failures import LOOP_BOUND
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import FunctionKind
from proofforge.compiler.ir.operations.assets import operation_of


class Body:
    def __init__(self, scope: Scope, entries: Entries, leave: Callable[[tuple[n.Atom, ...]], None]) -> None:
        self.scope = scope
        self.code = scope.code
        self.entries = entries
        self.leave = leave
        self.loops: list[tuple[str, str]] = []
        """The labels that `continue` and `break` go to."""
        self.line = 0
        self.reads = scope.reads
        self.unneeded = scope.aliases.origins.keys() | scope.neighbours.keys()

    def generate(self) -> None:
        body = self.scope.function.body
        self._block(body)
        if walk.falls_through(body):
            self.leave(())
            self.code.release_pointers()

    def _block(self, block: n.Block) -> None:
        block = tuple(s for s in block if not (isinstance(s, n.Assign) and s.target.name in self.unneeded))
        block = fusion.fused(block, self.reads)
        test: n.Assign | None = None
        for position, statement in enumerate(block):
            self._mark(statement)
            following = block[position + 1 : position + 1 + WINDOW]
            if isinstance(statement, n.Assign) and self._decides(statement, following):
                test = statement
                continue
            if isinstance(statement, n.Assign) and (heir := self._only_leads_to(statement, following)):
                self.scope.values[statement.target.name] = self.scope.register_for(heir)
            if isinstance(statement, n.Assign) and self._builds_result(statement, following):
                self.scope.values[statement.target.name] = self.scope.outputs[0]
            if not (isinstance(statement, n.Assign) and self._borrow(statement, following)):
                self._statement(statement, test)
            test = None
            self.code.release_pointers()
            if not isinstance(statement, n.Loop):
                self.entries.after_assigning(walk.targets(statement))

    def _mark(self, statement: n.Stmt) -> None:
        if statement.span.line not in (0, self.line):
            self.line = statement.span.line
            self.code.place(label := self.code.label(f"{SOURCE_MARK[1:]}{self.line}_"))
            self.scope.unit.source_marks[label] = (self.scope.function.name, statement.span)

    def _decides(self, assignment: n.Assign, following: n.Block) -> bool:
        """Whether the next statement can branch on a bool's expression. An `if` can also set the bool."""
        return (
            isinstance(assignment.value, n.Compare | n.Not | n.Contains)
            and bool(following)
            and isinstance(following[0], n.If | n.Assert)
            and self.scope.aliases.origin(following[0].condition) == assignment.target
            and (isinstance(following[0], n.If) or self.reads.counts[assignment.target.name] == 1)
        )

    def _only_leads_to(self, assignment: n.Assign, following: n.Block) -> n.Var | None:
        """The word that the next statement makes of this one, if it can be worked out in that register."""
        step, user = assignment.target, next(iter(following), None)
        if not (isinstance(user, n.Assign) and isinstance(user.value, n.Binary)):
            return None
        is_brief = self.reads.counts[step.name] == 1 and step.name in self.scope.aliases.steady
        is_chained = user.value.left == step and user.value.right != user.target
        is_arithmetic = isinstance(assignment.value, n.Binary) and layout.is_word(step.type)
        return user.target if is_brief and is_chained and is_arithmetic else None

    def _builds_result(self, assignment: n.Assign, following: n.Block) -> bool:
        """Whether a helper builds its one result only to return it, and so can build it in its caller."""
        scope, target, user = self.scope, assignment.target, next(iter(following), None)
        return (
            isinstance(assignment.value, n.Build)
            and isinstance(user, n.Return)
            and user.values == (target,)
            and bool(scope.outputs)
            and target.name in scope.aliases.steady
            and target.name not in scope.unit.on_heap.get(scope.function.name, ())
        )

    def _borrow(self, assignment: n.Assign, following: n.Block) -> bool:
        """Leaves a loaded value in the state or the local, if its last use comes before any write."""
        target, load = assignment.target, assignment.value
        if not isinstance(load, n.Load) or isinstance(load.place.root.type, t.MapType):
            return False
        if target.name not in self.scope.aliases.steady:
            return False
        if layout.is_length(load.place):
            return False
        if t.is_aggregate(target.type) or layout.is_word(target.type):
            returned = bool(following) and isinstance(following[0], n.Return)
            if not returned or self.scope.function.role is FunctionKind.HELPER:
                return False
        if borrowed := self.reads.all_precede_writes(target, load.place, following):
            self.scope.values[target.name] = expressions.locate(self.scope, load.place)
        return borrowed

    def _statement(self, statement: n.Stmt, test: n.Assign | None) -> None:
        """`test` is the assignment of the statement's condition, if that has been left to it."""
        scope, code, entries = self.scope, self.code, self.entries
        condition = test.value if test else None
        assert condition is None or isinstance(condition, Condition)
        match statement := n.core_statement(statement):
            case n.Assign():
                expressions.assign(scope, entries, statement.target, statement.value)
            case n.Store(place, value) if isinstance(place.root.type, t.MapType):
                entries.store(place, layout.as_stored(place, value))
            case n.Store(place, value):
                scope.write(expressions.locate(scope, place), layout.as_stored(place, value))
            case n.Delete():
                entries.delete(statement.place)
            case n.Assert():
                self._jump_if(condition or statement.condition, False, scope.fail(statement.failure))
            case n.If():
                if test and self.reads.counts[test.target.name] > 1:
                    statement = fusion.setting(test.target, statement)
                self._if(statement, condition or statement.condition)
            case n.Loop():
                self._loop(statement)
            case n.Break() | n.Continue() | n.Fail():
                code.jump(self._destination(statement))
            case n.Return():
                self.leave(statement.values)
            case n.Emit():
                logs.emit(scope, statement)
            case n.Call():
                helpers.call(scope, statement)
            case n.Invoke():
                peers.invoke(scope, statement)
            case n.CapabilityCall() if operation := operation_of(statement):
                assets.perform(scope, operation, statement)
            case n.CapabilityCall():
                explicit.perform(scope, statement)
            case n.Release():
                pass  # The bump allocator takes nothing back.
            case n.Send() | n.CallClosure() | n.Append() | n.Pop():
                raise CompilerFault(f"Solana has no {type(statement).__name__}")
            case _:
                assert_never(statement)

    def _jump_if(self, condition: Condition, wanted: bool, label: str) -> None:
        expressions.jump_if(self.scope, self.entries, condition, wanted, label)

    def _destination(self, jump: n.Break | n.Continue | n.Fail) -> str:
        if isinstance(jump, n.Fail):
            return self.scope.fail(jump.failure)
        return self.loops[-1][isinstance(jump, n.Break)]

    def _if(self, statement: n.If, condition: Condition) -> None:
        code, entries = self.code, self.entries
        otherwise, done = code.label("else"), code.label("end")
        self._jump_if(condition, False, otherwise)
        before = entries.facts
        endings: list[Facts] = []
        for branch, label in ((statement.then, otherwise), (statement.otherwise, done)):
            entries.facts = before
            self._block(branch)
            if walk.falls_through(branch):
                endings.append(entries.facts)
                if label is otherwise and statement.otherwise:
                    code.jump(done)
            code.place(label)
        entries.facts = endings[0] & endings[-1] if endings else before

    def _loop(self, loop: n.Loop) -> None:
        scope, code, entries = self.scope, self.code, self.entries
        count, index = scope.word(loop.count), scope.register_for(loop.index)
        if loop.checked:
            code.branch("jgt", count, loop.limit, scope.fail(LOOP_BOUND))
        self.loops.append(labels := (code.label("continue"), code.label("break")))
        code.branch("jeq", count, 0, labels[1])
        code.move(index, 0)
        entries.forget(var for statement in walk.statements((loop,)) for var in walk.targets(statement))
        before = entries.facts
        with code.loop(max(loop.limit - 1, 0)) as head:
            entries.after_assigning((loop.index,))
            self._block(loop.body)
            code.place(labels[0])
            code.branch("jlt", code.update("add64", index, 1), count, head)
        code.place(labels[1])
        self.loops.pop()
        entries.facts = before
