"""Spells out the checks of an asset's movements, against the count of what is held and issued."""

from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.module import Asset, Function, Module
from proofforge.compiler.lowering.routines import expanded, routine, with_state


def lower_holdings(module: Module) -> Module:
    """What is left of each `MoveAsset` is its unchecked form."""
    return rewrite.with_bodies(module, lambda function: _body(module, function)) if module.assets else module


def _body(module: Module, function: Function) -> n.Block:
    names = rewrite.Names(function)

    def counted(move: n.Stmt) -> n.Block:
        if not isinstance(move, n.MoveAsset):
            return (move,)
        asset, span = module.asset(move.asset), move.span
        args: tuple[n.Atom, ...] = (move.amount,) if move.op is n.AssetOp.BURN else (move.to, move.amount)
        if asset.issued and move.op is n.AssetOp.MINT:
            args += (n.Const(asset.issued.max_supply, t.U128),)
        moves = names.fresh(t.BOOL)
        return (
            *expanded(_routine(move.op.value, asset), args, (), names, span),
            n.Assign(moves, n.Compare(n.CompareOp.NE, move.amount, n.Const(0, t.U128)), span=span),
            n.If(moves, (replace(move, checked=False),), span=span),
        )

    body = rewrite.expand(function.body, counted)
    for paid in reversed(function.paid):
        credit = _routine("credit", module.asset(paid.asset))
        body = expanded(credit, (n.Var(paid.param, t.U128),), (), names, function.span) + body
    return body


def _routine(name: str, asset: Asset) -> Function:
    return with_state(
        routine("holdings", name, t.U128), {".held": asset.held.name, ".supply": asset.supply.name}
    )
