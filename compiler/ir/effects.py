"""The one table of what each node may do. Failing is an effect."""

from enum import Flag, auto
from typing import assert_never

from proofforge.compiler import capabilities as c
from proofforge.compiler import failures as f
from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph


class Effect(Flag):
    NONE = 0
    FAIL = auto()
    READ = auto()
    """Of state."""
    WRITE = auto()
    EMIT = auto()
    CALLER = auto()
    """Reads who called, or what they attached."""
    PAY = auto()
    OBSERVE = auto()
    """Reads the world outside the contract."""
    ACT = auto()
    """Changes the world outside the contract."""


FORBIDDEN_IN_VIEWS = Effect.WRITE | Effect.EMIT | Effect.CALLER | Effect.PAY | Effect.ACT

_BINARY_FAILURES = {
    **dict.fromkeys(
        (n.BinaryOp.ADD, n.BinaryOp.SUB, n.BinaryOp.MUL, n.BinaryOp.POW, n.BinaryOp.SHL), f.OVERFLOW
    ),
    **dict.fromkeys((n.BinaryOp.DIV, n.BinaryOp.MOD), f.DIVISION_BY_ZERO),
}

_ENV_CAPABILITIES = {
    n.EnvKey.CALLER: c.CALLER,
    n.EnvKey.BLOCK_TIME: c.BLOCK,
    n.EnvKey.BLOCK_HEIGHT: c.HEIGHT,
    n.EnvKey.ATTACHED_VALUE: c.VALUE,
}


def expression_failures(expression: n.Expr) -> tuple[str, ...]:
    match expression:
        case n.Binary(checked=True) if expression.op in _BINARY_FAILURES:
            failure = _BINARY_FAILURES[expression.op]
            grows = failure == f.OVERFLOW and expression.op is not n.BinaryOp.SUB
            return (f.OUT_OF_MEMORY if grows and isinstance(expression.left.type, t.NatType) else failure,)
        case n.Load():
            return _place_failures(expression.place)
        case n.Convert(checked=True):
            source, wanted = expression.operand.type, expression.type
            narrows = isinstance(wanted, t.IntType) and not (
                isinstance(source, t.IntType) and source.bits <= wanted.bits
            )
            return (f.OVERFLOW,) if narrows else ()
        case n.MulDiv(checked=True):
            return (f.DIVISION_BY_ZERO, f.OVERFLOW)
        case n.ByteAt(checked=True):
            return (f.OUT_OF_BOUNDS,)
        case n.ToInt(checked=True):
            source = expression.operand.type
            return (f.OVERFLOW,) if isinstance(source, t.BytesType) and source.capacity > 32 else ()
    return ()


def failures(statement: n.Stmt) -> tuple[str, ...]:
    """The names that the statement itself can fail with, apart from what it calls or holds."""
    match statement:
        case n.Assign():
            return expression_failures(statement.value)
        case n.Store():
            return _place_failures(statement.place)
        case n.Assert() | n.Fail():
            return (statement.failure,)
        case n.Loop():
            return (f.LOOP_BOUND,) if statement.checked else ()
        case n.Send():
            return (f.BAD_INPUT, f.INSUFFICIENT_FUNDS, f.PAYMENT_FAILED)
        case n.Invoke():
            return (f.CALL_DEPTH, f.PEER_FAILED, f.REENTERED)
        case n.CapabilityCall():
            return (f.BAD_INPUT,)
        case n.Append():
            return (f.OUT_OF_MEMORY,)
        case n.Pop():
            return (f.OUT_OF_BOUNDS,)
        case n.Delete() | n.Call() | n.CallClosure() | n.If() | n.Emit() | n.Release():
            return ()
        case n.Break() | n.Continue() | n.Return():
            return ()
        case _:
            assert_never(statement)


def own_effects(statement: n.Stmt) -> Effect:
    """What the statement itself does, apart from what it calls or holds."""
    effects = Effect.FAIL if failures(statement) else Effect.NONE
    match statement:
        case n.Assign(value=n.Load(n.Place(n.State())) | n.Contains()):
            return effects | Effect.READ
        case n.Assign(value=n.Env(n.EnvKey.CALLER | n.EnvKey.ATTACHED_VALUE)):
            return effects | Effect.CALLER
        case n.Store(n.Place(n.State())) | n.Delete():
            return effects | Effect.WRITE
        case n.Emit():
            return effects | Effect.EMIT
        case n.Send():
            return effects | Effect.PAY
        case n.Invoke() | n.CapabilityCall():
            return effects | (Effect.OBSERVE if statement.view else Effect.OBSERVE | Effect.ACT)
    return effects


def function_effects(graph: CallGraph) -> dict[str, Effect]:
    """What a call of each function may do."""
    effects: dict[str, Effect] = {}
    for group in graph.groups:
        joined = Effect.FAIL if group[0] in graph.recursive else Effect.NONE
        for name in group:
            for statement in walk.statements(graph.functions[name].body):
                joined |= own_effects(statement)
            for callee in graph.callees[name]:
                joined |= effects.get(callee, Effect.NONE)
        effects.update(dict.fromkeys(group, joined))
    return effects


def capability(statement: n.Stmt) -> str | None:
    """The capability that the statement itself needs, the allocator aside."""
    place = walk.place_of(statement)
    if place and isinstance(place.root, n.State):
        return c.STORAGE_MAP if isinstance(place.root.type, t.MapType) else c.STORAGE_SCALAR
    match statement:
        case n.Assign(value=n.Env(key)):
            return _ENV_CAPABILITIES.get(key)
        case n.Assign(value=n.HashOf()):
            return c.HASH
        case n.Emit():
            return c.EVENTS
        case n.Send():
            return c.VALUE
        case n.Invoke():
            return c.INVOKE
        case n.CapabilityCall():
            return statement.capability
    return None


def _place_failures(place: n.Place) -> tuple[str, ...]:
    return (f.OUT_OF_BOUNDS,) if any(isinstance(s, n.Index) and s.checked for s in place.path) else ()
