"""Lowers the methods of an asset."""

import ast

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.bodies import arguments, places
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.operands import NOTHING, Operand
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Asset

_TO, _AMOUNT = t.Member("to", t.ADDRESS), t.Member("amount", t.U128)
_OF_ANY, _OF_ISSUED = ("held", "send"), ("mint", "burn", "supply")


def receiver(body: Body, callee: ast.expr) -> Asset | None:
    """The asset of which `callee` names a method."""
    match callee:
        case ast.Attribute(ast.Attribute(owner, name)) if body.is_self(owner):
            return body.program.assets.get(name)
    return None


def counter(body: Body, asset: Asset, call: ast.Call, callee: ast.Attribute) -> n.State | None:
    """What the call reads, or None if it moves tokens."""
    offered = _OF_ANY + _OF_ISSUED * (asset.issued is not None)
    if callee.attr not in offered:
        hint = "only the contract's own token, an `Issued`, has it" if callee.attr in _OF_ISSUED else None
        if "balance" in callee.attr:
            hint = "`held()` is the contract's own; NEAR and Sui let no contract read another's balance"
        raise places.no_member(body, f"the asset `{asset.name}`", callee, list(offered), hint)
    if callee.attr not in ("held", "supply"):
        return None
    arguments.positional(body, call, 0)
    return asset.held if callee.attr == "held" else asset.supply


def call_method(body: Body, asset: Asset, call: ast.Call, callee: ast.Attribute) -> Operand:
    if state := counter(body, asset, call, callee):
        return body.compute(n.Load(n.Place(state)), t.U128, call)
    op = n.AssetOp(callee.attr)
    *to, amount = arguments.passed(body, call, [_AMOUNT] if op is n.AssetOp.BURN else [_TO, _AMOUNT])
    body.emit(
        n.MoveAsset(op, asset.name, to[0] if to else n.Const("", t.ADDRESS), amount, span=body.span(call))
    )
    return NOTHING
