"""Turns division and remainder by a power of two into a shift and a mask."""

from dataclasses import replace

from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.module import Module


def reduce_strength(module: Module) -> Module:
    return rewrite.with_bodies(module, lambda function: rewrite.expand(function.body, _cheaper))


def _cheaper(statement: n.Stmt) -> n.Block:
    match statement:
        case n.Assign(_, n.Binary(op, left, n.Const(int(divisor), t.IntType())) as division):
            if op in (n.BinaryOp.DIV, n.BinaryOp.MOD) and divisor.bit_count() == 1:
                if op is n.BinaryOp.DIV:
                    cheaper = replace(
                        division, op=n.BinaryOp.SHR, right=n.Const(divisor.bit_length() - 1, t.U64)
                    )
                else:
                    cheaper = replace(division, op=n.BinaryOp.AND, right=n.Const(divisor - 1, left.type))
                return (replace(statement, value=cheaper),)
    return (statement,)
