"""Refuses a closure that is used after a variable that it captured has changed.

CPython's closure would see the new value, and ours holds a copy of the old one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.frontend.python.errors import Code, Refused
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk


class _Capture(NamedTuple):
    holder: str
    variable: str
    made_at: Span
    is_stale: bool


Captures = frozenset[_Capture]


def stale_captures(block: n.Block) -> Iterator[Refused]:
    analysis = _Analysis()
    analysis.block(block, frozenset())
    for variable, span in analysis.used_when_stale:
        message = f"`{variable}` may change after this lambda captures it, and before the lambda is used"
        hint = "pass it as an argument, or capture a variable that is assigned once"
        yield Refused(Code.LATE_BINDING, message, span, hint)


@dataclass
class _Analysis:
    used_when_stale: set[tuple[str, Span]] = field(default_factory=set)
    at_loop_heads: dict[int, Captures] = field(default_factory=dict)
    """Kept from one visit to the next, so that nested loops do not multiply the work."""
    jumps: Captures = frozenset()

    def block(self, block: n.Block, live: Captures) -> Captures:
        for statement in block:
            match statement:
                case n.If(_, then, otherwise):
                    live = self.block(then, live) | self.block(otherwise, live)
                case n.Loop():
                    live = self._loop(statement, live)
                case n.Break() | n.Continue():
                    self.jumps |= live
                case n.Assign() | n.Store() | n.Delete() | n.Release() | n.Append() | n.Pop() | n.Return():
                    live = self._step(statement, live)
                case n.Call() | n.CallClosure() | n.Invoke() | n.CapabilityCall():
                    live = self._step(statement, live)
                case n.Assert() | n.Fail() | n.Emit() | n.Send() | n.Push() | n.Take() | n.MoveAsset():
                    live = self._step(statement, live)
                case _:
                    assert_never(statement)
        return live if walk.falls_through(block) else frozenset()

    def _loop(self, loop: n.Loop, live: Captures) -> Captures:
        outer_jumps, head = self.jumps, live | self.at_loop_heads.get(id(loop), frozenset())
        while True:
            self.jumps = frozenset()
            after = head | self.block(loop.body, head) | self.jumps
            if after == head:
                break
            head = after
        self.jumps, self.at_loop_heads[id(loop)] = outer_jumps, head
        return head

    def _step(self, statement: n.Stmt, live: Captures) -> Captures:
        read = {atom.name for atom in walk.operands(statement) if isinstance(atom, n.Var)}
        passed_on = [capture for capture in live if capture.holder in read]
        # A caller that gets both an aggregate and a closure over it could change the one under the other.
        returned = statement.values if isinstance(statement, n.Return) else ()
        given_up = {var.name for var in returned if isinstance(var, n.Var) and t.is_aggregate(var.type)}
        stale = (each for each in passed_on if each.is_stale or each.variable in given_up)
        self.used_when_stale |= {(each.variable, each.made_at) for each in stale}
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.MakeClosure):
            passed_on += [_Capture("", _source_name(name), statement.span, False) for name in read]
        targets = walk.targets(statement)
        holders = {target.name for target in targets if isinstance(target.type, t.ClosureType)}
        kept = [capture for capture in live if capture.holder not in holders]
        kept += [capture._replace(holder=holder) for capture in passed_on for holder in holders]
        in_part = statement.var if isinstance(statement, n.Release) else walk.changed_in_part(statement)
        changed = {_source_name(var.name) for var in (*targets, in_part) if var}
        return frozenset(each._replace(is_stale=True) if each.variable in changed else each for each in kept)


def _source_name(name: str) -> str:
    return name.partition(".")[0]
