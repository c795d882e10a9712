"""Threads jumps: moves the test of a flag into the branches that set it, most of which know the answer.

`and`, `or` and chained comparisons leave such flags.
"""

from dataclasses import replace

from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Module

_MOST_ADDED = 2
"""Statements."""
_MOST_DEPTH = 8


def thread_jumps(module: Module) -> Module:
    return rewrite.with_bodies(module, lambda function: _block(function.body))


def _block(block: n.Block) -> n.Block:
    result: list[n.Stmt] = []
    for statement in block:
        if isinstance(statement, n.If):
            statement = replace(statement, then=_block(statement.then), otherwise=_block(statement.otherwise))
        elif isinstance(statement, n.Loop):
            statement = replace(statement, body=_block(statement.body))
        result[-1:] = _joined(result[-1], statement) if result else (statement,)
        if not walk.falls_through(tuple(result[-1:])):
            break
    return tuple(result)


def _joined(first: n.Stmt, second: n.Stmt) -> n.Block:
    if isinstance(first, n.If) and isinstance(second, n.If | n.Assert):
        placed: list[n.Block] = []
        threaded = _after((first,), second, None, placed, _MOST_DEPTH)
        undecided = sum(len(block) == 1 and block[0] is second for block in placed)
        if undecided <= 1 < len(placed) and sum(map(_size, placed)) <= _size((second,)) + _MOST_ADDED:
            return threaded
    return first, second


def _size(block: n.Block) -> int:
    return sum(1 for _ in walk.statements(block))


def _after(
    block: n.Block, test: n.If | n.Assert, known: bool | None, placed: list[n.Block], depth: int
) -> n.Block:
    """The block with the test, or its outcome, at each of its ends. `known` is the flag before the block."""
    if not walk.falls_through(block):
        return block
    last = block[-1] if block and depth and isinstance(block[-1], n.If) else None
    for statement in block[: len(block) - (last is not None)]:
        if any(test.condition in walk.targets(inner) for inner in walk.statements((statement,))):
            value = statement.value if isinstance(statement, n.Assign) else None
            known = bool(value.value) if isinstance(value, n.Const) else None
    if isinstance(last, n.If):
        decides = last.condition == test.condition
        then = _after(last.then, test, True if decides else known, placed, depth - 1)
        otherwise = _after(last.otherwise, test, False if decides else known, placed, depth - 1)
        return (*block[:-1], *_branch(replace(last, then=then, otherwise=otherwise)))
    if known is None:
        placed.append((test,))
    elif isinstance(test, n.If):
        placed.append(test.then if known else test.otherwise)
    else:
        placed.append(() if known else (n.Fail(test.failure, span=test.span),))
    return block + placed[-1]


def _branch(branch: n.If) -> n.Block:
    if len(branch.otherwise) == 1 and isinstance(failing := branch.otherwise[0], n.Fail):
        return (n.Assert(branch.condition, failing.failure, span=failing.span), *branch.then)
    return (branch,)
