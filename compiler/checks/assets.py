"""The verifier's rules for assets, and for the parameters that pay in them."""

from proofforge.compiler.checks.typing_rules import expect
from proofforge.compiler.contract import limits
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Issuance
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Asset, Function, FunctionKind, Module


def objection_to(issuance: Issuance) -> str | None:
    """Why some chain's standard would not take this token."""
    texts = (
        ("name", issuance.name, limits.MAX_TOKEN_NAME_BYTES),
        ("symbol", issuance.symbol, limits.MAX_TOKEN_SYMBOL_BYTES),
    )
    for what, text, most in texts:
        if not 1 <= len(text.encode()) <= most or not text.isprintable():
            return f"a token's `{what}` is printable text of 1 to {most} bytes"
    if not issuance.symbol.isascii():
        return "a token's `symbol` is ASCII"
    if not 0 <= issuance.decimals <= limits.MAX_TOKEN_DECIMALS:
        return f"a token has from 0 to {limits.MAX_TOKEN_DECIMALS} `decimals`"
    return None if 1 <= issuance.max_supply <= t.U128.max else "`max_supply` is from 1 to `2**128 - 1`"


def check_asset(asset: Asset, module: Module) -> None:
    state = {n.State(variable.name, variable.type) for variable in module.state}
    expect(state.issuperset(asset.counters), f"the state lacks the counters of `{asset.name}`")
    expect((asset.bound_by is None) != (asset.issued is None), "an asset is either bound or issued")
    if asset.issued:
        objection = objection_to(asset.issued)
        expect(objection is None, objection or "")
        return
    token, init = n.Var(asset.bound_by or "", t.ADDRESS), module.init
    expect(init is not None and token in init.params, "an address that the initialiser takes binds an asset")
    uses = (
        a for s in walk.statements(init.body if init else ()) for a in (*walk.operands(s), *walk.targets(s))
    )
    is_shared = sum(other.bound_by == asset.bound_by for other in module.assets) > 1
    expect(token not in uses and not is_shared, f"`{token.name}` binds an asset, and has no other use")


def check_paid(function: Function, module: Module) -> None:
    expect(not function.paid or function.role is FunctionKind.ENTRY, "only an entry is paid")
    named = [each.param for each in function.paid]
    amounts = [param.name for param in function.params if param.type == t.U128 and param.name in named]
    expect(named == amounts, "what is paid is u128 parameters, each once and in their order")
    assets = [each.asset for each in function.paid]
    expect(set(assets) <= {asset.name for asset in module.assets}, "an entry is paid in an unknown asset")
    expect(len(set(assets)) == len(assets), "an entry is paid twice in one asset")
