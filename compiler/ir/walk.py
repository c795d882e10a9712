"""Traversals of the IR: which statements a block holds, and what each reads and assigns."""

from collections.abc import Iterator

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.fields import OPERANDS, TARGETS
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


def blocks(statement: n.Stmt) -> tuple[n.Block, ...]:
    """Those directly inside the statement."""
    if isinstance(statement, n.If):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, n.Loop) else ()


def all_blocks(body: n.Block) -> Iterator[tuple[n.Stmt | None, int, n.Block]]:
    """The body and every block in it, each with the statement that holds it and its place in that."""
    yield None, 0, body
    for statement in statements(body):
        for arm, block in enumerate(blocks(statement)):
            yield statement, arm, block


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
    for name in TARGETS[type(statement)]:
        assigned: n.Var | tuple[n.Var, ...] = getattr(statement, name)
        return assigned if isinstance(assigned, tuple) else (assigned,)
    return ()


def changed_in_part(statement: n.Stmt) -> n.Var | None:
    """The local aggregate that the statement writes into."""
    if isinstance(statement, n.Store | n.Push | n.Take) and isinstance(statement.place.root, n.Var):
        return statement.place.root
    return statement.items if isinstance(statement, n.Append | n.Pop) else None


def place_of(statement: n.Stmt) -> n.Place | None:
    node = statement.value if isinstance(statement, n.Assign) else statement
    return (
        node.place if isinstance(node, n.Load | n.Contains | n.Store | n.Delete | n.Push | n.Take) else None
    )


def operands(node: n.Stmt | n.Expr | n.Place | n.Step) -> tuple[n.Atom, ...]:
    """The atoms that the node itself needs, with any local that it writes into or releases."""
    if isinstance(node, n.Var | n.Const):
        return (node,)
    found: tuple[n.Atom, ...] = ()
    for name in OPERANDS[type(node)]:
        part = getattr(node, name)
        for each in part if isinstance(part, tuple) else (part,):
            found += operands(each)
    return found


def locals_of(function: Function) -> tuple[n.Var, ...]:
    """The parameters, and then the other locals in order of first assignment."""
    assigned = (var for statement in statements(function.body) for var in targets(statement))
    return tuple(dict.fromkeys((*function.params, *assigned)))


def used_types(module: Module) -> tuple[t.Type, ...]:
    """The types of the module's state, events, signatures and atoms."""
    used = [variable.type for variable in module.state]
    used += [field.type for event in module.events for field in event.fields]
    for function in module.functions:
        used += [*(param.type for param in function.params), *function.results]
        for statement in statements(function.body):
            used += [atom.type for atom in (*targets(statement), *operands(statement))]
    return tuple(dict.fromkeys(used))


def named_types(module: Module) -> tuple[t.StructType | t.EnumType, ...]:
    """Every struct and enum that the module uses, each after those that it contains."""
    found = (part for type_ in used_types(module) for part in t.parts(type_))
    return tuple(dict.fromkeys(part for part in found if isinstance(part, t.StructType | t.EnumType)))


def maps_tested_for_presence(module: Module) -> frozenset[str]:
    """The state variables on which the contract uses `in`."""
    return frozenset(
        statement.value.place.root.name
        for function in module.functions
        for statement in statements(function.body)
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.Contains)
    )
