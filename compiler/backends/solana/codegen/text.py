"""Operations on strings and bytes, hashes, and signatures."""

from collections.abc import Sequence
from typing import Final

from proofforge.compiler import capabilities
from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.blocks import Block, piece
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning.layout import LENGTH_BYTES, is_text, is_word, size_of
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.failures import BAD_SIGNATURE, OUT_OF_BOUNDS
from proofforge.compiler.ir import nodes as n

_SLICE_BYTES: Final = 20
"""A slice of a hash's input costs as much as this many bytes at least."""
_KEY_BYTES: Final = 64
_ETHEREUM_ADDRESS_BYTES: Final = 20


def length(scope: Scope, text: Block) -> Word:
    return piece(scope.code, text, 0, LENGTH_BYTES)


def widen(scope: Scope, target: n.Var, operand: n.Atom) -> None:
    scope.write(result := scope.memory_for(target), operand)
    kept = size_of(operand.type)
    blocks.clear(scope.code, result.at(kept), size_of(target.type) - kept)


def byte_at(scope: Scope, target: n.Var, expression: n.ByteAt) -> None:
    code, text, index = scope.code, scope.memory(expression.operand), scope.word(expression.index)
    if expression.checked:
        code.branch("jge", index, length(scope, text), scope.fail(OUT_OF_BOUNDS))
    if isinstance(index, int):
        index = min(index, size_of(expression.operand.type))
    scope.read(target, code.indexed(text.at(LENGTH_BYTES), index))


def slice_of(scope: Scope, target: n.Var, expression: n.Slice) -> None:
    code, text, size = scope.code, scope.memory(expression.operand), size_of(target.type)
    stop = _least(scope, scope.word(expression.stop), length(scope, text))
    start = _least(scope, scope.word(expression.start), stop)
    count = code.compute("sub64", stop, start)
    result = code.slot(size) if expression.operand == target else scope.memory_for(target)
    blocks.clear(code, result, size)
    code.store(result, count, LENGTH_BYTES)
    source = code.indexed(text.at(LENGTH_BYTES), start)
    code.call("sol_memmove_", result.at(LENGTH_BYTES), source, count, size=size)
    blocks.copy(code, scope.memory_for(target), result, size)


def to_integer(scope: Scope, target: n.Var, operand: n.Atom) -> None:
    code, result = scope.code, scope.memory_for(target)
    if isinstance(operand.type, t.BytesType):
        text = scope.memory(operand)
        blocks.clear(code, result, 32)
        arguments = (result, text.at(LENGTH_BYTES), length(scope, text))
        code.call("read_big_endian", *arguments, may_fail=True, size=operand.type.capacity)
    else:
        _reverse(scope, result, operand)


def jump_if_ordered(code: Code, op: str, left: Block, right: Block, size: int, label: str) -> None:
    """Of hashes, as big-endian integers. Only the first words that differ are turned round."""
    mine, theirs, different = code.register(), code.register(), code.label("different")
    for at in range(0, size, 8):
        for word, block in ((mine, left), (theirs, right)):
            if isinstance(block, Memory):
                code.load(block.at(at), target=word)
            else:
                code.move(word, piece(code, block, at))
        if at < size - 8:
            code.branch("jne", mine, theirs, different)
    code.place(different)
    code.branch(op, code.update("be64", mine), code.update("be64", theirs), label)


def digest(scope: Scope, target: n.Var, expression: n.HashOf) -> None:
    """Fixed-size neighbours share a slice, because each slice is paid for.

    Hashes are long and need no turning round, so if there are only such, each is read where it lies.
    """
    code = scope.code
    fixed = [item.type for item in expression.items if not is_text(item.type)]
    in_place = all(type_ == t.HASH for type_ in fixed)
    joined = code.slot(0 if in_place else sum(map(size_of, fixed)))
    parts: list[tuple[Memory, Word]] = []
    start = end = 0
    for item in expression.items:
        if is_text(item.type):
            text = scope.memory(item)
            parts += (joined.at(start), end - start), (text.at(LENGTH_BYTES), length(scope, text))
            start = end
        elif in_place:
            parts.append((scope.memory(item), size_of(item.type)))
        else:
            _write_big_endian(scope, joined.at(end), item)
            end += size_of(item.type)
    parts = [part for part in (*parts, (joined.at(start), end - start)) if part[1] != 0]
    syscall = scope.unit.syscall(capabilities.HASH, list(n.Algorithm).index(expression.algorithm))
    size = sum(size_of(item.type) for item in expression.items) + _SLICE_BYTES * len(parts)
    code.call(syscall, blocks.slices(code, parts), len(parts), scope.memory_for(target), size=size)


def join(scope: Scope, target: n.Var, items: Sequence[n.Atom]) -> None:
    """The result has room for every text at its longest, so padding is copied and then written over."""
    code, size = scope.code, size_of(target.type)
    result = code.slot(size) if target in items else scope.memory_for(target)
    blocks.clear(code, result, size)
    fixed = 0
    varying: Word = 0
    for item in items:
        end = code.indexed(result.at(LENGTH_BYTES + fixed), varying)
        if is_text(item.type):
            text = scope.memory(item)
            blocks.copy(code, end, text.at(LENGTH_BYTES), size_of(item.type) - LENGTH_BYTES)
            varying = code.compute("add64", length(scope, text), varying)
        else:
            _write_big_endian(scope, end, item)
            fixed += size_of(item.type)
    code.store(result, code.compute("add64", varying, fixed), LENGTH_BYTES)
    blocks.copy(code, scope.memory_for(target), result, size)


def recover(scope: Scope, target: n.Var, expression: n.NativeRecover) -> None:
    code = scope.code
    recovery, keccak = (scope.unit.syscall(capabilities.SECP256K1, at) for at in range(2))
    message, hashed, key = scope.memory(expression.message), code.slot(32), code.slot(_KEY_BYTES)
    whole = blocks.slices(code, [(message.at(LENGTH_BYTES), length(scope, message))])
    code.call(keccak, whole, 1, hashed, size=size_of(expression.message.type) + _SLICE_BYTES)
    compact = scope.memory(expression.compact).at(LENGTH_BYTES)
    code.call(
        recovery, hashed, scope.word(expression.parity), compact, key, result=(error := code.register())
    )
    code.branch("jne", error, 0, scope.fail(BAD_SIGNATURE))
    signer = scope.memory_for(target)
    code.call(keccak, blocks.slices(code, [(key, _KEY_BYTES)]), 1, signer, size=_KEY_BYTES)
    blocks.clear(code, signer, 32 - _ETHEREUM_ADDRESS_BYTES)


def _write_big_endian(scope: Scope, target: Memory, atom: n.Atom) -> None:
    if isinstance(atom.type, t.IntType) and atom.type.bits > 8:
        _reverse(scope, target, atom)
    else:
        scope.write(target, atom)


def _least(scope: Scope, left: Word, right: Word) -> Register:
    least = scope.code.copy(left)
    with scope.code.unless("jle", least, right):
        scope.code.move(least, right)
    return least


def _reverse(scope: Scope, target: Memory, atom: n.Atom) -> None:
    code, size = scope.code, size_of(atom.type)
    if is_word(atom.type):
        code.store(target, code.update(f"be{8 * size}", code.copy(scope.word(atom))), size)
        return
    source = scope.block(atom)
    for at in range(0, size, 8):
        code.store(target.at(size - 8 - at), code.update("be64", code.in_register(piece(code, source, at))))
