"""A reference chain that records what it does: calls, writes, events, prints, and where a failure arose.

It only watches. The meaning of every statement stays in interpreter.py, and a plain `World` pays nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, TypeAlias

from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import prints, walk
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.reference.interpreter import BrokenPromise, Frame, Jump, Values
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Exhausted, Invocation, Message, Result, World

MOST_RECORDS: Final = 20_000
"""Of one step. Later ones are only counted, though a failure's stack is always whole."""

Arm: TypeAlias = tuple[int, int]
"""The id of an `If` or an `Assert`, and 0 if its condition held or else 1. Other blocks have only arm 0."""


class Access(NamedTuple):
    """A read or a write of state."""

    span: Span
    place: n.Place
    operands: Values
    """The keys and indexes along the place's path."""
    value: Value | None
    """None for an entry that was deleted."""
    before: Value | None = None


class Performed(NamedTuple):
    """An event, a payment, or an operation of one chain's own."""

    statement: n.Emit | n.Send | n.MoveAsset | n.CapabilityCall
    operands: Values


class Printed(NamedTuple):
    span: Span
    text: str


@dataclass(eq=False)
class Called:
    contract: str
    module: Module
    function: Function
    args: Values
    message: Message
    records: list[Called | Access | Performed | Printed] = field(default_factory=list)
    results: Values = ()
    stop: Stop | None = None


@dataclass
class Stop:
    """Where a function stood when its call failed."""

    cause: str
    is_fault: bool
    span: Span
    locals: dict[str, Any]
    reads: tuple[Access, ...] = ()
    """Its latest reads of state."""
    callee: Called | None = None


@dataclass
class Recording:
    """One step."""

    calls: list[Called] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)
    size: int = 0


class TracedWorld(World):
    def __init__(self, observer: Callable[[str, n.Stmt], None] | None = None) -> None:
        super().__init__(observer)
        self.recording = Recording()
        self.counts: Counter[int | Arm] | None = None
        """If it is set, how often each statement ran, by its id, and each arm."""
        self.running: list[Called] = []
        self.entering: Called | None = None
        """A transaction's call, until its frame exists: it may fail before that."""
        self._printers: dict[int, tuple[Module, Printers]] = {}

    def run(self, invocation: Invocation, function: Function, args: Values) -> Values:
        return TracedFrame(self, invocation, function, args).run()

    def take_recording(self) -> Recording:
        """All since the last time."""
        taken, self.recording = self.recording, Recording()
        return taken

    def note(self, record: Called | Access | Performed | Printed) -> None:
        self.recording.size += 1
        if not self.running and isinstance(record, Called):
            self.recording.calls.append(record)
        elif self.recording.size <= MOST_RECORDS:
            self.running[-1].records.append(record)

    def printers(self, module: Module) -> Printers:
        if id(module) not in self._printers:
            self._printers[id(module)] = module, _printers(module)
        return self._printers[id(module)][1]

    def _transact(self, name: str, function: Function, args: Values, message: Message) -> Result:
        called = self.entering = Called(name, self.contracts[name].module, function, args, message)
        self.note(called)
        self.running.append(called)
        try:
            result = super()._transact(name, function, args, message)
        finally:
            self.running.pop()
            self.entering = None
        cause = result.fault if result.failure is None else result.failure
        if cause is not None and called.stop is None:
            given = {param.name: arg for param, arg in zip(function.params, args, strict=True)}
            called.stop = Stop(cause, result.failure is None, result.span or function.span, given)
        return result


Printers: TypeAlias = dict[int | Arm, list[prints.Print]]
"""By the id of the statement that they stand before, or by the block that they end."""


def _printers(module: Module) -> Printers:
    found: Printers = defaultdict(list)
    by_function: defaultdict[str, list[prints.Print]] = defaultdict(list)
    for each in module.prints:
        by_function[each.function].append(each)
    for function in module.functions:
        blocks = list(walk.all_blocks(function.body)) if function.name in by_function else []
        for each in by_function[function.name]:
            for owner, arm, block in blocks[each.block : each.block + 1]:
                following = prints.stretches(block)[each.after :]
                found[id(following[0]) if following else (id(owner or function), arm)].append(each)
    return found


class TracedFrame(Frame):
    def __init__(self, world: TracedWorld, invocation: Invocation, function: Function, args: Values) -> None:
        super().__init__(invocation, function, args)
        self.world = world
        module = world.contracts[invocation.name].module
        entering, world.entering = world.entering, None
        self.called = entering or Called(invocation.name, module, function, args, invocation.message)
        if not entering:
            world.note(self.called)
        self.at: n.Stmt | Function = function
        self.reads: dict[int, Access] = {}
        self.printers = world.printers(module)
        self.counts = world.counts

    def run(self) -> Values:
        running = self.world.running
        running.append(self.called)
        try:
            self.called.results = super().run()
        except (Failure, BrokenPromise, Exhausted) as error:
            callee = self.called.stop.callee if self.called.stop else None
            cause = error.name if isinstance(error, Failure) else str(error)
            is_fault, reads = not isinstance(error, Failure), tuple(self.reads.values())
            self.called.stop = Stop(cause, is_fault, self.at.span, self.locals, reads, callee)
            if running[-2] is not self.called:
                running[-2].stop = Stop(cause, is_fault, self.at.span, {}, callee=self.called)
            raise
        finally:
            running.pop()
        return self.called.results

    def block(self, block: n.Block) -> Jump | None:
        owner = self.at
        arm = (id(owner), int(isinstance(owner, n.If) and not self.atom(owner.condition)))
        if self.counts is not None:
            self.counts[arm] += 1
        jump = super().block(block)
        if self.printers and jump is None:
            self.print(arm)
        self.at = owner
        return jump

    def statement(self, statement: n.Stmt) -> Jump | None:
        self.at = statement
        if self.printers:
            self.print(id(statement))
        if self.counts is not None:
            self.counts[id(statement)] += 1
            if isinstance(statement, n.Assert):
                self.counts[id(statement), int(not self.atom(statement.condition))] += 1
        if isinstance(statement, n.Emit | n.CapabilityCall):
            self.world.note(Performed(statement, self.atoms(statement.args)))
        elif isinstance(statement, n.Send | n.MoveAsset):
            self.world.note(Performed(statement, self.atoms((statement.to, statement.amount))))
        elif isinstance(statement, n.Delete):
            self.world.note(self.access(statement.place, None, super().load(statement.place)))
        return super().statement(statement)

    def load(self, place: n.Place) -> Any:
        value = super().load(place)
        if isinstance(place.root, n.State):
            if id(place) in self.reads:  # another round of a loop
                self.reads.clear()
            self.reads[id(place)] = self.access(place, value)
        return value

    def store(self, place: n.Place, new: Value) -> None:
        if isinstance(place.root, n.State):
            self.world.note(self.access(place, new, super().load(place)))
        super().store(place, new)

    def access(self, place: n.Place, value: Value | None, before: Value | None = None) -> Access:
        steps = (step for step in place.path if not isinstance(step, n.Field))
        operands = tuple(self.atom(step.key if isinstance(step, n.Key) else step.index) for step in steps)
        return Access(self.at.span, place, operands, value, before)

    def print(self, where: int | Arm) -> None:
        for each in self.printers.get(where, ()):
            if self.counts is not None:
                self.counts[id(each)] += 1
            aside = _Aside(self.invocation, self.function, self.called.args)
            aside.locals = dict(self.locals)
            text = "<this print reads something that has no value here>\n"
            with suppress(Failure, KeyError):  # Only in IR that no front end wrote.
                aside.block(each.code)
                text = "".join(piece.text(aside.atom(piece.operand)) for piece in each.pieces)
            self.world.note(Printed(each.span, text))
            if len(self.world.recording.printed) < MOST_RECORDS:
                self.world.recording.printed.append(text)


class _Aside(Frame):
    """Runs a print's code, which no observer sees and no limit counts."""

    def block(self, block: n.Block) -> None:
        for statement in block:
            self.statement(statement)
