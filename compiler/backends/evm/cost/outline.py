"""All of a transaction's gas but its execution, and a quick bound that needs no solver."""

from __future__ import annotations

from collections.abc import Sequence

from proofforge.compiler.backends.evm.assembler import assemble
from proofforge.compiler.backends.evm.assembler.gas import GasBound
from proofforge.compiler.backends.evm.assembler.scheduler import MAIN
from proofforge.compiler.backends.evm.codegen import proxy
from proofforge.compiler.backends.evm.codegen.contract import generate_code
from proofforge.compiler.backends.evm.codegen.unit import Footprint
from proofforge.compiler.backends.evm.planning import abi, layout, prices
from proofforge.compiler.backends.evm.planning.plan import Entrypoint, make_plan
from proofforge.compiler.backends.evm.planning.proxy import COPIER
from proofforge.compiler.backends.protocol import DEPLOYMENT, BuildContext, CostBound
from proofforge.compiler.ir.heap import worst_case_heap
from proofforge.compiler.ir.module import Function, Module

_PAYMENT_BYTES, _TRANSFER_BYTES = 3 * abi.WORD, 5 * abi.WORD
_COPIER_GAS = 24
_ALWAYS = (
    f"{prices.FORK}'s prices, data that the contract accepts with no suffix, no access list and no refund"
)
_STATE = "storage holds only what this code wrote, and neither the caller nor the block's time is zero"
_FAILURES = f"a peer that fails returns at most {abi.LONGEST_FAILURE} bytes, as ProofForge's contracts do"


def rough_bounds(module: Module, context: BuildContext) -> dict[str, CostBound]:
    """Every slot counts as cold, and every store as filling an empty one."""
    if context.options["evm.assembler"] != "builtin":
        names = [function.public_name or function.name for function in module.entrypoints]
        unbounded = CostBound(None, ("only the built-in assembler's code is bounded",))
        return dict.fromkeys((DEPLOYMENT, *names), unbounded)
    outline = Outline(module, context)
    creation, deployed = (
        GasBound(each.routines, surcharges=True) for each in (outline.initcode, outline.runtime)
    )
    calls = [deployed.of(MAIN, outline.others(routine)) for routine in outline.routines]
    return outline.bounds(creation.of(MAIN), calls)


class Outline:
    def __init__(self, module: Module, context: BuildContext) -> None:
        self._source = context.source
        self.plan = make_plan(module, context)
        self.generated = generate_code(module, self.plan, context, lambda unit: assemble(unit).code)
        self.initcode = assemble(self.generated.code)
        assert self.initcode.child is not None
        self.runtime = self.initcode.child
        self.routines = [self.generated.names[entry.function] for entry in self.plan.entrypoints]
        self._heap = {} if context.optimize else worst_case_heap(module, layout.heap_size, reuses=False)
        self._forwarding = 0
        if front := self.generated.proxy:
            # The implementation reads the proxy's one slot again, and that read counts as the cold one.
            self._forwarding = GasBound(assemble(front).routines, surcharges=False).of(
                MAIN, proxy.ADMINS_ROUTINES
            )

    def others(self, routine: str) -> set[str]:
        """What the dispatcher may start in its place."""
        return {self.generated.names[entry.function] for entry in self.plan.dispatched} - {routine}

    def bounds(self, creation: int, calls: Sequence[int]) -> dict[str, CostBound]:
        """Given the gas of the instructions that the constructor and each entrypoint run."""
        found = {DEPLOYMENT: self._deployment(creation)}
        for entry, function, gas in zip(self.plan.entrypoints, self._source.entrypoints, calls, strict=True):
            tokens = _tokens(entry.longest_calldata, 4 + _argument_bytes(function))
            memory = _memory_gas(self._memory(entry, self.generated.deployed))
            if self.plan.has_proxy:
                sizes = (
                    entry.longest_calldata,
                    max([abi.LONGEST_FAILURE, *map(abi.longest_encoding, function.results)]),
                )
                gas += self._forwarding + sum(map(_copy_gas, sizes)) + _memory_gas(max(sizes))
            found[function.public_name or function.name] = _bound(entry, tokens, gas + memory)
        return found

    def _deployment(self, gas: int) -> CostBound:
        code, size, constructor = self.initcode.code, len(self.runtime.code), self.plan.constructor
        longest = len(code) + (constructor.longest_calldata - 4 if constructor else 0)
        gas += prices.CREATION + prices.INITCODE_WORD * abi.padded(longest) // abi.WORD
        # The copy of the deployed code has a size that only the linker knows.
        gas += prices.DEPLOYED_BYTE * size + _copy_gas(size)
        gas += _memory_gas(max(self._memory(constructor, self.generated.deploying), size))
        if front := self.generated.code.trailer:
            initcode = len(COPIER) + size
            gas += prices.INITCODE_WORD * abi.padded(initcode) // abi.WORD + prices.DEPLOYED_BYTE * len(front)
            gas += _COPIER_GAS + _copy_gas(size) + _memory_gas(size) + _memory_gas(len(front))
        tokens = _tokens(longest, len(code) - code.count(0) + _argument_bytes(self._source.init))
        return _bound(constructor, tokens, gas)

    def _memory(self, entry: Entrypoint | None, footprint: Footprint) -> int:
        if entry is None:
            return footprint.heap_start
        allocated = _PAYMENT_BYTES * entry.pays + _TRANSFER_BYTES * entry.transfers
        allocated += self._heap[entry.function].size if self._heap else 0
        return footprint.heap_start + allocated if allocated else footprint.frame_ends[entry.function]


def _bound(entry: Entrypoint | None, tokens: int, gas: int) -> CostBound:
    total = prices.TRANSACTION + max(prices.TOKEN * tokens + gas, prices.TOKEN_FLOOR * tokens)
    if entry is None:
        return CostBound(total, (_ALWAYS,))
    assumptions = (_ALWAYS, _STATE, *([_FAILURES] if entry.invokes else []))
    return CostBound(total, assumptions, calls_out=entry.invokes or entry.calls_tokens or entry.pays > 0)


def _argument_bytes(function: Function | None) -> int:
    return sum(abi.most_nonzero_bytes(param.type) for param in function.params) if function else 0


def _tokens(size: int, not_zero: int) -> int:
    return size + 3 * not_zero


def _copy_gas(size: int) -> int:
    return prices.COPIED_WORD * abi.padded(size) // abi.WORD


def _memory_gas(size: int) -> int:
    """With two words to spare: a failure's data, or a store at the end of a buffer, may reach past it."""
    words = abi.padded(max(size, abi.LONGEST_FAILURE)) // abi.WORD + 2
    return 3 * words + words**2 // 512
