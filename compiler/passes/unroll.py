"""Writes out the rounds of constant loops. One that can `break` keeps a loop around its copies.

`unroll_loops` comes early, so that what depends on the index folds away. `group_rounds` comes last, since
a loop's invariants are easier to find while it has one round.
"""

from collections import Counter
from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import effects, rewrite, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.native import NativeRoutine
from proofforge.compiler.passes.dead_code import remove_dead_code
from proofforge.compiler.passes.simplify import simplify

_MOST_ROUNDS = 32
_MOST_WRITTEN_OUT = 120
"""Statements that one loop may become, not counting those that will fold."""
_MOST_GROUPED, _LARGEST_GROUP = 40, 8
"""Statements and rounds, where a long loop runs several of its rounds for each test of its counter."""
_MOST_ADDED = 400
"""Statements, to a whole contract by each pass."""
_LIGHT = n.Assign | n.Store | n.If | n.Assert | n.Fail | n.Break | n.Return | n.Call


def unroll_loops(module: Module) -> Module:
    return rewrite.with_bodies(module, _Unroller(module, is_last=False).body)


def group_rounds(module: Module) -> Module:
    """What one round shows may spare the next a check, so the copies are simplified again."""
    grouped = rewrite.with_bodies(module, _Unroller(module, is_last=True).body)
    changed = {new.name for old, new in zip(module.functions, grouped.functions, strict=True) if old != new}
    return remove_dead_code(simplify(grouped, again=changed)) if changed else module


class _Unroller:
    def __init__(self, module: Module, is_last: bool) -> None:
        self._is_last = is_last
        self._native = {f.name for f in module.functions if isinstance(f, NativeRoutine)}
        self._allowance = _MOST_ADDED
        self._tables: set[n.Var] = set()

    def body(self, function: Function) -> n.Block:
        statements = list(walk.statements(function.body))
        if function.name in self._native or not any(isinstance(s, n.Loop) for s in statements):
            return function.body
        self._tables = _constant_tables(statements)
        return rewrite.expand(function.body, self._unrolled)

    def _unrolled(self, loop: n.Stmt) -> n.Block:
        if not isinstance(loop, n.Loop) or not isinstance(loop.count, n.Const):
            return (loop,)
        count, body = loop.count.value, _without_continue(loop.body)
        assert isinstance(count, int)
        if not 1 < count <= loop.limit or body is None:
            return (loop,)
        statements = list(walk.statements(body))
        if not all(map(self._is_light, statements)):
            return (loop,)
        size = max(_unfolded(statements, {loop.index, *self._tables}), 1)
        is_short = count <= _MOST_ROUNDS and count * size <= _MOST_WRITTEN_OUT
        breaks = any(isinstance(s, n.Break) for s in statements)
        uses_index = any(loop.index in walk.operands(s) for s in statements)
        if uses_index if self._is_last else not (uses_index and is_short):
            return (loop,)
        if is_short:
            group = count
        else:
            sizes = range(1, min(_LARGEST_GROUP, _MOST_GROUPED // size) + 1)
            group = max((each for each in sizes if count % each == 0), default=1)
        if group == 1 or (group - 1) * size > self._allowance:
            return (loop,)
        self._allowance -= (group - 1) * size
        copies = tuple(s for at in range(group) for s in _in_round(body, loop.index, at))
        copies = rewrite.expand(copies, lambda statement: (statement,))
        if group == count and not breaks:
            return copies
        rounds = count // group
        return (replace(loop, count=n.Const(rounds, t.U64), limit=rounds, body=copies, checked=False),)

    def _is_light(self, statement: n.Stmt) -> bool:
        """Beside storage, a hash, a call or a copy, a loop's own cost is nothing."""
        if not isinstance(statement, _LIGHT) or effects.capability(statement):
            return False
        if isinstance(statement, n.Call):
            return statement.function in self._native
        return not any(t.is_aggregate(var.type) for var in walk.targets(statement))


def _constant_tables(statements: list[n.Stmt]) -> set[n.Var]:
    writes = Counter(var for s in statements for var in (*walk.targets(s), walk.changed_in_part(s)))
    return {
        s.target
        for s in statements
        if isinstance(s, n.Assign) and isinstance(s.value, n.Build) and writes[s.target] == 1
        if all(isinstance(item, n.Const) for item in s.value.items)
    }


def _unfolded(statements: list[n.Stmt], constant: set[n.Var]) -> int:
    """About how many will be left of a round once its index is known."""
    writes = Counter(var for statement in statements for var in walk.targets(statement))
    left = 0
    for statement in statements:
        folds = all(isinstance(atom, n.Const) or atom in constant for atom in walk.operands(statement))
        if isinstance(statement, n.Assign) and folds and writes[statement.target] == 1:
            constant.add(statement.target)
        else:
            left += not (isinstance(statement, n.Assign) and isinstance(statement.value, n.Var))
    return left


def _in_round(body: n.Block, index: n.Var, at: int) -> n.Block:
    number = n.Const(at, t.U64)
    return rewrite.expand(body, lambda s: (rewrite.with_operands(s, lambda a: number if a == index else a),))


def _without_continue(block: n.Block) -> n.Block | None:
    """The same round with the rest of it moved into branches, if that needs no copy of any code."""
    for at, statement in enumerate(block):
        if isinstance(statement, n.Continue):
            return block[:at]
        if isinstance(statement, n.If) and any(
            isinstance(s, n.Continue) for s in walk.statements((statement,))
        ):
            rest, branches = block[at + 1 :], walk.blocks(statement)
            if rest and all(map(walk.falls_through, branches)):
                return None
            then, otherwise = (_without_continue(b + rest * walk.falls_through(b)) for b in branches)
            if then is None or otherwise is None:
                return None
            return (*block[:at], replace(statement, then=then, otherwise=otherwise))
    return block
