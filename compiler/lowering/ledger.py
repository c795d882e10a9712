"""Spells out the checks of `send`, against a ledger of what the contract was paid and has sent."""

from dataclasses import replace
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Function, Module, StateVariable
from proofforge.compiler.lowering.routines import expanded, routine

FUNDS: Final = ".funds"
_AMOUNT: Final = t.U128


def lower_payments(module: Module) -> Module:
    return with_ledger(module) if _sends(module) else module


def keeping_count(module: Module) -> Module:
    """For the successor of a build with a ledger. Even if it sends nothing, a later version may."""
    return module if _sends(module) else with_ledger(module)


def _sends(module: Module) -> bool:
    return any(isinstance(s, n.Send) for f in module.functions for s in walk.statements(f.body))


def with_ledger(module: Module) -> Module:
    # First, so that adding state in an upgrade does not move it.
    state = (StateVariable(FUNDS, _AMOUNT, span=module.span), *module.state)
    return replace(rewrite.with_bodies(module, _body), state=state)


def _body(function: Function) -> n.Block:
    names = rewrite.Names(function)

    def debited(statement: n.Stmt) -> n.Block:
        if not isinstance(statement, n.Send):
            return (statement,)
        debit = routine("ledger", "debit", _AMOUNT)
        return expanded(debit, (statement.to, statement.amount), (), names, statement.span)

    body = rewrite.expand(function.body, debited)
    if not function.payable:
        return body
    return expanded(routine("ledger", "credit", _AMOUNT), (), (), names, function.span) + body
