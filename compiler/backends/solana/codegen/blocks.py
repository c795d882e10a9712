"""Copies, clears and compares values that live in memory."""

from collections.abc import Iterator
from typing import Final

from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Word

Block = Memory | bytes
"""A value in memory, or the packed form of a constant."""

MAX_INLINE_BYTES: Final = 64
"""Beyond this, a syscall is cheaper than loads and stores."""


def pieces(size: int) -> Iterator[tuple[int, int]]:
    """Offsets and widths that cover `size` bytes. The last piece may overlap the one before."""
    if size:
        width = min(8, 1 << size.bit_length() - 1)
        yield from ((offset, width) for offset in range(0, size - width, width))
        yield size - width, width


def piece(code: Code, block: Block, offset: int, width: int = 8) -> Word:
    if isinstance(block, bytes):
        return int.from_bytes(block[offset : offset + width], "little")
    return 0 if block.at(offset - offset % 8) in code.zero_limbs else code.load(block.at(offset), width)


def small_constant(block: Block) -> int:
    """The integer, if it is a constant that an instruction can hold. Otherwise zero."""
    number = int.from_bytes(block, "little") if isinstance(block, bytes) else 0
    return number if number < 1 << 31 else 0


def copy(code: Code, target: Memory, source: Block, size: int) -> None:
    """The two are the same bytes or do not overlap. A constant is small, or zeros."""
    if target == source:
        return
    if isinstance(source, bytes) and not any(source):
        clear(code, target, size)
    elif isinstance(source, bytes) or size <= MAX_INLINE_BYTES:
        for offset, width in pieces(size):
            code.store(target.at(offset), piece(code, source, offset, width), width)
    else:
        code.call("sol_memmove_", target, source, size, size=size)


def clear(code: Code, target: Memory, size: int) -> None:
    if size > 2 * MAX_INLINE_BYTES:
        code.call("sol_memset_", target, 0, size, size=size)
    else:
        for offset, width in pieces(size):
            code.store(target.at(offset), 0, width)


def jump_if_different(code: Code, left: Block, right: Block, size: int, label: str) -> None:
    if size > MAX_INLINE_BYTES and isinstance(left, Memory) and isinstance(right, Memory):
        code.call("sol_memcmp_", left, right, size, order := code.slot(4), size=size)
        code.branch("jne", code.load(order, 4), 0, label)
    else:
        for offset, width in pieces(size):
            code.branch("jne", piece(code, left, offset, width), piece(code, right, offset, width), label)


def jump_unless_zero(code: Code, block: Block, start: int, stop: int, label: str | None) -> None:
    if label:
        for at in range(start, stop, 8):
            code.branch("jne", piece(code, block, at), 0, label)


def slices(code: Code, parts: list[tuple[Memory, Word]]) -> Memory:
    """A table of addresses and lengths, as syscalls take it."""
    put_slices(code, table := code.slot(16 * len(parts)), parts)
    return table


def put_slices(code: Code, table: Memory, parts: list[tuple[Memory, Word]]) -> None:
    for position, (memory, length) in enumerate(parts):
        code.store(table.at(16 * position), code.address(memory))
        code.store(table.at(16 * position + 8), length)
