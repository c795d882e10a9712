"""The core's operations on real tokens. Each is a `CapabilityCall` whose metadata names the asset.

The capability is `asset.hold` for another's token, and `asset.issue` for the contract's own where the chain
itself keeps the balances. All amounts are u128. The lowering stage has made the language's checks, and keeps
`held()` and `supply()`, so a backend only moves tokens. Where the target's `AssetStyle` has a `token` type,
each operation of `asset.hold` takes the token before the arguments below.
"""

from enum import StrEnum

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Asset


class Operation(StrEnum):
    BIND = "bind"
    """`()`, once for each asset, at the start of the initialiser. It makes what the chain needs to hold
    or issue the token. It fails with BadInput on what it can tell is no token, or cannot hold safely."""
    COLLECT = "collect"
    """`(amount) -> arrived`, at the start of an entry. It fails with InsufficientFunds if the caller did
    not hand that much over. An amount of zero moves nothing."""
    SEND = "send"
    """`(to, amount)`, held and not zero. Nobody else's code may run for it before the body ends."""
    MINT = "mint"
    """`(to, amount)`, likewise."""
    BURN = "burn"
    """`(amount)`, of what the contract holds, and not zero."""


def call(
    operation: Operation, asset: Asset, args: tuple[n.Atom, ...], span: Span, targets: tuple[n.Var, ...] = ()
) -> n.CapabilityCall:
    capability = c.ISSUE if asset.issued else c.HOLD
    return n.CapabilityCall(targets, capability, operation.value, args, (("asset", asset.name),), span=span)


def operation_of(statement: n.Stmt) -> Operation | None:
    """None for any other statement."""
    if isinstance(statement, n.CapabilityCall) and statement.capability in (c.HOLD, c.ISSUE):
        return Operation(statement.operation)
    return None


def asset_of(statement: n.CapabilityCall) -> str:
    return dict(statement.metadata)["asset"]
