"""Replaces a branch by arithmetic, where its arms only compute and that costs no more than the jumps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from proofforge.compiler.backends.evm.codegen.words import FOLD, Word
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.backends.evm.syntax import nodes as y

_OPERATION, _JUMP_IF, _JUMP = 6, 17, 12
"""Gas, with the operands and labels that each needs."""
_KEEP_LEFT = ("add", "sub", "or", "xor")
_KEEP_RIGHT = ("shl", "shr")
"""Where the other operand is zero."""

Arm = tuple[Sequence[y.Statement], Mapping[str, Word]]
"""Its code, and the word that it leaves in each local that the branch changes."""


def select(b: Writer, condition: Word, then: Arm, otherwise: Arm) -> dict[str, Word] | None:
    """The word of each local after the branch, or None if jumps are better. `condition` is 0 or 1."""
    lets = [_computed(statement) for statement in (*then[0], *otherwise[0])]
    steps = [each for each in lets if each]
    if len(steps) < len(lets):
        return None
    facts, written = b.facts.copy(), len(b.statements)
    again: dict[Word, Word] = {}
    for name, call in steps:
        again[name] = b.op(call.name, *(again.get(arg, arg) for arg in call.args))
        if name not in b.origins:
            b.origins.pop(str(again[name]), None)  # It may wrap.
    chosen = {
        name: choose(b, condition, again.get(word, word), again.get(otherwise[1][name], otherwise[1][name]))
        for name, word in then[1].items()
    }
    has_two_arms = bool(then[0] and otherwise[0])
    with_jumps = _JUMP_IF + (_JUMP * has_two_arms + _OPERATION * (len(steps) + len(chosen))) // 2
    if _OPERATION * _needed(b.statements[written:], set(chosen.values())) <= with_jumps:
        return chosen
    b.facts = facts
    del b.statements[written:]
    return None


def _computed(statement: y.Statement) -> tuple[str, y.Call] | None:
    match statement:
        case y.Let((name,), y.Call() as call) if call.name in FOLD:
            return name, call
    return None


def _needed(statements: Sequence[y.Statement], wanted: set[Word]) -> int:
    count = 0
    for statement in reversed(statements):
        if isinstance(statement, y.Let) and statement.names[0] in wanted:
            wanted.update(y.variables(statement.value))
            count += 1
    return count


def choose(b: Writer, flag: Word, then: Word, otherwise: Word) -> Word:
    if then == otherwise:
        return then
    match b.origin(flag), b.origin(then), otherwise:
        case y.Call("lt", (int(low), x)), y.Call("lt", (same, int(high))), 0 if x == same and low < high:
            return b.op("lt", b.op("sub", x, low + 1), high - low - 1)
    if otherwise == 0 or otherwise == flag:
        return b.op("and" if b.is_flag(then) else "mul", flag, then)
    if then in (1, flag) and b.is_flag(otherwise):
        return b.op("or", flag, otherwise)
    match b.origin(then):
        case y.Call(name, (left, right)) if name in _KEEP_LEFT and left == otherwise:
            return b.op(name, left, b.op("mul", flag, right))
        case y.Call(name, (left, right)) if name in _KEEP_RIGHT and right == otherwise:
            return b.op(name, b.op("mul", flag, left), right)
    return b.op("xor", otherwise, b.op("mul", flag, b.op("xor", then, otherwise)))
