"""Arithmetic on u128 and u256, which live in memory as 64-bit limbs, and `mul_div` at every width."""

from typing import Final

from proofforge.compiler.backends.solana.codegen import blocks, products, quotients, shifts
from proofforge.compiler.backends.solana.codegen.blocks import Block, jump_unless_zero, piece
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.codegen.words import WRAPPING, jump_if_product_overflows
from proofforge.compiler.backends.solana.planning.layout import is_word, size_of
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.failures import DIVISION_BY_ZERO, OVERFLOW
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.nodes import BinaryOp as Op

_BITWISE: Final = {Op.AND: "and64", Op.OR: "or64", Op.XOR: "xor64"}


def binary(scope: Scope, target: n.Var, expression: n.Binary) -> None:
    """The target may be either operand, so a limb is written only once it has been read."""
    code, op, size = scope.code, expression.op, size_of(target.type)
    overflow = scope.fail(OVERFLOW) if expression.checked and op not in WRAPPING else None
    result = scope.memory_for(target)
    if op in (Op.MUL, Op.WRAPPING_MUL):
        products.multiply(scope, result, expression.left, expression.right, overflow)
    elif op in (Op.DIV, Op.MOD):
        wanted = (result, None) if op is Op.DIV else (None, result)
        quotients.divide(scope, scope.block(expression.left), size, expression.right, *wanted)
    elif op in (Op.SHL, Op.SHR):
        value, count = scope.block(expression.left), scope.word(expression.right)
        shifts.shift(code, result, value, count, size, op is Op.SHL, overflow)
    elif op is Op.POW:
        blocks.copy(code, work := code.slot(2 * size), b"\1", size)
        scope.write(work.at(size), expression.left)
        exponent = scope.word(expression.right)
        code.call("wide_power", work, work.at(size), exponent, size, may_fail=True, size=size)
        blocks.copy(code, result, work, size)
    else:
        _limb_by_limb(scope, result, expression, overflow)


def _limb_by_limb(scope: Scope, result: Memory, expression: n.Binary, overflow: str | None) -> None:
    code, op, size = scope.code, expression.op, size_of(expression.left.type)
    left, right = scope.block(expression.left), scope.block(expression.right)
    if op in _BITWISE:
        for at in range(0, size, 8):
            code.store(
                result.at(at), code.compute(_BITWISE[op], piece(code, left, at), piece(code, right, at))
            )
    elif op in (Op.MIN, Op.MAX):
        take_left, done = code.label("left"), code.label("done")
        jump_if_ordered(code, "jlt" if op is Op.MIN else "jgt", left, right, size, take_left)
        blocks.copy(code, result, right, size)
        code.jump(done)
        code.place(take_left)
        blocks.copy(code, result, left, size)
        code.place(done)
    else:
        _add_or_subtract(code, op in (Op.ADD, Op.WRAPPING_ADD), result, (left, right), size, overflow)


def jump_if_ordered(code: Code, op: str, left: Block, right: Block, size: int, label: str) -> None:
    decided = code.label("decided")
    for at in range(size - 8, 0, -8):
        mine, theirs = piece(code, left, at), piece(code, right, at)
        if mine == theirs:
            continue
        with code.rarely("jne", mine, theirs):
            code.branch(op, mine, theirs, label)
            code.jump(decided)
    code.branch(op, piece(code, left, 0), piece(code, right, 0), label)
    code.place(decided)


def convert(scope: Scope, target: n.Var, expression: n.Convert) -> None:
    code, source, wanted = scope.code, expression.operand.type, target.type
    assert isinstance(source, t.IntType) and isinstance(wanted, t.IntType)
    overflow = scope.fail(OVERFLOW) if expression.checked and wanted.bits < source.bits else None
    size = size_of(wanted)
    if is_word(source):
        low = scope.word(expression.operand)
    else:
        block = scope.block(expression.operand)
        jump_unless_zero(code, block, max(size, 8), size_of(source), overflow)
        if not is_word(wanted):
            blocks.copy(code, result := scope.memory_for(target), block, kept := min(size, size_of(source)))
            _extend(scope, target, result, kept)
            return
        low = piece(code, block, 0)
    if not is_word(wanted):
        code.store(result := scope.memory_for(target), low)
        _extend(scope, target, result, 8)
        return
    if overflow and wanted.bits < 64:
        code.branch("jgt", low, wanted.max, overflow)
    code.move(scope.register_for(target), low)


def _extend(scope: Scope, target: n.Var, result: Memory, kept: int) -> None:
    size = size_of(target.type)
    blocks.clear(scope.code, result.at(kept), size - kept)
    if target.name in scope.aliases.steady:
        scope.code.zero_limbs.update(result.at(at) for at in range(kept, size, 8))


def mul_div(scope: Scope, target: n.Var, expression: n.MulDiv) -> None:
    code, type_ = scope.code, target.type
    assert isinstance(type_, t.IntType)
    if not is_word(type_):
        _wide_mul_div(scope, target, expression)
        return
    a, b, divisor = map(scope.word, (expression.a, expression.b, expression.divisor))
    code.branch("jeq", divisor, 0, scope.fail(DIVISION_BY_ZERO))
    divisor, too_wide = divisor if divisor != 0 else 1, code.label("wide")
    if type_.bits == 64:
        jump_if_product_overflows(scope, a, b, too_wide)
    result = code.compute("mul64", a, b)
    remainder = code.compute("mod64", result, divisor) if expression.round_up else 0
    code.update("div64", result, divisor)
    with code.unless("jeq", remainder, 0):
        code.update("add64", result, 1)
    if type_.bits == 64:
        with code.cold(too_wide):
            overflow = scope.fail(OVERFLOW)
            code.branch("jge", high := products.high_word(code, a, b), divisor, overflow)
            code.call("divide_words", high, low := code.compute("mul64", a, b), divisor, result=result)
            if expression.round_up:
                with code.unless("jeq", code.compute("mul64", result, divisor), low):
                    code.branch("jeq", code.update("add64", result, 1), 0, overflow)
    elif expression.checked:
        code.branch("jgt", result, type_.max, scope.fail(OVERFLOW))
    code.move(scope.register_for(target), result)


def _wide_mul_div(scope: Scope, target: n.Var, expression: n.MulDiv) -> None:
    code, size, factors = scope.code, size_of(target.type), (expression.a, expression.b)
    overflow = scope.fail(OVERFLOW) if expression.checked else None
    result, remainder = scope.memory_for(target), code.slot(size) if expression.round_up else None

    def divide(product: Memory, length: int) -> None:
        quotient = result if length == size else product
        quotients.divide(scope, product, length, expression.divisor, quotient, remainder)
        jump_unless_zero(code, quotient, size, length, overflow)
        blocks.copy(code, result, quotient, size)

    products.jump_unless_halves(scope, *factors, long := code.label("long"))
    divide(products.of_halves(scope, *factors), 32)
    if size > 16:
        with code.cold(long):
            divide(products.whole(scope, *factors), 2 * size)
    if remainder:
        inexact, done = code.label("inexact"), code.label("done")
        jump_unless_zero(code, remainder, 0, size, inexact)
        code.jump(done)
        code.place(inexact)
        _add_or_subtract(code, True, result, (result, b"\1"), size, overflow)
        code.place(done)


def _add_or_subtract(
    code: Code, adding: bool, result: Memory, operands: tuple[Block, Block], size: int, overflow: str | None
) -> None:
    carry: Word = 0
    for at in range(0, size, 8):
        value = code.in_register(piece(code, operands[0], at))
        terms = [term for term in (piece(code, operands[1], at), carry) if term != 0]
        last = at == size - 8
        carry = code.copy(0) if terms and not last else 0
        for term in terms:
            if adding:
                code.update("add64", value, term)
            if isinstance(carry, Register):
                with code.unless("jge", value, term):
                    code.move(carry, 1)
            elif overflow:
                code.branch("jlt", value, term, overflow)
            if not adding:
                code.update("sub64", value, term)
        code.store(result.at(at), value)
