"""The function that is being lowered: its statements so far, its locals and its journal."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.limits import MAX_NESTING
from proofforge.compiler.frontend.python.bodies.aliasing import Hold, Journal
from proofforge.compiler.frontend.python.bodies.operands import Operand, Peer, Ref
from proofforge.compiler.frontend.python.bodies.variables import EVERYTHING, Flow, Local, OpenLoop, Path
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.source import Located, too_deep
from proofforge.compiler.frontend.python.symbols import Class, Constant, Scope
from proofforge.compiler.frontend.python.traits import traits
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk

MAX_EXPANDED_VALUES = 50_000
_NAMES_ASIDE = 10**9

Draft: TypeAlias = list["n.Stmt | Draft | Callable[[], n.Stmt]"]
"""A block under construction. It may hold gaps to fill later, and statements that hold other drafts."""


@dataclass(frozen=True)
class Preheader:
    """The code just before a loop, which builds once the aggregate constants that its rounds use."""

    draft: Draft
    built: dict[Constant, n.Var] = field(default_factory=dict)


def finished(draft: Draft) -> n.Block:
    block: list[n.Stmt] = []
    for item in draft:
        if isinstance(item, list):
            block += finished(item)
        else:
            block.append(item() if callable(item) else item)
    return tuple(block)


class Body:
    def __init__(
        self,
        program: Program,
        scope: Scope,
        name: str | None = None,
        owner: Class | None = None,
        self_name: str | None = None,
    ) -> None:
        self.program = program
        self.scope = scope
        self.name = name
        """None while a constant is evaluated."""
        self.owner = owner
        self.self_name = self_name
        self.results: tuple[t.Type, ...] = ()
        self.returns_tuple = False
        self.draft: Draft = []
        self.journal = Journal()
        self.local_names: set[str] = set()
        self.locals: dict[str, Local] = {}
        self.broken_names: set[str] = set()
        self.flow: Flow | None = Flow()
        self.loops: list[OpenLoop] = []
        self.preheader: Preheader | None = None
        """Of the outermost loop that is open."""
        self.clock = 0
        """Orders reads and the starts of loops, and numbers the names that the compiler makes."""
        self.is_lambda = False
        self.closures_made = 0
        self.arithmetic_results: set[n.Atom] = set()
        """These are never widened unasked: their author may have meant the arithmetic to be wider too."""
        self.from_the_end: set[n.Atom] = set()
        """Indexes that were negative, and so hold only while the list keeps its length."""
        self.implied: dict[tuple[ast.expr, bool], set[Path]] = {}
        """For a comparison and its outcome, the optional values that it shows not to be `None`."""
        self.never_none: set[ast.expr] = set()
        """Conditional expressions of which neither arm is `None`, whatever their type."""
        self._declared = 0
        self._zeroed: dict[n.Var, Span] = {}
        self._depth = 0

    def lower(self, node: ast.expr, expected: t.Type | None = None) -> Operand:
        """`expected` only guides what has no type of its own: a lambda, a list or a bare `Array(...)`.

        If it is optional, an optional value is not narrowed.
        """
        return self.program.lower(self, node, expected)

    def span(self, node: Located) -> Span:
        return self.scope.source.span(node)

    def refuse(self, code: Code, message: str, node: Located, hint: str) -> Refused:
        return self.scope.refuse(code, message, node, hint)

    def block(self, after: int = 0) -> n.Block:
        """The finished code. Locals that only a loop assigns start at zero, after that many statements."""
        code = finished(self.draft)
        zeros = (n.Assign(var, zero(var.type), span=span) for var, span in self._zeroed.items())
        return (*code[:after], *zeros, *code[after:])

    def expand(self, type_: t.Type, node: Located) -> None:
        """Accounts for code in proportion to a type's size, which a few characters of source can ask for."""
        self.program.expanded += t.leaf_count(type_)
        if self.program.expanded > MAX_EXPANDED_VALUES:
            message = f"constants and comparisons expand to over the limit of {MAX_EXPANDED_VALUES:,} values"
            raise self.refuse(
                Code.LIMIT, message, node, "use the large aggregate in one helper, and call that"
            )

    # Emitting

    def emit(self, statement: n.Stmt) -> None:
        self.draft.append(statement)

    def temporary(self, type_: t.Type, stem: str = "") -> n.Var:
        self.clock += 1
        return n.Var(f"{stem}.{self.clock}", type_)

    def compute(self, expression: n.Expr, type_: t.Type, node: Located) -> n.Var:
        target, span = self.temporary(type_), self.span(node)
        if isinstance(expression, n.Node):
            # The node is new and still ours, and `replace` would cost more than the rest of lowering.
            object.__setattr__(expression, "span", span)
        self.draft.append(n.Assign(target, expression, span=span))
        return target

    def move(self, target: n.Var, atom: n.Atom, node: Located) -> None:
        """Assigns an atom that nothing else will read, computing it straight into `target` if safe."""
        last = self.draft[-1] if self.draft else None
        if (
            isinstance(last, n.Assign | n.Call)
            and isinstance(atom, n.Var)
            and atom.name.startswith(".")
            and walk.targets(last) == (atom,)
            and not (t.is_aggregate(target.type) and target in walk.operands(last))
        ):
            if isinstance(last, n.Assign):
                self.draft[-1] = n.Assign(target, last.value, span=last.span)
            else:
                self.draft[-1] = replace(last, targets=(target,))
        else:
            self.emit(n.Assign(target, atom, span=self.span(node)))

    def require(self, left: n.Atom, op: n.CompareOp, right: n.Atom, failure: str, node: Located) -> None:
        holds = self.compute(n.Compare(op, left, right), t.BOOL, node)
        self.emit(n.Assert(holds, failure, span=self.span(node)))

    @property
    def is_nested(self) -> bool:
        return self._depth > 0

    def gap(self) -> Draft:
        gap: Draft = []
        self.draft.append(gap)
        return gap

    @contextmanager
    def into(self, draft: Draft, nested_at: Located | None = None) -> Iterator[Draft]:
        """Emits into `draft` for a while. It is a block inside the current one if `nested_at` is given."""
        outer, depth = self.draft, self._depth
        if nested_at and depth >= MAX_NESTING:
            raise too_deep(self.span(nested_at))
        self.draft, self._depth = draft, depth + bool(nested_at)
        try:
            yield draft
        finally:
            self.draft, self._depth = outer, depth

    @contextmanager
    def without_preheader(self) -> Iterator[None]:
        """For code that has to stand by itself."""
        outer, self.preheader = self.preheader, None
        try:
            yield
        finally:
            self.preheader = outer

    @contextmanager
    def aside(self, number: int) -> Iterator[Draft]:
        """For code that is never compiled. What follows is lowered as if it were not there."""
        clock, zeroed, expanded = self.clock, dict(self._zeroed), self.program.expanded
        self.clock += (number + 1) * _NAMES_ASIDE
        try:
            with self.without_preheader(), self.into([]) as draft:
                yield draft
        finally:
            self.clock, self._zeroed, self.program.expanded = clock, zeroed, expanded
            for local in self.locals.values():
                local.last_read = min(local.last_read, clock)

    def branch(self, condition: n.Atom, then: Draft, otherwise: Draft, node: Located) -> None:
        span = self.span(node)
        self.draft.append(lambda: n.If(condition, finished(then), finished(otherwise), span=span))

    def repeat(self, index: n.Var, count: n.Atom, limit: int, inner: Draft, node: Located) -> None:
        span = self.span(node)
        self.draft.append(lambda: n.Loop(index, count, limit, finished(inner), span=span))

    # Locals

    def is_local(self, name: str) -> bool:
        return name in self.local_names or name == self.self_name

    def is_self(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == self.self_name

    def hint_at_self(self, name: str) -> str | None:
        """For a bare name that the contract has as a member."""
        program = self.program
        is_member = name in program.state or any(name in each.scope.names for each in program.ancestry)
        return f"write `{self.self_name}.{name}`" if is_member and self.self_name else None

    def declare(
        self, name: str, type_: t.Type, read_only: str | None = None, written: str = "", hides: bool = False
    ) -> Local:
        """`written` is a parameter's name before it was mangled. One that `hides` is not the function's."""
        earlier = self.locals.get(name)
        stem = earlier.var.name.partition(".")[0] if earlier else written or name
        var = self.temporary(type_, stem) if earlier or hides else n.Var(stem, type_)
        self.local_names.add(name)
        self.locals[name] = Local(var, 1 << self._declared, read_only if t.is_aggregate(type_) else None)
        self._declared += 1
        return self.locals[name]

    def mark_assigned(self, local: Local) -> None:
        local.is_fresh = False
        self.flow = self.flow and self.flow.with_local(local)

    def local(self, node: ast.Name) -> Local:
        """The local that a name reads, which must have a value on every path."""
        name, flow = node.id, self.flow or EVERYTHING
        local = self.locals.get(name)
        if local and local.is_expired:
            message = f"after its loop, `{name}` would be a second name for the last item"
            raise self.refuse(Code.ALIAS, message, node, f"keep a `{name}.copy()` inside the loop")
        in_ir = local and local.bit & flow.assigned_in_ir
        if not (local and local.bit & flow.assigned and (in_ir or traits(local.var.type).zero)):
            if name in self.broken_names:
                raise Abandoned
            hint = "assign it on every path first; a name that a function assigns is local to all of it"
            hint = (not local and self.hint_at_self(name)) or hint
            raise self.refuse(Code.UNASSIGNED, f"`{name}` may have no value here", node, hint)
        if not in_ir:
            self._zeroed[local.var] = self.span(node)
        local.last_read = self.clock
        return local

    def read(self, node: ast.Name) -> Operand:
        local = self.local(node)
        if local.interface:
            return Peer(local.interface, local.var)
        if t.is_aggregate(local.var.type):
            shapes = [(local.var.name,), *local.origins]
            for share in local.shares:
                self.journal.hold(Hold.SHARED, *share)
                shapes += share.shapes
            shapes = list(dict.fromkeys(shapes))
            return Ref(local.var, (), local.var.type, tuple(shapes), local.read_only, bool(local.shares))
        return local.var

    @contextmanager
    def own_scope(self) -> Iterator[None]:
        """For a generator expression, whose variables hide the function's only within it."""
        outer = self.locals, self.local_names, self.flow
        self.locals, self.local_names = dict(self.locals), set(self.local_names)
        try:
            yield
        finally:
            self.locals, self.local_names, self.flow = outer

    @contextmanager
    def rounds(self, entry: Flow, started: int) -> Iterator[None]:
        """For the body of a loop that is about to be emitted, and that began at this flow and time."""
        since = self.journal.now
        outer = self.preheader
        self.preheader = outer or Preheader(self.gap())
        try:
            yield
        finally:
            self.preheader = outer
        # The next round reads a second name again, whatever this one has made it a name for.
        for local in self.locals.values():
            if local.bit & entry.assigned and local.last_read >= started:
                for share in local.shares:
                    self.journal.hold(Hold.SHARED, share.shapes, since, share.span)


def zero(type_: t.Type) -> n.Expr:
    return n.Zero(type_) if t.children(type_) else n.Const(values.zero(type_), type_)


def u64(number: int) -> n.Const:
    return n.Const(number, t.U64)
