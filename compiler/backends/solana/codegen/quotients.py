"""Division beyond 64 bits. The shorter the divisor, the cheaper the way that it takes."""

from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.blocks import Block, piece
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning.layout import size_of
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word
from proofforge.compiler.contract.failures import DIVISION_BY_ZERO
from proofforge.compiler.ir import nodes as n


def divide(
    scope: Scope,
    dividend: Block,
    size: int,
    divisor: n.Atom,
    quotient: Memory | None,
    remainder: Memory | None,
) -> None:
    """The quotient has the dividend's size and the remainder the divisor's. Either may lie on an operand."""
    code, limbs, divisor_size = scope.code, scope.block(divisor), size_of(divisor.type)

    def by_word() -> None:
        code.branch("jeq", word := piece(code, limbs, 0), 0, scope.fail(DIVISION_BY_ZERO))
        if digit := blocks.small_constant(limbs):
            rest = _by_digit(code, quotient, dividend, digit, size)
        elif size == 16:
            rest = _two_limbs(code, quotient, dividend, code.in_register(word), remainder is not None)
        else:
            arguments = (quotient or code.slot(size), scope.in_memory(dividend), word, size)
            code.call("divide_by_word", *arguments, result=(rest := code.register()), size=size)
        if remainder:
            code.store(remainder, rest)
            blocks.clear(code, remainder.at(8), divisor_size - 8)

    def by_limbs(used: int) -> None:
        operands = (work := code.slot(size + used), scope.in_memory(dividend), scope.memory(divisor))
        if size == 16:
            code.call("divide_two_limbs", *operands, size=size)
        elif used == 16:
            blocks.clear(code, work, size)
            code.call("divide_by_two_limbs", *operands, size, size=size)
        else:
            code.call("wide_divide", *operands, size, used, size=size)
        if quotient:
            blocks.copy(code, quotient, work, size)
        if remainder:
            blocks.copy(code, remainder, work.at(size), used)
            blocks.clear(code, remainder.at(used), divisor_size - used)

    if isinstance(limbs, bytes):
        if any(limbs[8:]):
            by_limbs(divisor_size if any(limbs[16:]) else 16)
        else:
            by_word()
        return
    two_limbs, longer = code.label("two_limbs"), code.label("longer")
    blocks.jump_unless_zero(code, limbs, 16, divisor_size, longer)
    blocks.jump_unless_zero(code, limbs, 8, 16, two_limbs)
    by_word()
    with code.cold(two_limbs):
        by_limbs(16)
    if divisor_size > 16:
        with code.cold(longer):
            by_limbs(divisor_size)


def _two_limbs(
    code: Code, quotient: Memory | None, dividend: Block, divisor: Register, wants_rest: bool
) -> Register:
    """Gives the remainder, if it is wanted."""
    low, high = code.in_register(piece(code, dividend, 0)), piece(code, dividend, 8)
    if quotient:
        code.store(quotient.at(8), code.compute("div64", high, divisor))
    carried = code.compute("mod64", high, divisor)
    code.branch("jne", carried, 0, two_words := code.label("carried"))
    word = code.compute("div64", low, divisor)
    with code.cold(two_words):
        code.call("divide_words", carried, low, divisor, result=word)
    if quotient:
        code.store(quotient, word)
    return code.update("sub64", low, code.update("mul64", word, divisor)) if wants_rest else low


def _by_digit(code: Code, quotient: Memory | None, dividend: Block, divisor: int, size: int) -> Register:
    """Gives the remainder. The top limb has none from above, so it is divided whole."""
    rest = code.in_register(piece(code, dividend, size - 8))
    for at in range(size - 8, -4, -4):
        width = 8 if at == size - 8 else 4
        if width == 4:
            digit: Word = piece(code, dividend, at, 4)
            code.update("or64", code.update("lsh64", rest, 32), digit)
        if quotient:
            code.store(quotient.at(at), code.compute("div64", rest, divisor), width)
        code.update("mod64", rest, divisor)
    return rest
