"""The ownership check: no use after release, no double release, no release on only some paths.

A module that passes gives the same trace whether `release` does nothing or lets memory be reused.
Paths that leave the function do not count as "some paths": the call's end frees what they hold.
"""

from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, Module


@dataclass(frozen=True)
class _Life:
    """One way that a local may stand: made by the statement `origin`, and perhaps released since."""

    name: str
    origin: int
    released_at: Span | None = None


_Lives: TypeAlias = frozenset[_Life] | None
"""None where control cannot be."""


@dataclass
class _LoopFlow:
    head: _Lives = None
    repeats: list[_Lives] = field(default_factory=list)
    exits: list[_Lives] = field(default_factory=list)


def check_ownership(module: Module) -> list[Diagnostic]:
    return [diagnostic for function in module.functions for diagnostic in check_lives(function)]


def check_lives(function: Function) -> list[Diagnostic]:
    released = {s.var.name for s in walk.statements(function.body) if isinstance(s, n.Release)}
    if not released:
        return []
    checker = _Checker(released)
    checker.block(function.body, frozenset(), _LoopFlow())
    return list(checker.found.values())


class _Checker:
    def __init__(self, tracked: set[str]) -> None:
        self.tracked = tracked
        self.found: dict[tuple[str, Span], Diagnostic] = {}
        self.loops: dict[int, _LoopFlow] = {}

    def block(self, block: n.Block, lives: _Lives, loop: _LoopFlow) -> _Lives:
        for statement in block:
            if lives is not None:
                lives = self.statement(statement, lives, loop)
        return lives

    def statement(self, statement: n.Stmt, lives: frozenset[_Life], loop: _LoopFlow) -> _Lives:
        used = {atom.name for atom in walk.operands(statement) if isinstance(atom, n.Var)}
        for life in _in_order(lives):
            if life.released_at and life.name in used:
                self.report_use(statement, life.name, life.released_at)
        match statement:
            case n.If(_, then, otherwise):
                return self.join([self.block(then, lives, loop), self.block(otherwise, lives, loop)])
            case n.Loop():
                return self.loop(statement, lives)
            case n.Break() | n.Continue():
                (loop.exits if isinstance(statement, n.Break) else loop.repeats).append(lives)
                return None
            case n.Return() | n.Fail():
                return None
            case n.Release(var):
                return frozenset(
                    _Life(life.name, life.origin, statement.span) if life.name == var.name else life
                    for life in lives
                )
            case (
                n.Assign() | n.Call() | n.CallClosure() | n.Invoke() | n.CapabilityCall() | n.Pop() | n.Take()
            ):
                made = {var.name for var in walk.targets(statement)} & self.tracked
                kept = (life for life in lives if life.name not in made)
                return frozenset((*kept, *(_Life(name, id(statement)) for name in made)))
            case (
                n.Store()
                | n.Delete()
                | n.Assert()
                | n.Emit()
                | n.Send()
                | n.Append()
                | n.Push()
                | n.MoveAsset()
            ):
                return lives
            case _:
                assert_never(statement)

    def loop(self, statement: n.Loop, lives: _Lives) -> _Lives:
        # An inner loop resumes from what it had, so that nesting costs no exponential time.
        flow = self.loops.setdefault(id(statement), _LoopFlow())
        head = self.join([lives, flow.head])
        while head != flow.head:
            flow.head = head
            end = self.block(statement.body, head, flow)
            head = self.join([head, end, *flow.repeats])
        return self.join([head, *flow.exits])

    def join(self, paths: list[_Lives]) -> _Lives:
        reaching = [lives for lives in paths if lives is not None]
        if not reaching:
            return None
        joined: frozenset[_Life] = frozenset().union(*reaching)
        for life in _in_order(joined):
            if life.released_at and _Life(life.name, life.origin) in joined:
                message = f"`{_shown(life.name)}` is released on only some paths"
                hint = "release it on every path that goes on, or on none"
                self.report(
                    Diagnostic("PF0403", message, life.released_at, hint), life.name, life.released_at
                )
        return joined

    def report_use(self, statement: n.Stmt, name: str, released_at: Span) -> None:
        if isinstance(statement, n.Release):
            again = (
                "in an earlier round of the loop" if released_at == statement.span else f"at {released_at}"
            )
            problem = ("PF0402", "is released twice", f"it was released {again}")
        else:
            problem = ("PF0401", "is used after its release", f"it was released at {released_at}")
        code, message, hint = problem
        self.report(
            Diagnostic(code, f"`{_shown(name)}` {message}", statement.span, hint), name, statement.span
        )

    def report(self, diagnostic: Diagnostic, name: str, span: Span) -> None:
        """A place gets one message, and a misuse says more than a disagreement between paths."""
        earlier = self.found.get((name, span))
        if earlier is None or earlier.code == "PF0403":
            self.found[name, span] = diagnostic


def _in_order(lives: frozenset[_Life]) -> list[_Life]:
    return sorted(lives, key=lambda life: (life.name, str(life.released_at)))


def _shown(name: str) -> str:
    return name.partition(".")[0] or name
