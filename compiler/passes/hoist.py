"""Moves out of a loop what gives the same value in every round.

What can fail moves only from the very start of the round. Like a read of state, it then runs
only if the loop does.
"""

from collections import Counter
from dataclasses import replace

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import effects, rewrite, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.effects import Effect
from proofforge.compiler.ir.module import Function, Module

_MOST_HOISTED = 6
"""Each value that leaves a loop takes a register or a stack slot for all of it."""


def hoist_invariants(module: Module) -> Module:
    return rewrite.with_bodies(module, _hoisted)


def _hoisted(function: Function) -> n.Block:
    statements = list(walk.statements(function.body))
    if not any(isinstance(statement, n.Loop) for statement in statements):
        return function.body
    writes = Counter([*function.params, *(var for s in statements for var in walk.targets(s))])
    names = rewrite.Names(function)
    return rewrite.expand(function.body, lambda s: _loop(s, writes, names) if isinstance(s, n.Loop) else (s,))


def _loop(loop: n.Loop, writes: Counter[n.Var], names: rewrite.Names) -> n.Block:
    inside = list(walk.statements(loop.body))
    changed: set[n.Atom | n.State] = {loop.index, *(var for s in inside for var in walk.targets(s))}
    changed.update(
        var for s in inside if (var := s.var if isinstance(s, n.Release) else walk.changed_in_part(s))
    )
    changed.update(s.place.root for s in inside if isinstance(s, n.Store | n.Delete))
    may_write_any = any(isinstance(s, n.Call | n.CallClosure) for s in inside)
    moved: list[n.Stmt] = []
    kept: list[n.Stmt] = []
    comes_first = is_reached = True
    for statement in loop.body:
        effect = effects.own_effects(statement)
        movable = len(moved) < _MOST_HOISTED and _is_invariant(statement, changed, writes)
        if (place := walk.place_of(statement)) and isinstance(place.root, n.State):
            # An entry of a map may need an account that a call which never reads it does not bring.
            is_entry = isinstance(place.root.type, t.MapType)
            movable &= not may_write_any and place.root not in changed and is_reached
            movable &= comes_first or not is_entry
        # What is unchecked may owe that to a check or a branch that stays behind.
        if movable and (comes_first or not (effect & Effect.FAIL or _needs_guarantee(statement))):
            moved.append(statement)
            changed.difference_update(walk.targets(statement))
            continue
        kept.append(statement)
        comes_first &= isinstance(statement, n.Assign) and not effect & Effect.FAIL
        is_reached &= not any(
            isinstance(s, n.Break | n.Continue | n.Return) for s in walk.statements((statement,))
        )
    return _guarded(moved, replace(loop, body=tuple(kept)), names) if moved else (loop,)


def _is_invariant(statement: n.Stmt, changed: set[n.Atom | n.State], writes: Counter[n.Var]) -> bool:
    if not isinstance(statement, n.Assign) or writes[statement.target] != 1:
        return False
    is_scalar = isinstance(statement.target.type, t.IntType | t.BoolType | t.HashType | t.EnumType)
    is_work = not isinstance(statement.value, n.Var | n.Const | n.Env)
    if effects.own_effects(statement) & ~(Effect.READ | Effect.FAIL):
        return False
    return is_scalar and is_work and changed.isdisjoint(walk.operands(statement))


def _needs_guarantee(statement: n.Stmt) -> bool:
    """Whether it is unsafe, or too dear, to run where it would not have."""
    assert isinstance(statement, n.Assign)
    place = walk.place_of(statement)
    if place and any(isinstance(step, n.Index) for step in place.path):
        return True
    if isinstance(statement.value, n.Binary | n.Convert):
        return bool(effects.expression_failures(replace(statement.value, checked=True)))
    return not isinstance(statement.value, n.Compare | n.Not | n.Load | n.Length)


def _guarded(moved: list[n.Stmt], loop: n.Loop, names: rewrite.Names) -> n.Block:
    span = loop.span
    before: list[n.Stmt] = []
    if loop.checked:
        fits = n.Compare(n.CompareOp.LE, loop.count, n.Const(loop.limit, t.U64))
        before = [
            n.Assign(flag := names.fresh(t.BOOL), fits, span=span),
            n.Assert(flag, f.LOOP_BOUND, span=span),
        ]
    block = (*moved, replace(loop, checked=False))
    is_certain = isinstance(loop.count, n.Const) and loop.count.value != 0
    if is_certain or not any(effects.own_effects(s) or _needs_guarantee(s) for s in moved):
        return (*before, *block)
    runs = n.Compare(n.CompareOp.NE, loop.count, n.Const(0, t.U64))
    return (*before, n.Assign(flag := names.fresh(t.BOOL), runs, span=span), n.If(flag, block, span=span))
