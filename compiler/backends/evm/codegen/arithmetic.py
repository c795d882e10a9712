"""Generate integer operators. Every integer is a word whose bits above its type's width are zero."""

from __future__ import annotations

from typing import assert_never

from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word
from proofforge.compiler.backends.evm.planning import abi
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.failures import DIVISION_BY_ZERO, OVERFLOW
from proofforge.compiler.contract.sizes import BORSH
from proofforge.compiler.ir.nodes import BinaryOp, CompareOp

_NEGATED = {CompareOp.NE: "eq", CompareOp.LE: "gt", CompareOp.GE: "lt"}


def compare(b: Builder, op: CompareOp, left: Word, right: Word) -> Word:
    if op in _NEGATED:
        return b.op("iszero", b.op(_NEGATED[op], left, right))
    return b.op(op.value, left, right)


def sign_extended(b: Builder, value: Word, declared: t.Type) -> Word:
    """A scalar as the ABI has it, and as Solidity hashes it for a map's key."""
    return b.op("signextend", BORSH.size(declared) - 1, value) if abi.is_extended(declared) else value


def binary(b: Builder, op: BinaryOp, left: Word, right: Word, bits: int, checked: bool) -> Word:
    most = (1 << bits) - 1
    match op:
        case BinaryOp.ADD:
            return _add(b, left, right, bits) if checked else b.op("add", left, right)
        case BinaryOp.SUB:
            return _subtract(b, left, right, bits) if checked else b.op("sub", left, right)
        case BinaryOp.MUL:
            return _multiply(b, left, right, bits) if checked else b.op("mul", left, right)
        case BinaryOp.DIV | BinaryOp.MOD:
            if checked:
                b.fail_if(b.op("iszero", right), DIVISION_BY_ZERO)
            return b.op(op.value, left, right)
        case BinaryOp.POW:
            return _power(b, left, right, most, checked)
        case BinaryOp.SHL:
            if checked:
                b.fail_if(b.op("gt", left, b.op("shr", right, most)), OVERFLOW)
            return b.op("shl", right, left)
        case BinaryOp.SHR:
            return b.op("shr", right, left)
        case BinaryOp.AND | BinaryOp.OR | BinaryOp.XOR:
            return b.op(op.value, left, right)
        case BinaryOp.MIN if 1 in (left, right):
            return b.op("lt", 0, right if left == 1 else left)
        case BinaryOp.MIN | BinaryOp.MAX:
            takes_right = b.op("lt" if op is BinaryOp.MIN else "gt", right, left)
            return b.op("xor", left, b.op("mul", b.op("xor", left, right), takes_right))
        case BinaryOp.WRAPPING_ADD | BinaryOp.WRAPPING_SUB | BinaryOp.WRAPPING_MUL:
            wrapped = b.op("and", b.op(op.removeprefix("wrapping_"), left, right), most)
            # At full width nothing else says that this difference may be larger than what it came from.
            b.origins.pop(str(wrapped), None)
            return wrapped
        case _:
            assert_never(op)


def mul_div(
    b: Builder, left: Word, right: Word, divisor: Word, bits: int, round_up: bool, checked: bool
) -> Word:
    if checked:
        b.fail_if(b.op("iszero", divisor), DIVISION_BY_ZERO)
    if bits <= 128:
        product = b.op("mul", left, right)
        quotient = b.op(
            "div", b.op("add", product, b.op("sub", divisor, 1)) if round_up else product, divisor
        )
        if checked:
            b.fail_unless_fits(quotient, bits, OVERFLOW)
        return quotient
    floor = _long_quotient(b, left, right, divisor)
    if not round_up:
        return floor
    return binary(b, BinaryOp.ADD, floor, b.op("gt", b.op("mulmod", left, right, divisor), 0), bits, checked)


def _long_quotient(b: Builder, left: Word, right: Word, divisor: Word) -> Word:
    """Most products fit a word, and then need no call. Such a one is its own remainder by `2**256 - 1`."""
    low, folded = b.op("mul", left, right), b.op("mulmod", left, right, ALL_ONES)
    quotient, is_long = b.let(b.op("div", low, divisor)), b.op("xor", folded, low)
    with b.nested() as block:
        remainder = b.op("mulmod", left, right, divisor)
        [exact] = b.call("wide_divide", remainder, folded, low, divisor, results=1)
        block.append(y.Assign((quotient,), exact))
    b.statements.append(y.If(is_long, tuple(block)))
    return quotient


def _add(b: Builder, left: Word, right: Word, bits: int) -> Word:
    total = b.op("add", left, right)
    if bits == 256:
        b.fail_if(b.op("lt", total, right if isinstance(right, int) else left), OVERFLOW)
    else:
        b.fail_unless_fits(total, bits, OVERFLOW)
    return total


def _subtract(b: Builder, left: Word, right: Word, bits: int) -> Word:
    below = b.op("lt", left, right)
    difference = b.op("sub", left, right)
    if bits == 256 or below in b.facts.zero:
        b.fail_if(below, OVERFLOW)
    else:
        b.fail_unless_fits(difference, bits, OVERFLOW)
    return difference


def _multiply(b: Builder, left: Word, right: Word, bits: int) -> Word:
    if isinstance(left, int):
        left, right = right, left
    if bits > 128 and left == right:
        b.fail_unless_fits(left, 128, OVERFLOW)
        return b.op("mul", left, left)
    if bits > 128 and isinstance(right, int):
        b.fail_if(b.op("gt", left, ALL_ONES // max(right, 1)), OVERFLOW)
    product = b.op("mul", left, right)
    if bits <= 128:
        b.fail_unless_fits(product, bits, OVERFLOW)
    elif not isinstance(right, int):
        # A product that wrapped is too small to give its factor back. Dividing by zero gives zero.
        b.fail_if(b.op("mul", b.op("lt", b.op("div", product, left), right), left), OVERFLOW)
    return product


def _power(b: Builder, base: Word, exponent: Word, most: int, checked: bool) -> Word:
    if checked and isinstance(exponent, int):
        b.fail_if(b.op("gt", base, _largest_base(exponent, most)), OVERFLOW)
    elif checked and isinstance(base, int):
        if base > 1:
            largest = next(power for power in range(257) if base ** (power + 1) > most)
            b.fail_if(b.op("gt", exponent, largest), OVERFLOW)
    elif checked:
        return b.call("checked_power", base, exponent, most, results=1)[0]
    if exponent == 2:
        return b.op("mul", base, base)
    if base == 2:
        return b.op("shl", exponent, 1)
    b.settle_checks()  # EXP charges by the length of its exponent, which must be a real u64
    return b.op("exp", base, exponent)


def _largest_base(exponent: int, most: int) -> int:
    if exponent > 256:
        return 1
    base = 0
    for bit in reversed(range(most.bit_length() // max(exponent, 1) + 1)):
        if (base | 1 << bit) ** exponent <= most:
            base |= 1 << bit
    return min(base, most)
