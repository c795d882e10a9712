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

    def read_once(*values: n.Var) -> bool:
        return all(reads.counts[each.name] == 1 for each in values)

    kept: list[n.Stmt] = []
    for statement in block:
        kept.append(statement)
        match kept[-3:]:
            case [
                n.Assign(target=a, value=n.ToInt(operand=left)),
                n.Assign(target=b, value=n.ToInt(operand=right)),
                n.Assign(value=n.Compare() as test) as last,
            ] if (test.left, test.right) == (a, b) and read_once(a, b) and left.type == right.type == t.HASH:
                kept[-3:] = [replace(last, value=replace(test, left=left, right=right))]
            case [
                *_,
                n.Assign(target=a, value=n.Compare() as test),
                n.Assign(value=n.Not(operand=negated)) as last,
            ] if negated == a and read_once(a):
                opposite = n.CompareOp(OPPOSITE[f"j{test.op.value}"].removeprefix("j"))
                kept[-2:] = [replace(last, value=replace(test, op=opposite))]
    return tuple(kept)


def neighbours(aliases: Aliases, reads: Reads) -> dict[str, tuple[n.Atom, int]]:
    """The locals that only index, unchecked, the item before or after another's: that index, and the step."""
    places = filter(None, map(walk.place_of, aliases.statements))
    steps = (step for place in places for step in place.path if isinstance(step, n.Index))
    indexes = Counter(aliases.origin(step.index) for step in steps if not step.checked)
    found: dict[str, tuple[n.Atom, int]] = {}
    for statement in aliases.statements:
        match statement:
            case n.Assign(target=index, value=n.Binary(op=op, left=n.Var() as base, checked=False) as sum_):
                is_next = op in _SIGNS and sum_.right == _ONE and {index.name, base.name} <= aliases.steady
                if is_next and indexes[index] == reads.counts[index.name]:
                    found[index.name] = base, _SIGNS[op]
    return found


def setting(flag: n.Var, branch: n.If) -> n.If:
    """Each arm first gives the flag the value that led there, so that the branch need not read it."""

    def arm(value: bool, block: n.Block) -> n.Block:
        return n.Assign(flag, n.Const(value, t.BOOL), span=branch.span), *block

    return replace(branch, then=arm(True, branch.then), otherwise=arm(False, branch.otherwise))
