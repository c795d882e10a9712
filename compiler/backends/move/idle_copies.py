"""Drops copies of a value into a local that holds it already.

Sui's compiler removes such a copy late, and panics if that leaves a branch empty.
"""

from dataclasses import replace

from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite


def without_idle_copies(body: n.Block) -> n.Block:
    return _swept(rewrite.expand(body, _settled))


def _settled(statement: n.Stmt) -> n.Block:
    """A choice between copies, on a constant, is the one copy to Sui's compiler too."""
    if isinstance(statement, n.If) and isinstance(statement.condition, n.Const):
        inner = statement.then + statement.otherwise
        if all(isinstance(each, n.Assign) and isinstance(each.value, n.Var | n.Const) for each in inner):
            return statement.then if statement.condition.value else statement.otherwise
    return (statement,)


def _swept(block: n.Block) -> n.Block:
    kept: list[n.Stmt] = []
    held: dict[n.Var, object] = {}
    """What each local holds, in the current run of assignments."""
    for statement in block:
        if isinstance(statement, n.Assign) and isinstance(statement.value, n.Var):
            value = held.setdefault(statement.value, object())
            if held.get(statement.target) is value:
                continue
            held[statement.target] = value
        elif isinstance(statement, n.Assign):
            held.pop(statement.target, None)
        else:
            held.clear()
        if isinstance(statement, n.If):
            statement = replace(statement, then=_swept(statement.then), otherwise=_swept(statement.otherwise))
        elif isinstance(statement, n.Loop):
            statement = replace(statement, body=_swept(statement.body))
        kept.append(statement)
    return tuple(kept)
