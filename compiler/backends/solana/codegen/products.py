"""Multiplication beyond 64 bits. sBPF has no high multiplication, so it works on 32-bit digits."""

from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.blocks import Block, piece
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.codegen.words import jump_if_product_overflows
from proofforge.compiler.backends.solana.planning.layout import size_of
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word
from proofforge.compiler.ir import nodes as n


def multiply(scope: Scope, result: Memory, left: n.Atom, right: n.Atom, overflow: str | None) -> None:
    """The result may lie where a factor does."""
    code, size = scope.code, size_of(left.type)
    if isinstance(scope.value(left), n.Const):
        left, right = right, left
    a, b = scope.block(left), scope.block(right)
    if digit := blocks.small_constant(b):
        _by_digit(code, result, a, digit, size, overflow)
    elif size == 16:
        _two_limbs(scope, result, a, b, overflow)
    elif overflow and left == right:
        jump_unless_halves(scope, left, right, overflow)
        of_halves(scope, left, right, result)
    else:
        jump_unless_halves(scope, left, right, long := code.label("long"))
        of_halves(scope, left, right, result)
        with code.cold(long):
            blocks.jump_unless_zero(code, product := whole(scope, left, right), size, 2 * size, overflow)
            blocks.copy(code, result, product, size)


def jump_unless_halves(scope: Scope, left: n.Atom, right: n.Atom, label: str) -> None:
    """Goes on if both factors fit in 128 bits."""
    for factor in dict.fromkeys((left, right)):
        blocks.jump_unless_zero(scope.code, scope.block(factor), 16, size_of(factor.type), label)


def of_halves(scope: Scope, left: n.Atom, right: n.Atom, product: Memory | None = None) -> Memory:
    """The 256-bit product of the factors' low 128 bits."""
    product = product or scope.code.slot(32)
    scope.code.call("multiply_two_limbs", product, scope.memory(left), scope.memory(right), size=16)
    return product


def whole(scope: Scope, left: n.Atom, right: n.Atom) -> Memory:
    """The product, at twice the factors' size."""
    size = size_of(left.type)
    product = scope.code.slot(2 * size)
    scope.code.call("wide_multiply", product, scope.memory(left), scope.memory(right), size, size=size)
    return product


def high_word(code: Code, left: Word, right: Word) -> Register:
    def digits(word: Word) -> tuple[Word, Word]:
        if isinstance(word, int):
            return word & 0xFFFF_FFFF, word >> 32
        return _low_digit(code, word), code.compute("rsh64", word, 32)

    return _high_word(code, *digits(left), *digits(right))


def _high_word(code: Code, a0: Word, a1: Word, b0: Word, b1: Word) -> Register:
    """Each product starts from a digit that is not needed again, and so takes its register."""
    carry = code.update("rsh64", code.compute("mul64", a0, b0), 32)
    high = code.update(
        "add64", code.compute("mul64", *((a1, b0) if isinstance(b0, int) else (b0, a1))), carry
    )
    if b1 == 0:
        return code.update("rsh64", high, 32)
    middle = code.update("add64", code.compute("mul64", a0, b1), _low_digit(code, high))
    code.update("add64", code.update("rsh64", high, 32), code.update("rsh64", middle, 32))
    return code.update("add64", high, code.compute("mul64", a1, b1))


def _low_digit(code: Code, word: Register) -> Register:
    return code.update("mov32", code.register(), word)


def _two_limbs(scope: Scope, result: Memory, left: Block, right: Block, overflow: str | None) -> None:
    code = scope.code
    high = _high_word(code, *(piece(code, factor, at, 4) for factor in (left, right) for at in (0, 4)))
    for one, other in ((left, right), (right, left)):
        if (top := piece(code, one, 8)) == 0:
            continue
        with code.unless("jeq", top, 0):
            factor = piece(code, other, 0)
            if overflow:
                if one is left:
                    code.branch("jne", piece(code, other, 8), 0, overflow)
                jump_if_product_overflows(scope, factor, top, overflow, nonzero=True)
            code.update("add64", high, cross := code.compute("mul64", top, factor))
            if overflow:
                code.branch("jlt", high, cross, overflow)
    code.store(result, code.compute("mul64", piece(code, left, 0), piece(code, right, 0)))
    code.store(result.at(8), high)


def _by_digit(code: Code, result: Memory, value: Block, digit: int, size: int, overflow: str | None) -> None:
    carry: Register | None = None
    for at in range(0, size, 4):
        product = code.compute("mul64", piece(code, value, at, 4), digit)
        carry = code.update("add64", product, carry) if carry else product
        code.store(result.at(at), carry, 4)
        if overflow or at + 4 < size:
            code.update("rsh64", carry, 32)
    if overflow and carry:
        code.branch("jne", carry, 0, overflow)
