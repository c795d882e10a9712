"""Arithmetic on bools and on integers of up to 64 bits, which live in registers."""

from contextlib import nullcontext
from typing import Final

from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.syntax.code import Register, Word
from proofforge.compiler.backends.solana.syntax.instructions import WORD_MASK
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.failures import DIVISION_BY_ZERO, OVERFLOW
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.nodes import BinaryOp as Op

_INSTRUCTIONS: Final = {
    Op.ADD: "add64", Op.SUB: "sub64", Op.MUL: "mul64", Op.DIV: "div64", Op.MOD: "mod64",
    Op.AND: "and64", Op.OR: "or64", Op.XOR: "xor64", Op.SHL: "lsh64", Op.SHR: "rsh64",
    Op.WRAPPING_ADD: "add64", Op.WRAPPING_SUB: "sub64", Op.WRAPPING_MUL: "mul64",
}  # fmt: skip
WRAPPING: Final = frozenset({Op.WRAPPING_ADD, Op.WRAPPING_SUB, Op.WRAPPING_MUL})
_COMMUTATIVE: Final = frozenset(
    {Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.MIN, Op.MAX, Op.WRAPPING_ADD, Op.WRAPPING_MUL}
)


def binary(scope: Scope, target: n.Var, expression: n.Binary) -> None:
    left, right = scope.word(expression.left), scope.word(expression.right)
    result = scope.register_for(target)
    if expression.op in _COMMUTATIVE and (isinstance(left, int) or right == result):
        left, right = right, left
    if right == result:
        right = scope.code.copy(right)
    type_ = target.type if isinstance(target.type, t.IntType) else t.U8
    _operate(scope, expression, scope.code.move(result, left), right, type_)


def _operate(scope: Scope, expression: n.Binary, value: Register, right: Word, type_: t.IntType) -> None:
    """Changes `value`, which holds the left operand, into the result."""
    code, op, checked = scope.code, expression.op, expression.checked
    match op:
        case Op.MIN | Op.MAX:
            with code.unless("jle" if op is Op.MIN else "jge", value, right):
                code.move(value, right)
        case Op.POW:
            code.call("word_power", value, right, type_.max, result=value, may_fail=True)
        case Op.SHL | Op.SHR:
            _shift(scope, expression, value, right, type_)
        case Op.DIV | Op.MOD:
            if checked or right == 0:
                code.branch("jeq", right, 0, scope.fail(DIVISION_BY_ZERO))
            if right != 0:
                code.update(_INSTRUCTIONS[op], value, right)
        case Op.SUB if checked:
            code.branch("jlt", value, right, scope.fail(OVERFLOW))
            code.update("sub64", value, right)
        case Op.MUL if checked and type_.bits == 64:
            jump_if_product_overflows(scope, value, right, scope.fail(OVERFLOW))
            code.update("mul64", value, right)
        case _:
            code.update(_INSTRUCTIONS[op], value, right)
            if op in WRAPPING:
                _truncate(scope, value, type_)
            elif checked and op in (Op.ADD, Op.MUL):
                overflowed = ("jlt", value, right) if type_.bits == 64 else ("jgt", value, type_.max)
                code.branch(*overflowed, scope.fail(OVERFLOW))


def jump_if_product_overflows(
    scope: Scope, left: Word, right: Word, label: str, nonzero: bool = False
) -> None:
    """`nonzero` says that `right` is known not to be zero."""
    code = scope.code
    if isinstance(left, int) and isinstance(right, Register):
        left, right = right, left
    if isinstance(right, Register) and left == right:
        code.branch("jgt", left, WORD_MASK >> 32, label)
    elif isinstance(right, Register):
        with nullcontext() if nonzero else code.unless("jeq", right, 0):
            code.branch("jgt", left, code.compute("div64", WORD_MASK, right), label)
    elif right > 1:
        code.branch("jgt", left, WORD_MASK // right, label)


def _truncate(scope: Scope, value: Register, type_: t.IntType) -> None:
    if type_.bits < 64:
        scope.code.update("and64", value, type_.max)


def _shift(scope: Scope, expression: n.Binary, value: Register, count: Word, type_: t.IntType) -> None:
    """The VM takes a count modulo 64, where Python shifts every bit out."""
    code = scope.code
    guarded = expression.op is Op.SHL and expression.checked
    if isinstance(count, int):
        if guarded:
            code.branch("jgt", value, type_.max >> min(count, 64), scope.fail(OVERFLOW))
        if count < 64:
            code.update(_INSTRUCTIONS[expression.op], value, count)
        else:
            code.move(value, 0)
        return
    if guarded:
        with code.rarely("jge", count, 64):
            code.branch("jne", value, 0, scope.fail(OVERFLOW))
        code.branch("jgt", value, code.compute("rsh64", type_.max, count), scope.fail(OVERFLOW))
    elif expression.op is Op.SHR:
        with code.rarely("jge", count, 64):
            code.move(value, 0)
    code.update(_INSTRUCTIONS[expression.op], value, count)
