"""Traversals of the IR: which statements a block holds, and what each reads and assigns."""

from collections.abc import Iterator
from typing import assert_never

from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function, Module


def statements(block: n.Block) -> Iterator[n.Stmt]:
    """Every statement, nested ones included, in source order."""
    pending = list(reversed(block))
    while pending:
        yield (statement := pending.pop())
        if isinstance(statement, n.If):
            pending += reversed(statement.then + statement.otherwise)
        elif isinstance(statement, n.Loop):
            pending += reversed(statement.body)


def falls_through(block: n.Block) -> bool:
    """Whether control can reach the end of the block. Every loop is taken to end."""
    if not block:
        return True
    last = block[-1]
    if isinstance(last, n.If):
        return falls_through(last.then) or falls_through(last.otherwise)
    return not isinstance(last, n.Return | n.Fail | n.Break | n.Continue)


def targets(statement: n.Stmt) -> tuple[n.Var, ...]:
    """The locals that the statement itself assigns whole."""
    match statement:
        case n.Assign() | n.Pop():
            return (statement.target,)
        case n.Call() | n.Invoke() | n.CapabilityCall() | n.CallClosure():
            return statement.targets
        case n.Loop():
            return (statement.index,)
    return ()


def changed_in_part(statement: n.Stmt) -> n.Var | None:
    """The local aggregate that the statement writes into."""
    if isinstance(statement, n.Store) and isinstance(statement.place.root, n.Var):
        return statement.place.root
    return statement.items if isinstance(statement, n.Append | n.Pop) else None


def place_of(statement: n.Stmt) -> n.Place | None:
    node = statement.value if isinstance(statement, n.Assign) else statement
    return node.place if isinstance(node, n.Load | n.Contains | n.Store | n.Delete) else None


def place_operands(place: n.Place) -> tuple[n.Atom, ...]:
    atoms: list[n.Atom] = [place.root] if isinstance(place.root, n.Var) else []
    for step in place.path:
        if not isinstance(step, n.Field):
            atoms.append(step.index if isinstance(step, n.Index) else step.key)
    return tuple(atoms)


def expression_operands(expression: n.Expr) -> tuple[n.Atom, ...]:
    match expression:
        case n.Var() | n.Const():
            return (expression,)
        case n.Binary() | n.Compare():
            return (expression.left, expression.right)
        case n.Load() | n.Contains():
            return place_operands(expression.place)
        case n.Zero() | n.Env():
            return ()
        case n.Not() | n.Convert() | n.Length() | n.ToInt():
            return (expression.operand,)
        case n.Build() | n.HashOf():
            return expression.items
        case n.MulDiv():
            return (expression.a, expression.b, expression.divisor)
        case n.ByteAt():
            return (expression.operand, expression.index)
        case n.Slice():
            return (expression.operand, expression.start, expression.stop)
        case n.MakeClosure():
            return expression.captures
        case _:
            assert_never(expression)


def operands(statement: n.Stmt) -> tuple[n.Atom, ...]:
    """The atoms that the statement itself needs, with any local that it writes into or releases."""
    match statement:
        case n.Assign():
            return expression_operands(statement.value)
        case n.Store():
            return (*place_operands(statement.place), statement.value)
        case n.If() | n.Assert():
            return (statement.condition,)
        case n.Return():
            return statement.values
        case n.Call() | n.Emit() | n.CapabilityCall():
            return statement.args
        case n.Delete():
            return place_operands(statement.place)
        case n.Loop():
            return (statement.count,)
        case n.Break() | n.Continue() | n.Fail():
            return ()
        case n.Release():
            return (statement.var,)
        case n.Send():
            return (statement.to, statement.amount)
        case n.Invoke():
            return (statement.address, *statement.args)
        case n.CallClosure():
            return (statement.closure, *statement.args)
        case n.Append():
            return (statement.items, statement.value)
        case n.Pop():
            return (statement.items,)
        case _:
            assert_never(statement)


def locals_of(function: Function) -> tuple[n.Var, ...]:
    """The parameters, and then the other locals in order of first assignment."""
    assigned = (var for statement in statements(function.body) for var in targets(statement))
    return tuple(dict.fromkeys((*function.params, *assigned)))


def named_types(module: Module) -> tuple[t.StructType | t.EnumType, ...]:
    """Every struct and enum that the module uses, each after those that it contains."""
    used = [variable.type for variable in module.state]
    used += [field.type for event in module.events for field in event.fields]
    for function in module.functions:
        used += [*(param.type for param in function.params), *function.results]
        for statement in statements(function.body):
            used += [atom.type for atom in (*targets(statement), *operands(statement))]
    found = (part for type_ in dict.fromkeys(used) for part in t.parts(type_))
    return tuple(dict.fromkeys(part for part in found if isinstance(part, t.StructType | t.EnumType)))


def maps_tested_for_presence(module: Module) -> frozenset[str]:
    """The state variables on which the contract uses `in`."""
    return frozenset(
        statement.value.place.root.name
        for function in module.functions
        for statement in statements(function.body)
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.Contains)
    )
