"""A static bound on the gas of a whole transaction, for each entrypoint."""

from __future__ import annotations

from proofforge.compiler.backends.evm import abi, layout
from proofforge.compiler.backends.evm.assembler import assemble
from proofforge.compiler.backends.evm.assembler.gas import GasBound
from proofforge.compiler.backends.evm.assembler.scheduler import MAIN
from proofforge.compiler.backends.evm.lower.contract import lower
from proofforge.compiler.backends.evm.plan import make_plan
from proofforge.compiler.backends.protocol import BuildContext, CostBound
from proofforge.compiler.ir.heap import worst_case_heap
from proofforge.compiler.ir.module import Module
from proofforge.compiler.limits import MAX_FAILURE_NAME_BYTES

_BASE_GAS = 21_000
_CALLDATA_BYTE_GAS, _CALLDATA_BYTE_FLOOR = 16, 40
_PAYMENT_BYTES = 3 * abi.WORD
_FAILURE_BYTES = 4 * abi.WORD + MAX_FAILURE_NAME_BYTES
_ALWAYS = "Prague's prices, calldata that the entrypoint accepts, no access list and no refund"


def bounds(module: Module, context: BuildContext) -> dict[str, CostBound]:
    names = [function.public_name or function.name for function in module.entrypoints]
    if context.options["evm.assembler"] != "builtin":
        return dict.fromkeys(names, CostBound(None, ("only the built-in assembler's code is bounded",)))
    plan = make_plan(module, context)
    lowered = lower(module, plan, context)
    assert lowered.code.child is not None
    gas = GasBound(assemble(lowered.code.child).routines)
    heap = {} if context.optimize else worst_case_heap(module, layout.memory_size, reuses=False)
    entry_routines = {lowered.names[entry.function] for entry in plan.entrypoints}

    found = {}
    for name, entry, function in zip(names, plan.entrypoints, module.entrypoints, strict=True):
        if entry.invokes:
            found[name] = CostBound(None, ("it calls another contract, whose gas is unknown",))
            continue
        allocated = _PAYMENT_BYTES * entry.pays + (heap[entry.function].size if heap else 0)
        memory = lowered.heap_start + allocated if allocated else lowered.frame_ends[entry.function]
        words = max(memory, _FAILURE_BYTES) // abi.WORD + 1
        execution = (
            gas.of(MAIN, entry_routines - {lowered.names[entry.function]}) + 3 * words + words**2 // 512
        )
        data = 4 + sum(abi.most_nonzero_bytes(param.type) for param in function.params)
        # A zero byte costs a quarter of any other.
        priced = data + -(-(entry.longest_calldata - data) // 4)
        total = _BASE_GAS + max(_CALLDATA_BYTE_GAS * priced + execution, _CALLDATA_BYTE_FLOOR * priced)
        found[name] = CostBound(
            total, (_ALWAYS, *(["no payment's recipient runs code"] if entry.pays else []))
        )
    return found
