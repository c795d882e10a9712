"""Rebuilds IR with some of its parts replaced."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import assert_never

from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, Module

Substitute = Callable[[n.Atom], n.Atom]


class Names:
    """Makes locals that a function does not have yet."""

    def __init__(self, function: Function) -> None:
        suffixes = (var.name.rpartition(".")[2] for var in walk.locals_of(function))
        self._last = max((int(s) for s in suffixes if s.isascii() and s.isdigit()), default=0)

    def fresh(self, type_: t.Type, stem: str = "") -> n.Var:
        self._last += 1
        return n.Var(f"{stem.partition('.')[0]}.{self._last}", type_)


def with_bodies(module: Module, body_of: Callable[[Function], n.Block]) -> Module:
    return replace(module, functions=tuple(replace(f, body=body_of(f)) for f in module.functions))


def expand(block: n.Block, replacement: Callable[[n.Stmt], Iterable[n.Stmt]]) -> n.Block:
    """Replaces each statement, inner ones first."""
    result: list[n.Stmt] = []
    for statement in block:
        if isinstance(statement, n.If):
            then, otherwise = expand(statement.then, replacement), expand(statement.otherwise, replacement)
            statement = n.If(statement.condition, then, otherwise, span=statement.span)
        elif isinstance(statement, n.Loop):
            statement = replace(statement, body=expand(statement.body, replacement))
        result += replacement(statement)
        if not walk.falls_through(tuple(result[-1:])):
            break
    return tuple(result)


def erase_releases(module: Module) -> Module:
    erased = with_bodies(module, lambda f: expand(f.body, lambda s: () if isinstance(s, n.Release) else (s,)))
    return replace(erased, demands_reuse=False)


def with_operands(statement: n.Stmt, new: Substitute) -> n.Stmt:
    """The statement itself with `walk.operands` replaced. Where a local is needed, `new` gives one."""
    match statement:
        case n.Assign(target, value):
            return n.Assign(target, expression_with_operands(value, new), span=statement.span)
        case n.Store(place, value):
            return n.Store(_place(place, new), new(value), span=statement.span)
        case n.If() | n.Assert():
            return replace(statement, condition=new(statement.condition))
        case n.Return(values):
            return n.Return(tuple(map(new, values)), span=statement.span)
        case n.Call() | n.Emit() | n.CapabilityCall():
            return replace(statement, args=tuple(map(new, statement.args)))
        case n.Delete(place):
            return replace(statement, place=_place(place, new))
        case n.Loop(_, count):
            return replace(statement, count=new(count))
        case n.Break() | n.Continue() | n.Fail():
            return statement
        case n.Release(var):
            return replace(statement, var=_local(var, new))
        case n.Send(to, amount):
            return replace(statement, to=new(to), amount=new(amount))
        case n.Invoke(_, address, _, args):
            return replace(statement, address=new(address), args=tuple(map(new, args)))
        case n.CallClosure(_, closure, args):
            return replace(statement, closure=_local(closure, new), args=tuple(map(new, args)))
        case n.Append(items, value):
            return replace(statement, items=_local(items, new), value=new(value))
        case n.Pop(_, items):
            return replace(statement, items=_local(items, new))
        case _:
            assert_never(statement)


def with_targets(statement: n.Stmt, new: Substitute) -> n.Stmt:
    """The statement itself with `walk.targets` replaced."""
    match statement:
        case n.Assign() | n.Pop():
            return replace(statement, target=_local(statement.target, new))
        case n.Call() | n.Invoke() | n.CapabilityCall() | n.CallClosure():
            return replace(statement, targets=tuple(_local(var, new) for var in statement.targets))
        case n.Loop():
            return replace(statement, index=_local(statement.index, new))
    return statement


def expression_with_operands(e: n.Expr, new: Substitute) -> n.Expr:
    match e:
        case n.Var() | n.Const():
            return new(e)
        case n.Binary(op, left, right, checked):
            return n.Binary(op, new(left), new(right), checked, span=e.span)
        case n.Compare(op, left, right):
            return n.Compare(op, new(left), new(right), span=e.span)
        case n.Load() | n.Contains():
            return type(e)(_place(e.place, new), span=e.span)
        case n.Zero() | n.Env():
            return e
        case n.Not() | n.Convert() | n.Length() | n.ToInt():
            return replace(e, operand=new(e.operand))
        case n.Build() | n.HashOf():
            return replace(e, items=tuple(map(new, e.items)))
        case n.MulDiv():
            return replace(e, a=new(e.a), b=new(e.b), divisor=new(e.divisor))
        case n.ByteAt():
            return replace(e, operand=new(e.operand), index=new(e.index))
        case n.Slice():
            return replace(e, operand=new(e.operand), start=new(e.start), stop=new(e.stop))
        case n.MakeClosure():
            return replace(e, captures=tuple(map(new, e.captures)))
        case _:
            assert_never(e)


def _place(place: n.Place, new: Substitute) -> n.Place:
    root = _local(place.root, new) if isinstance(place.root, n.Var) else place.root
    return n.Place(root, tuple(_step(step, new) for step in place.path))


def _step(step: n.Step, new: Substitute) -> n.Step:
    if isinstance(step, n.Index):
        return n.Index(new(step.index), step.checked)
    return n.Key(new(step.key)) if isinstance(step, n.Key) else step


def _local(var: n.Var, new: Substitute) -> n.Var:
    replacement = new(var)
    assert isinstance(replacement, n.Var)
    return replacement
