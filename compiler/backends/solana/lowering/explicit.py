"""The operations of `proofforge.solana`."""

from proofforge.compiler.backends.solana.lowering.scope import Scope
from proofforge.compiler.ir import nodes as n


def perform(scope: Scope, call: n.CapabilityCall) -> None:
    raise NotImplementedError
