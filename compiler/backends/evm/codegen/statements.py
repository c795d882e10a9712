"""Generate the IR's statements and control flow.

In straight code a local is only a name for a word. It becomes a Yul variable that is assigned where the paths
of a branch meet, or from one turn of a loop to the next.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import assert_never

from proofforge.compiler.backends.evm.codegen import arithmetic, memory, peers, tokens
from proofforge.compiler.backends.evm.codegen.convention import Convention
from proofforge.compiler.backends.evm.codegen.encoder import encode
from proofforge.compiler.backends.evm.codegen.expressions import Locals
from proofforge.compiler.backends.evm.codegen.native import InPlace
from proofforge.compiler.backends.evm.codegen.selects import select
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.plan import Log
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract import failures
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.contract.interface import EventField
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk


@dataclass(frozen=True)
class Surroundings:
    """What a function's body refers to."""

    events: Mapping[str, Log]
    event_fields: Mapping[str, tuple[EventField, ...]]
    """As the source declares them."""
    helpers: Mapping[str, Convention | InPlace]
    finish: Callable[[tuple[n.Atom, ...]], None]
    """Writes the code that returns these values."""


class Body:
    def __init__(self, values: Locals, surroundings: Surroundings, body: n.Block) -> None:
        self.values = values
        self.b = values.b
        self.surroundings = surroundings
        self.body = body
        self._carried: list[dict[str, str]] = []
        self._reads: Counter[str] | None = None

    def generate(self) -> None:
        writes = Counter([*self.values.homes, *self.values.on_heap])
        for statement in walk.statements(self.body):
            writes.update(v.name for v in (*walk.targets(statement), walk.changed_in_part(statement)) if v)
        self.values.unchanging = frozenset(name for name, count in writes.items() if count == 1)
        self._block(self.body)
        if walk.falls_through(self.body):
            self.surroundings.finish(())

    def _block(self, block: n.Block) -> None:
        outer = self.b.span
        for at, statement in enumerate(block):
            self.b.span = statement.span if statement.span.line else outer
            if isinstance(statement, n.Assert) and _is_same_check(statement, block[at + 1 : at + 3]):
                self.b.fail_if(self.b.negate(self.values.word(statement.condition)), statement.failure)
            else:
                self._statement(n.core_statement(statement))
        self.b.span = outer

    def _statement(self, statement: n.CoreStmt) -> None:
        b, values = self.b, self.values
        match statement:
            case n.Assign(target, value):
                values.assign(target, value)
            case n.Store(place, value) if isinstance(place.root, n.State):
                values.storage.store(place, value)
            case n.Store(place, value):
                memory.write(b, values.locate(place).address, values.value(value), value.type)
            case n.Assert(condition, failure):
                self._fail_if(b.negate(values.word(condition)), failure)
            case n.If():
                self._branch(statement)
            case n.Return(results):
                self.surroundings.finish(results)
            case n.Emit():
                self._emit(statement)
            case n.Call(targets, function, args):
                self.surroundings.helpers[function].call(values, targets, args)
            case n.Loop():
                self._loop(statement)
            case n.Break() | n.Continue():
                self._end_turn()
                b.statements.append(y.Exit("break" if isinstance(statement, n.Break) else "continue"))
            case n.Fail(failure):
                b.fail(failure)
            case n.Delete(place):
                values.storage.delete(place)
            case n.Send(to, amount):
                b.call("queue_payment", values.word(to), values.word(amount))
            case n.Invoke():
                peers.invoke(values, statement)
            case n.Release():
                pass
            case n.CapabilityCall():
                tokens.perform(values, statement)
            case n.CallClosure() | n.Append() | n.Pop():
                raise CompilerFault(f"the EVM backend was given {type(statement).__name__}")
            case _:
                assert_never(statement)

    def _fail_if(self, condition: Word, failure: str) -> None:
        """The contract's own checks fail in ordinary use, so no work is done ahead of them."""
        self.b.fail_if(condition, failure)
        self.b.settle_checks()

    def _emit(self, emit: n.Emit) -> None:
        b, log = self.b, self.surroundings.events[emit.event]
        b.settle()
        args = list(zip(emit.args, self.surroundings.event_fields[emit.event], strict=True))
        topics = [
            arithmetic.sign_extended(b, self.values.word(arg), field.type)
            for arg, field in args
            if field.indexed
        ]
        types = [field.type for _, field in args if not field.indexed]
        room = sum(map(abi.longest_encoding, types))
        items = [self.values.value(arg) for arg, field in args if not field.indexed]
        start = self.values.frame.buffer(room)
        size = b.op("sub", encode(b, items, types, start), start)
        b.do(f"log{1 + len(topics)}", start, size, log.topic, *topics, extent=room)
        b.facts.wrote = True

    def _branch(self, branch: n.If) -> None:
        b, condition = self.b, self.values.word(branch.condition)
        then, otherwise = branch.then, branch.otherwise
        if walk.falls_through(then) and walk.falls_through(otherwise):
            self._join(branch.condition, then, otherwise)
            return
        if goes_on := walk.falls_through(then):
            condition, then, otherwise = b.negate(condition), otherwise, then
        if isinstance(then[0], n.Fail):
            self._fail_if(condition, then[0].failure)
        else:
            words = dict(self.values.words)
            with b.dead_end() as block:
                self._assume(branch.condition, not goes_on)
                self._block(then)
            self.values.words = words
            b.statements.append(y.If(condition, tuple(block)))
            b.facts.zero.add(condition)
        self._assume(branch.condition, goes_on)
        self._block(otherwise)

    def _assume(self, flag: n.Atom, holds: bool) -> None:
        """The flag's own word need not be kept past the jump."""
        words, carried = self.values.words, self._carried[-1] if self._carried else {}
        match self.b.origin(self.values.word(flag)), holds:
            case (y.Call("lt", (0, value)), True) | (y.Call("iszero", (value,)), False):
                self.b.facts.not_zero.add(value)
        if isinstance(flag, n.Var) and words[flag.name] != carried.get(flag.name):
            words[flag.name] = int(holds)

    def _join(self, flag: n.Atom, then: n.Block, otherwise: n.Block) -> None:
        b, before, condition = self.b, self.values.words, self.values.word(flag)
        arms, wrote = [], True
        for holds, block in ((True, then), (False, otherwise)):
            self.values.words = dict(before)
            with b.nested() as statements:
                self._assume(flag, holds)
                self._block(block)
                b.settle()
                wrote &= b.facts.wrote
            arms.append((statements, self.values.words))
        b.facts.wrote = wrote
        self.values.words = before
        names = [name for name in _assigned(then + otherwise) if all(name in words for _, words in arms)]
        for name in _assigned(then + otherwise):
            before.pop(name, None)
        (then_code, then_words), (else_code, else_words) = ends = [
            (code, {name: words[name] for name in names}) for code, words in arms
        ]
        if (chosen := select(b, condition, *ends)) is not None:
            before.update(chosen)
            return
        if not then_code and (else_code or not then):
            condition, (else_code, else_words), (then_code, then_words) = b.negate(condition), *ends
        merged = {name: b.fresh(name) for name in names}
        before.update(merged)
        # With nothing else to do on the other path, its value is the variable's first. The arm then reads the
        # variable, so that the old word need not be kept too.
        b.statements += [y.Let((merged[name],), None if else_code else else_words[name]) for name in names]
        if else_code:
            else_code += [y.Assign((merged[name],), else_words[name]) for name in names]
        else:
            firsts = {word: merged[name] for name, word in else_words.items() if isinstance(word, str)}
            then_code = list(y.renamed(tuple(then_code), firsts))
        then_code += [y.Assign((merged[name],), then_words[name]) for name in names]
        if else_code:
            b.statements.append(y.Switch(condition, ((0, tuple(else_code)),), tuple(then_code)))
        elif then_code:
            b.statements.append(y.If(condition, tuple(then_code)))

    def _loop(self, loop: n.Loop) -> None:
        b, words = self.b, self.values.words
        count = self.values.word(loop.count)
        if loop.checked:
            b.fail_if(b.op("gt", count, loop.limit), failures.LOOP_BOUND)
        b.settle()
        if self._reads is None:
            self._reads = _reads(self.body)
        inside = _reads(loop.body)
        carried = {
            var.name: b.let(words.get(var.name, 0), var.name)
            for var in _assigned_variables(loop.body)
            if (layout.is_word(var.type) or var.name in self.values.on_heap)
            and (var.name in words or self._reads[var.name] > inside[var.name])
        }
        words.update(carried)
        self._carried.append(carried)
        b.hint = loop.index.name
        trips = min(count, loop.limit) if isinstance(count, int) else loop.limit
        with b.loop(count, trips, any(map(self._writes_state, walk.statements(loop.body)))) as index:
            self.values.words = {**words, loop.index.name: index}
            self._block(loop.body)
            if walk.falls_through(loop.body):
                self._end_turn()
        self._carried.pop()
        self.values.words = words

    def _end_turn(self) -> None:
        """Give each carried variable its new value, all at once."""
        b, words = self.b, self.values.words
        b.settle()
        changed = {
            variable: words[name] for name, variable in self._carried[-1].items() if words[name] != variable
        }
        saved = {variable: b.let(word) if word in changed else word for variable, word in changed.items()}
        b.statements += [y.Assign((variable,), word) for variable, word in saved.items()]

    def _writes_state(self, statement: n.Stmt) -> bool:
        if isinstance(statement, n.Call):
            return self.surroundings.helpers[statement.function].writes_state
        return isinstance(statement, n.Store | n.Delete) and isinstance(statement.place.root, n.State)


def _is_same_check(check: n.Assert, following: n.Block) -> bool:
    """Whether a comparison of words with the same failure comes next, so that the two can share a jump."""
    if len(following) != 2 or not isinstance(first := following[0], n.Assign):
        return False
    compares_words = isinstance(first.value, n.Compare) and layout.is_word(first.value.left.type)
    return compares_words and isinstance(second := following[1], n.Assert) and second.failure == check.failure


def _assigned_variables(block: n.Block) -> list[n.Var]:
    found = {var.name: var for statement in walk.statements(block) for var in walk.targets(statement)}
    return list(found.values())


def _assigned(block: n.Block) -> list[str]:
    return [var.name for var in _assigned_variables(block)]


def _reads(block: n.Block) -> Counter[str]:
    operands = (atom for statement in walk.statements(block) for atom in walk.operands(statement))
    return Counter(atom.name for atom in operands if isinstance(atom, n.Var))
