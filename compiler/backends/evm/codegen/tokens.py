"""Generate the operations on other people's tokens, as calls of runtime/tokens.yul."""

from __future__ import annotations

from typing import assert_never

from proofforge.compiler.backends.evm.codegen.expressions import Locals
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.operations.assets import Operation, operation_of


def perform(values: Locals, call: n.CapabilityCall) -> None:
    """The entry holds the lock, so what is known of storage stays true.

    An open transfer changes only balances, of which nothing is known outside the token's own helpers.
    """
    b, args = values.b, [values.word(arg) for arg in call.args]
    match operation := operation_of(call):
        case Operation.BIND:
            b.call("bind_token", *args)
        case Operation.COLLECT:
            [arrived] = b.call("collect_token", *args, values.frame.buffer(4 * WORD), results=1)
            for target in call.targets:
                values.set(target, arrived)
        case Operation.SEND:
            b.call("queue_transfer", *args)
        case Operation.MINT | Operation.BURN | None:
            raise CompilerFault(f"the EVM backend was given `{call.capability}`'s `{call.operation}`")
        case _:
            assert_never(operation)
