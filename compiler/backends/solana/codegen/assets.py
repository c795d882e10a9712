"""The operations on assets, as calls of the run time's routines with the asset's record."""

from typing import assert_never

from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.contract.failures import INSUFFICIENT_FUNDS
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.operations.assets import Operation, asset_of


def perform(scope: Scope, operation: Operation, call: n.CapabilityCall) -> None:
    """What is held or may be minted fits the u64 that tokens count in, so only a payment can be wider."""
    code, asset = scope.code, scope.unit.plan.assets[asset_of(call)]
    record = scope.state_account().at(layout.DATA + asset.offset)
    match operation:
        case Operation.BIND if asset.decimals is not None:
            code.call("create_mint", record, asset.decimals, may_fail=True)
        case Operation.BIND:
            scope.write(record.at(layout.ASSET_MINT), call.args[0])
            code.call("bind_mint", record, may_fail=True)
        case Operation.COLLECT:
            amount, arrived = scope.block(call.args[-1]), code.register()
            code.branch("jne", blocks.piece(code, amount, 8), 0, scope.fail(INSUFFICIENT_FUNDS))
            code.call("collect_tokens", record, blocks.piece(code, amount, 0), result=arrived, may_fail=True)
            for target in call.targets:
                code.store(memory := scope.memory_for(target), arrived)
                code.store(memory.at(8), 0)
        case Operation.SEND | Operation.MINT:
            to, amount = scope.memory(call.args[-2]), scope.block(call.args[-1])
            code.call(f"{operation}_tokens", record, blocks.piece(code, amount, 0), to, may_fail=True)
        case Operation.BURN:
            code.call("burn_tokens", record, blocks.piece(code, scope.block(call.args[-1]), 0), may_fail=True)
        case _:
            assert_never(operation)
