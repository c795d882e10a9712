"""Gather the functions of one Yul object: the contract's own, its failures and the routines that they use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from proofforge.compiler.backends.evm import runtime
from proofforge.compiler.backends.evm.codegen import peers, proxy
from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.convention import Convention
from proofforge.compiler.backends.evm.codegen.expressions import Locals
from proofforge.compiler.backends.evm.codegen.memory import Frame, Ref
from proofforge.compiler.backends.evm.codegen.native import LONG, InPlace
from proofforge.compiler.backends.evm.codegen.statements import Body, Surroundings
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.planning.plan import Plan
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS, HALTING
from proofforge.compiler.backends.evm.syntax.spill import spill
from proofforge.compiler.backends.evm.syntax.trees import build_trees
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.native import NativeRoutine
from proofforge.compiler.ir.operations.assets import Operation, operation_of

LOCK = 0
"""The transient slot that is set while an entry calls peers or tokens. Only an open entry starts then."""
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_]")
_TEXT_ADDRESS = 3 * WORD
_MOST_COPIES = 3


@dataclass(frozen=True)
class Source:
    """What both of a contract's objects are made from."""

    plan: Plan
    declared: Module
    """The contract before lowering, whose types are those of the boundary."""
    graph: CallGraph
    on_heap: Mapping[str, frozenset[str]]
    region_base: int


@dataclass(frozen=True)
class Footprint:
    """Where an object's fixed memory ends."""

    frame_ends: Mapping[str, int]
    heap_start: int


class Unit:
    def __init__(self, source: Source, roots: list[str]) -> None:
        self.source = source
        self.functions: dict[str, y.Function] = {}
        self.failures: dict[str, y.Call] = {}
        self.names: dict[str, str] = {}
        """The Yul name of each function of the IR."""
        self.frame_ends: dict[str, int] = {}
        self._conventions: dict[str, Convention | InPlace] = {}
        self._taken: set[str] = set()

        reached = source.graph.reachable(roots)
        statements = [s for name in reached for s in walk.statements(source.graph.functions[name].body)]
        kinds, sites = (
            set(map(type, statements)),
            Counter(s.function for s in statements if isinstance(s, n.Call)),
        )
        transfers = any(operation_of(statement) is Operation.SEND for statement in statements)
        self.allocates = transfers or n.Send in kinds or any(source.on_heap.get(name) for name in reached)
        self.invokes = n.Invoke in kinds
        shared = Frame(source.region_base)
        self.constants = {
            "MARKER": int.from_bytes(peers.MARKER),
            "FREE_POINTER": shared.reserve(WORD * self.allocates),
            "PAYMENTS": shared.reserve(2 * WORD * (n.Send in kinds)),
            "CALLERS": shared.reserve(peers.CALLERS_SIZE * self.invokes),
            "TRANSFERS": shared.reserve(2 * WORD * transfers),
            "LOCK": LOCK,
            **proxy.CONSTANTS,
        }
        self._first_frame = shared.end
        helpers = set(reached).difference(roots)
        for name in source.graph.callees_first():
            function = source.graph.functions[name]
            if isinstance(function, NativeRoutine) and (
                function.operation not in LONG or sites[name] <= _MOST_COPIES
            ):
                self._conventions[name], self.frame_ends[name] = InPlace(function), self._first_frame
            elif name in helpers:
                self._add_helper(function)

    @property
    def heap_start(self) -> int:
        return max(self.frame_ends.values(), default=self._first_frame)

    @property
    def footprint(self) -> Footprint:
        return Footprint(self.frame_ends, self.heap_start)

    def unique_name(self, kind: str, name: str) -> str:
        """The dot keeps it apart from builtins, routines and variables."""
        unique = f"{kind}.{_NOT_IN_NAMES.sub('_', name)[:40] or '_'}"
        if unique in self._taken:
            unique += f".{len(self._taken)}"
        self._taken.add(unique)
        return unique

    def failure(self, name: str) -> y.Call:
        if name not in self.failures:
            function = y.Function(self.unique_name("fail", name), (), (), _failure_body(name))
            self.failures[name] = y.call(function.name)
            self.functions[function.name] = function
        return self.failures[name]

    def start(self, function: Function) -> Locals:
        callees = self.source.graph.callees.get(function.name, ())
        frame = Frame(max((self.frame_ends[callee] for callee in callees), default=self._first_frame))
        on_heap = self.source.on_heap.get(function.name, frozenset())
        builder = Builder(self.failure)
        builder.span = function.span
        return Locals(builder, frame, self.source.plan.storage, on_heap)

    def generate_body(
        self,
        function: Function,
        values: Locals,
        args: list[Word | Ref],
        finish: Callable[[tuple[n.Atom, ...]], None],
    ) -> None:
        assigned = {
            var.name for statement in walk.statements(function.body) for var in walk.targets(statement)
        }
        for param, value in zip(function.params, args, strict=True):
            if isinstance(value, Ref) and param.name not in assigned:
                values.homes[param.name] = value
            else:
                values.set(param, value)
        fields = {event.name: event.fields for event in self.source.declared.events}
        surroundings = Surroundings(self.source.plan.events, fields, self._conventions, finish)
        Body(values, surroundings, function.body).generate()

    def add(self, function: Function, values: Locals, shape: y.Function) -> None:
        """Finish `shape`, which has its name, parameters and results, with the code written so far."""
        body = values.b.statements
        if body[-1] == y.Exit("leave"):
            body.pop()
        joined = build_trees(replace(shape, body=tuple(body)))
        halting = HALTING | {call.name for call in self.failures.values()}
        self.functions[shape.name] = spill(joined, halting, lambda: values.frame.reserve(WORD))
        self.names[function.name] = shape.name
        self.frame_ends[function.name] = values.frame.end

    def _add_helper(self, function: Function) -> None:
        values = self.start(function)
        writes_state = any(
            self._conventions[name].writes_state for name in self.source.graph.callees[function.name]
        )
        writes_state |= any(
            isinstance(s, n.Store | n.Delete) and isinstance(s.place.root, n.State)
            for s in walk.statements(function.body)
        )
        name = self.unique_name("helper", function.name)
        convention, words = Convention.enter(name, values, function, writes_state)
        borrowed = frozenset(param.name for param in function.params if not layout.is_word(param.type))
        args = [Ref(w) if p.name in borrowed else w for p, w in zip(function.params, words, strict=True)]
        wrote: list[bool] = []

        def finish(results: tuple[n.Atom, ...]) -> None:
            convention.leave(values, results, borrowed)
            wrote.append(values.b.facts.wrote)

        if isinstance(function, NativeRoutine):
            result = n.Var(".result", function.results[0])
            values.set(result, InPlace(function).result(values.b, *words))
            finish((result,))
        else:
            self.generate_body(function, values, args, finish)
        self.add(function, values, y.Function(name, convention.params, convention.results, ()))
        self._conventions[function.name] = replace(convention, always_writes=all(wrote))

    def finish(self, name: str, body: y.Block) -> y.Object:
        """The object with just the functions that its code can reach."""
        if self.allocates:
            body = (y.call("mstore", self.constants["FREE_POINTER"], self.heap_start), *body)
        reached: dict[str, y.Function] = {}
        blocks = [body]
        for block in blocks:
            for callee in (
                callee for statement in y.walk(block) for callee in y.callees(y.operand(statement))
            ):
                if callee not in BUILTINS and callee not in reached:
                    reached[callee] = self.functions.get(callee) or runtime.instantiate(
                        callee, self.constants, self.failure
                    )
                    blocks.append(reached[callee].body)
        return y.Object(name, body, tuple(reached.values()))


def _failure_body(name: str) -> y.Block:
    signature = abi.failure_signature(name)
    if signature == abi.PANIC:
        return (y.call("panic", abi.PANIC_CODES[name]),)
    if signature != abi.ERROR:
        return (y.call("revert_with", abi.selector(signature)),)
    text = name.encode()
    words = [int.from_bytes(text[at : at + WORD].ljust(WORD, b"\0")) for at in range(0, len(text), WORD)]
    stores = (y.call("mstore", _TEXT_ADDRESS + WORD * at, word) for at, word in enumerate(words))
    return (*stores, y.call("revert_with_text", len(text)))
