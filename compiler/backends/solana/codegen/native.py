"""`bit_length` and `isqrt` by 64-bit limbs, where the prelude works on the whole integer at each step."""

from collections.abc import Callable
from typing import Final

from proofforge.compiler.backends.solana.codegen import blocks, products
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning.layout import is_word, size_of
from proofforge.compiler.backends.solana.syntax.code import Code, Register, Word
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.native import NativeRoutine

_DIGIT: Final = 0xFFFF_FFFF
_NEWTON_ROUNDS: Final = 4
"""They take an error of 25% to less than one in 2**49."""


def generate(scope: Scope, routine: NativeRoutine, leave: Callable[[Word], None]) -> bool:
    """Whether it has answered for every argument. If not, the prelude's body must follow."""
    code, [argument] = scope.code, routine.params
    if routine.operation == "bit_length":
        leave(_bit_length(scope, argument))
    elif is_word(argument.type):
        leave(_word_root(code, scope.word(argument)))
    else:
        value, wider = scope.memory(argument), code.label("wider")
        blocks.jump_unless_zero(code, value, 16, size_of(argument.type), wider)
        low, high = code.load(value), code.load(value.at(8))
        with code.unless("jne", high, 0):
            leave(_word_root(code, low))
        leave(_double_root(code, high, low))
        if size_of(argument.type) > 16:
            code.place(wider)
            return False
    return True


def _bit_length(scope: Scope, argument: n.Var) -> Register:
    code, size = scope.code, size_of(argument.type)
    length = code.copy(8 * max(size - 8, 0))
    if is_word(argument.type):
        top = code.copy(scope.word(argument))
    else:
        value, found = scope.memory(argument), code.label("found")
        top = code.load(value.at(size - 8))
        for at in range(size - 16, -8, -8):
            code.branch("jne", top, 0, found)
            code.load(value.at(at), target=top)
            code.move(length, 8 * at)
        code.place(found)
    for step in (step for step in (32, 16, 8, 4, 2, 1) if step < 8 * size):
        with code.unless("jlt", top, 1 << step):
            code.update("rsh64", top, step)
            code.update("add64", length, step)
    return code.update("add64", length, top)


def _word_root(code: Code, word: Word) -> Register:
    root = code.copy(word)
    with code.unless("jeq", root, 0):
        shift = _normalize(code, root)
        code.move(root, code.update("rsh64", _normal_root(code, root), code.update("rsh64", shift, 1)))
    return root


def _double_root(code: Code, high: Register, low: Register) -> Register:
    """One step of Zimmermann's method gives the root's lower digit, or one more than that."""
    shift = _normalize(code, high)
    carried = code.update("rsh64", code.compute("rsh64", low, 1), code.compute("xor64", shift, 63))
    code.update("or64", high, carried)
    code.update("lsh64", low, shift)
    upper = _normal_root(code, high)
    rest = code.compute("sub64", high, code.compute("mul64", upper, upper))
    # Both sides of the division are halved, so that the dividend fits a word.
    lower = code.update("or64", code.update("lsh64", rest, 31), code.compute("rsh64", low, 33))
    code.update("div64", lower, upper)
    with code.unless("jle", lower, _DIGIT):
        code.move(lower, _DIGIT)
    root, fits = code.update("or64", code.update("lsh64", upper, 32), lower), code.label("fits")
    code.branch("jlt", square := products.high_word(code, root, root), high, fits)
    with code.unless("jgt", square, high):
        code.branch("jle", code.compute("mul64", root, root), low, fits)
    code.update("sub64", root, 1)
    code.place(fits)
    return code.update("rsh64", root, code.update("rsh64", shift, 1))


def _normalize(code: Code, word: Register) -> Register:
    """Shifts a word other than zero until it is 2**62 at least. Gives the count, which is even."""
    shift = code.copy(0)
    for step in (32, 16, 8, 4, 2):
        with code.unless("jge", word, 1 << 64 - step):
            code.update("lsh64", word, step)
            code.update("add64", shift, step)
    return shift


def _normal_root(code: Code, word: Register) -> Register:
    """Newton's method from the tangent at 2**64, so it never falls below the root."""
    root = code.update("add64", code.compute("rsh64", word, 33), 1 << 31)
    for _ in range(_NEWTON_ROUNDS):
        code.update("rsh64", code.update("add64", root, code.compute("div64", word, root)), 1)
    with code.unless("jge", code.compute("div64", word, root), root):
        code.update("sub64", root, 1)
    return root
