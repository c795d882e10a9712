"""Folds statements into the comparison, the branch or the address that they serve."""

from collections import Counter
from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.solana.codegen.borrowing import Reads
from proofforge.compiler.backends.solana.planning.aliases import Aliases
from proofforge.compiler.backends.solana.syntax.instructions import OPPOSITE
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk

_SIGNS: Final = {n.BinaryOp.ADD: 1, n.BinaryOp.SUB: -1}
_ONE: Final = n.Const(1, t.U64)


def fused(block: n.Block, reads: Reads) -> n.Block:
    """The result may order two hashes, which the IR does only through their integers."""
    kept: list[n.Stmt] = []
    for statement in block:
        if isinstance(statement, n.Assign):
            count, value = _folded(statement.value, kept[-2:], reads)
            kept[len(kept) - count :] = [replace(statement, value=value) if count else statement]
        else:
            kept.append(statement)
    return tuple(kept)


def _folded(value: n.Expr, before: list[n.Stmt], reads: Reads) -> tuple[int, n.Expr]:
    """How many of the statements just before it the value takes in, and what it then is."""

    def given(operand: n.Atom, statement: n.Stmt) -> n.Expr | None:
        if isinstance(statement, n.Assign) and statement.target == operand:
            return statement.value if reads.counts[statement.target.name] == 1 else None
        return None

    if isinstance(value, n.Compare) and len(before) == 2:
        a, b = map(given, (value.left, value.right), before)
        if isinstance(a, n.ToInt) and isinstance(b, n.ToInt) and a.operand.type == b.operand.type == t.HASH:
            return 2, replace(value, left=a.operand, right=b.operand)
    if (
        isinstance(value, n.Not)
        and before
        and isinstance(test := given(value.operand, before[-1]), n.Compare)
    ):
        return 1, replace(test, op=n.CompareOp(OPPOSITE[f"j{test.op.value}"].removeprefix("j")))
    return 0, value


def neighbours(aliases: Aliases, reads: Reads) -> dict[str, tuple[n.Atom, int]]:
    """The locals that only index, unchecked, the item before or after another's: that index, and the step."""
    places = filter(None, map(walk.place_of, aliases.statements))
    steps = (step for place in places for step in place.path if isinstance(step, n.Index))
    indexes = Counter(aliases.origin(step.index) for step in steps if not step.checked)
    found: dict[str, tuple[n.Atom, int]] = {}
    for statement in aliases.statements:
        if not isinstance(statement, n.Assign) or not isinstance(sum_ := statement.value, n.Binary):
            continue
        index, base = statement.target, sum_.left
        if isinstance(base, n.Var) and not sum_.checked and sum_.op in _SIGNS and sum_.right == _ONE:
            is_steady = {index.name, base.name} <= aliases.steady
            if is_steady and indexes[index] == reads.counts[index.name]:
                found[index.name] = base, _SIGNS[sum_.op]
    return found


def setting(flag: n.Var, branch: n.If) -> n.If:
    """Each arm first gives the flag the value that led there, so that the branch need not read it."""

    def arm(value: bool, block: n.Block) -> n.Block:
        return n.Assign(flag, n.Const(value, t.BOOL), span=branch.span), *block

    return replace(branch, then=arm(True, branch.then), otherwise=arm(False, branch.otherwise))
