"""Finds the flags of `and` and `or` that need no slot, because the jump that skips can go straight on.

Yul has no `goto`, so they are written as `let flag := 1  if c { ... flag := d }  if flag { ... }`.
"""

from __future__ import annotations

from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.flow import Liveness


def short_circuits(block: y.Block, liveness: Liveness) -> dict[int, bool]:
    """By the position of each flag's `let`, the truth of the later test if the first `if` is skipped."""
    found: dict[int, bool] = {}
    for at in reversed(range(len(block) - 2)):
        match block[at], block[at + 1]:
            case y.Let((flag,), int(first)), y.If(condition, (*_, y.Assign((same,))) as body) if flag == same:
                later = (k for k in range(at + 2, len(block)) if k not in found)
                test = next((block[k] for k in later if not _is_free(block[k], liveness)), None)
                if test is None or not _is_two_way(test):
                    continue
                is_read = flag in (*y.variables(condition), *liveness.before(body[0]), *liveness.kept(test))
                if not is_read and y.operand(test) in (flag, y.call("iszero", flag)):
                    found[at] = bool(first) == (y.operand(test) == flag)
    return found


def _is_free(statement: y.Statement, liveness: Liveness) -> bool:
    """Whether it takes no instruction, since it only declares a variable or gives one a new name."""
    match statement:
        case y.Let(names, None):
            return liveness.after(statement).isdisjoint(names)
        case y.Let(_, str(source)):
            return source not in liveness.kept(statement)
    return False


def _is_two_way(statement: y.Statement) -> bool:
    return isinstance(statement, y.If) or (
        isinstance(statement, y.Switch) and [key for key, _ in statement.cases] == [0]
    )
