"""Assets on Sui. What the contract holds of each is a `Balance` in a dynamic field of the state.

So `State` has no type parameters, and is shared as the package is published, before any token is bound. The
field has the asset's name, and its type says which coin was bound. runtime/sui_coins.move has the routines.
"""

from typing import Final, assert_never

from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.names import Namespace
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.ir.operations.assets import Operation

WITNESS: Final = "witness"
NEEDS: Final = {
    Operation.BIND: (p.STATE,),
    Operation.COLLECT: (p.STATE,),
    Operation.SEND: (p.STATE, p.CONTEXT),
    Operation.MINT: (p.STATE, p.CONTEXT),
    Operation.BURN: (p.STATE,),
}

_OWNER: Final = s.borrow(s.select(s.Name(p.STATE), "id"), s.BORROW_MUT)
_CONTEXT: Final = s.Name(p.CONTEXT)


def fields(plan: p.Plan) -> int:
    """How many objects hang from the state for its assets. The `TreasuryCap` takes two."""
    return len(plan.assets) + 2 * bool(plan.issued)


def witness(own: p.AssetPlan) -> s.Struct:
    return s.Struct(own.type, "drop", (), doc="The issued coin's type, and the module's one-time witness.")


def create_currency(own: p.AssetPlan) -> s.Stmt:
    assert own.issued
    texts = map(v.text_bytes, (own.name, own.issued.symbol, own.issued.name))
    decimals = v.number(own.issued.decimals)
    return s.Do(operands=(s.apply("runtime::issue", _OWNER, s.Name(WITNESS), *texts, decimals, _CONTEXT),))


def admit(name: str, asset: p.AssetPlan, names: Namespace) -> tuple[s.Local, s.Block]:
    coin = s.Local(names.claim(f"{name}_coin"), f"sui::coin::Coin<{asset.type}>")
    kept = s.apply("runtime::keep_coin", _OWNER, v.text_bytes(asset.name), s.Name(coin.name))
    return coin, (s.Assign((name,), operands=(kept,)),)


def perform(plan: p.Plan, operation: Operation, asset: p.AssetPlan, args: tuple[s.Expr, ...]) -> s.Expr:
    def routine(name: str, *operands: s.Expr) -> s.Expr:
        return s.apply(f"runtime::{name}<{asset.type}>", _OWNER, *operands)

    field = v.text_bytes(asset.name)
    match operation:
        case Operation.BIND:
            others = tuple(v.text_bytes(name) for name in plan.assets if name != asset.name)
            return routine("bind_coin", field, s.Vector("vector<u8>", operands=others))
        case Operation.COLLECT:
            # The amount is already the value of the coin that `admit` took.
            return args[0]
        case Operation.SEND:
            return routine("send_coin", field, *args, _CONTEXT)
        case Operation.MINT:
            return routine("mint_coin", *args, _CONTEXT)
        case Operation.BURN:
            return routine("burn_coin", field, *args)
        case _:
            assert_never(operation)
