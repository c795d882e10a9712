"""Assets on Aptos: fungible assets in primary stores. The routines are in runtime/aptos_assets.move."""

from typing import Final, assert_never

from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.operations.assets import Operation

SENDS: Final = "#sends"
"""Among a function's needs, it says that there may be payments to deliver. No local has this name."""
NEEDS: Final = {
    Operation.BIND: (p.STATE,),
    Operation.COLLECT: (p.STATE, p.PAYER),
    Operation.SEND: (p.STATE, SENDS),
    Operation.MINT: (p.STATE,),
    Operation.BURN: (p.STATE,),
}

_CUSTODY, _ISSUER = (s.select(s.Name(p.STATE), field) for field in (p.CUSTODY_FIELD, p.ISSUER_FIELD))
DELIVER: Final = s.apply("runtime::deliver", s.borrow(_CUSTODY, s.BORROW_MUT))


def fields(plan: p.Plan) -> tuple[tuple[s.Local, s.Expr], ...]:
    """Of the state. Only `init_module` has the signer that makes them."""
    package = s.Name(p.PACKAGE_SIGNER)
    made = [(s.Local(p.CUSTODY_FIELD, "runtime::Custody"), s.apply("runtime::open_custody", package))]
    if plan.issued and (token := plan.issued.issued):
        facts = (
            *map(v.text_bytes, (token.name, token.symbol)),
            *map(v.number, (token.decimals, token.max_supply)),
        )
        made.append(
            (s.Local(p.ISSUER_FIELD, "runtime::Issuer"), s.apply("runtime::create_token", package, *facts))
        )
    return tuple(made) if plan.assets else ()


def details(plan: p.Plan) -> dict[str, Json]:
    """The seeds of the package's named objects, from which their addresses follow."""
    issued = {"tokenSeed": "token"} if plan.issued else {}
    return {"custodySeed": "custody", **issued} if plan.assets else {}


def perform(package: s.Expr, operation: Operation, asset: p.AssetPlan, args: tuple[s.Expr, ...]) -> s.Expr:
    custody, issuer = s.borrow(_CUSTODY), s.borrow(_ISSUER)
    own_token = (s.apply("runtime::issued_token", issuer),) if asset.issued else ()
    match operation:
        case Operation.BIND:
            return s.apply("runtime::bind_token", custody, package, *args)
        case Operation.COLLECT:
            return s.apply("runtime::collect_token", custody, s.Name(p.PAYER), *own_token, *args)
        case Operation.SEND:
            return s.apply("runtime::send_token", s.borrow(_CUSTODY, s.BORROW_MUT), *own_token, *args)
        case Operation.MINT:
            return s.apply("runtime::mint_token", issuer, *args)
        case Operation.BURN:
            return s.apply("runtime::burn_token", issuer, custody, *args)
        case _:
            assert_never(operation)
