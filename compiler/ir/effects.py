"""The one table of what each node may do. Failing is an effect."""

from enum import Flag, auto
from typing import assert_never

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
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

_VALUE = n.Field(t.VALUE)

_ENV_CAPABILITIES = {
    n.EnvKey.CALLER: c.CALLER,
    n.EnvKey.BLOCK_TIME: c.BLOCK,
    n.EnvKey.BLOCK_HEIGHT: c.HEIGHT,
    n.EnvKey.ATTACHED_VALUE: c.VALUE,
}


def expression_failures(expression: n.Expr) -> tuple[str, ...]:
    if not getattr(expression, "checked", True):
        return ()
    match expression:
        case n.Binary(op, left):
            failure = _BINARY_FAILURES.get(op)
            if op is n.BinaryOp.DIV and isinstance(left.type, t.SignedType):
                return (f.DIVISION_BY_ZERO, f.OVERFLOW)
            if failure == f.OVERFLOW and op is not n.BinaryOp.SUB and isinstance(left.type, t.NatType):
                return (f.OUT_OF_MEMORY,)
            return (failure,) if failure else ()
        case n.Load():
            return _place_failures(expression.place)
        case n.Convert():
            source, wanted = expression.operand.type, expression.type
            if not isinstance(wanted, t.IntType | t.SignedType):
                return (f.OVERFLOW,) if isinstance(source, t.SignedType) else ()
            widens = isinstance(source, t.IntType | t.SignedType) and (
                wanted.min <= source.min and source.max <= wanted.max
            )
            return () if widens else (f.OVERFLOW,)
        case n.MulDiv():
            return (f.DIVISION_BY_ZERO, f.OVERFLOW)
        case n.Unary(op, operand):
            return (f.OVERFLOW,) if op is n.UnaryOp.ISQRT and isinstance(operand.type, t.SignedType) else ()
        case n.ToBytes() | n.FromBytes():
            return (f.OVERFLOW,)
        case n.RecoverSigner() | n.NativeRecover():
            return (f.BAD_SIGNATURE,)
        case n.ByteAt() | n.ToHash():
            return (f.OUT_OF_BOUNDS,)
        case n.ToInt():
            source = expression.operand.type
            return (f.OVERFLOW,) if isinstance(source, t.BytesType) and source.capacity > 32 else ()
        case n.Var() | n.Const() | n.Compare() | n.Not() | n.Contains() | n.Zero() | n.Build():
            return ()
        case n.Length() | n.Slice() | n.HashOf() | n.Env() | n.MakeClosure() | n.Join() | n.AddressId():
            return ()
        case _:
            assert_never(expression)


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
        case n.MoveAsset():
            return (f.BAD_INPUT, f.OVERFLOW if statement.op is n.AssetOp.MINT else f.INSUFFICIENT_FUNDS)
        case n.Invoke():
            return (f.CALL_DEPTH, f.PEER_FAILED, f.REENTERED)
        case n.CapabilityCall():
            return (f.BAD_INPUT,)
        case n.Append():
            return (f.OUT_OF_MEMORY,)
        case n.Pop() | n.Push() | n.Take():
            return (f.OUT_OF_BOUNDS,)
        case n.Delete() | n.Call() | n.CallClosure() | n.If() | n.Emit() | n.Release():
            return ()
        case n.Break() | n.Continue() | n.Return():
            return ()
        case _:
            assert_never(statement)


def own_effects(statement: n.Stmt) -> Effect:
    """What the statement itself does, apart from what it calls or holds."""
    return _reach(statement)[0] | (Effect.FAIL if failures(statement) else Effect.NONE)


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
    return _reach(statement)[1]


def _reach(statement: n.Stmt) -> tuple[Effect, str | None]:
    """What the statement does beyond its function's locals, and the capability that this takes."""
    match statement:
        case n.Assign(_, value):
            return _expression_reach(value)
        case n.Store(place) | n.Delete(place):
            return _storage_reach(place, Effect.WRITE)
        case n.Push() | n.Take():
            return _storage_reach(statement.place, Effect.READ | Effect.WRITE)
        case n.Emit():
            return Effect.EMIT, c.EVENTS
        case n.Send():
            return Effect.PAY, c.VALUE
        case n.MoveAsset():
            # Whether the asset is the contract's own is in the module, where `checks.needs` looks.
            return Effect.PAY, None
        case n.Invoke() | n.CapabilityCall():
            effect = Effect.OBSERVE if statement.view else Effect.OBSERVE | Effect.ACT
            return effect, c.INVOKE if isinstance(statement, n.Invoke) else statement.capability
        case n.Call() | n.CallClosure() | n.If() | n.Loop() | n.Break() | n.Continue() | n.Return():
            return Effect.NONE, None
        case n.Assert() | n.Fail() | n.Release() | n.Append() | n.Pop():
            return Effect.NONE, None
        case _:
            assert_never(statement)


def _expression_reach(expression: n.Expr) -> tuple[Effect, str | None]:
    match expression:
        case n.Load(place) | n.Contains(place):
            return _storage_reach(place, Effect.READ)
        case n.Env(key):
            of_caller = key in (n.EnvKey.CALLER, n.EnvKey.ATTACHED_VALUE)
            return Effect.CALLER if of_caller else Effect.NONE, _ENV_CAPABILITIES.get(key)
        case n.HashOf():
            return Effect.NONE, c.HASH
        case n.RecoverSigner() | n.NativeRecover():
            return Effect.NONE, c.SECP256K1
        case n.AddressId():
            return Effect.NONE, c.IDENTITY
        case n.Join() | n.ToHash() | n.Unary() | n.ToBytes() | n.FromBytes():
            return Effect.NONE, None
        case n.Var() | n.Const() | n.Binary() | n.Compare() | n.Not() | n.Convert() | n.MulDiv():
            return Effect.NONE, None
        case n.Zero() | n.Build() | n.Length() | n.ByteAt() | n.Slice() | n.ToInt() | n.MakeClosure():
            return Effect.NONE, None
        case _:
            assert_never(expression)


def _storage_reach(place: n.Place, effect: Effect) -> tuple[Effect, str | None]:
    if isinstance(place.root, n.Var):
        return Effect.NONE, None
    return effect, c.STORAGE_MAP if isinstance(place.root.type, t.MapType) else c.STORAGE_SCALAR


def _place_failures(place: n.Place) -> tuple[str, ...]:
    may_be_absent = (
        step.checked if isinstance(step, n.Index) else isinstance(within, t.OptionalType) and step == _VALUE
        for within, step in place.steps()
    )
    return (f.OUT_OF_BOUNDS,) if any(may_be_absent) else ()
