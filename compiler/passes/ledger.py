"""Spells out the checks of `send`, against a ledger of what the contract was paid and has sent.

A chain's own balance will not do: it also holds storage deposits, gas rewards and coins forced on the
contract, which differ between chains. This lowering runs at every optimisation level.
"""

from dataclasses import replace
from typing import Final

from proofforge.compiler import failures as f
from proofforge.compiler import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Function, Module, StateVariable

FUNDS: Final = n.Place(n.State(".funds", t.U128))


def add_ledger(module: Module) -> Module:
    if not any(isinstance(s, n.Send) for f in module.functions for s in walk.statements(f.body)):
        return module
    # First, so that adding state in an upgrade does not move it.
    state = (StateVariable(FUNDS.root.name, t.U128, span=module.span), *module.state)
    return replace(rewrite.with_bodies(module, _body), state=state)


def _body(function: Function) -> n.Block:
    names = rewrite.Names(function)
    body = rewrite.expand(function.body, lambda s: _debit(s, names) if isinstance(s, n.Send) else (s,))
    if not function.payable:
        return body
    paid, before, after = (names.fresh(t.U128) for _ in range(3))
    credit: n.Block = (
        n.Assign(paid, n.Env(n.EnvKey.ATTACHED_VALUE)),
        n.Assign(before, n.Load(FUNDS)),
        n.Assign(after, n.Binary(n.BinaryOp.ADD, before, paid)),
        n.Store(FUNDS, after),
    )
    return tuple(replace(statement, span=function.span) for statement in credit) + body


def _debit(send: n.Send, names: rewrite.Names) -> n.Block:
    is_set, is_other, is_covered, is_something = (names.fresh(t.BOOL) for _ in range(4))
    myself, before, after = names.fresh(t.ADDRESS), names.fresh(t.U128), names.fresh(t.U128)
    steps: n.Block = (
        n.Assign(is_set, n.Compare(n.CompareOp.NE, send.to, n.Const("", t.ADDRESS))),
        n.Assert(is_set, f.BAD_INPUT),
        n.Assign(myself, n.Env(n.EnvKey.SELF_ADDRESS)),
        n.Assign(is_other, n.Compare(n.CompareOp.NE, send.to, myself)),
        n.Assert(is_other, f.BAD_INPUT),
        n.Assign(before, n.Load(FUNDS)),
        n.Assign(is_covered, n.Compare(n.CompareOp.GE, before, send.amount)),
        n.Assert(is_covered, f.INSUFFICIENT_FUNDS),
        n.Assign(after, n.Binary(n.BinaryOp.SUB, before, send.amount, checked=False)),
        n.Store(FUNDS, after),
        n.Assign(is_something, n.Compare(n.CompareOp.NE, send.amount, n.Const(0, t.U128))),
        n.If(is_something, (replace(send, checked=False),)),
    )
    return tuple(replace(statement, span=send.span) for statement in steps)
