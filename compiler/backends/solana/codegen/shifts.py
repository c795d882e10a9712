"""Shifts of u128 and u256, limb by limb. The result may lie where the value does."""

from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.blocks import Block, piece
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word


def shift(
    code: Code, result: Memory, value: Block, count: Word, size: int, left: bool, overflow: str | None
) -> None:
    def by(skipped: int, bits: Word) -> None:
        if left:
            _left(code, result, value, size, skipped, bits, overflow)
        else:
            _right(code, result, value, size, skipped, bits)

    if isinstance(count, int):
        by(min(count // 64 * 8, size), count % 64)
        return
    # The VM takes a count modulo 64, so only the whole limbs need code of their own.
    done = code.label("shifted")
    for skipped in range(0, size, 8):
        with code.unless("jge", count, 8 * skipped + 64):
            by(skipped, count)
            code.jump(done)
    by(size, 0)
    code.place(done)


def _left(
    code: Code, result: Memory, value: Block, size: int, skipped: int, bits: Word, overflow: str | None
) -> None:
    kept, rest = size - skipped, _complement(code, bits)
    blocks.jump_unless_zero(code, value, kept, size, overflow)
    if overflow and kept and bits != 0:
        code.branch("jne", _pushed_out(code, "rsh64", piece(code, value, kept - 8), rest), 0, overflow)
    for at in range(kept - 8, -8, -8):
        below = piece(code, value, at - 8) if at and bits != 0 else 0
        limb = _joined(code, "lsh64", piece(code, value, at), bits, _pushed_out(code, "rsh64", below, rest))
        code.store(result.at(at + skipped), limb)
    blocks.clear(code, result, skipped)


def _right(code: Code, result: Memory, value: Block, size: int, skipped: int, bits: Word) -> None:
    rest = _complement(code, bits)
    for at in range(skipped, size, 8):
        above = piece(code, value, at + 8) if at + 8 < size and bits != 0 else 0
        limb = _joined(code, "rsh64", piece(code, value, at), bits, _pushed_out(code, "lsh64", above, rest))
        code.store(result.at(at - skipped), limb)
    blocks.clear(code, result.at(size - skipped), skipped)


def _complement(code: Code, bits: Word) -> Word:
    """63 less the count, as the VM takes both."""
    return bits ^ 63 if isinstance(bits, int) else code.compute("xor64", bits, 63)


def _pushed_out(code: Code, op: str, limb: Word, rest: Word) -> Word:
    """The bits that leave a limb, where they enter the next."""
    if limb == 0:
        return 0
    if isinstance(rest, Register):  # In two steps, since a shift by 64 would shift by 0.
        return code.update(op, code.compute(op, limb, 1), rest)
    return code.compute(op, limb, rest + 1)


def _joined(code: Code, op: str, limb: Word, bits: Word, entering: Word) -> Word:
    if limb == 0:
        return entering
    shifted = limb if bits == 0 else code.compute(op, limb, bits)
    return shifted if entering == 0 else code.compute("or64", shifted, entering)
