"""The EVM target."""

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.token_styles import AssetStyle
from proofforge.compiler.targets.model import (
    AllocatorBinding,
    CodeSwap,
    Lowering,
    LoweringKind,
    Option,
    Options,
    Region,
    ReleaseMode,
    RuntimeProfile,
    Strategy,
    Target,
)

_SIGNED_ROUTINES = (
    *("add", "subtract", "multiply", "divide", "modulo"),
    *("shift_left", "shift_right", "lesser", "greater", "resize"),
)


def _bind(options: Options) -> AllocatorBinding:
    return AllocatorBinding("alloc.bump", Strategy.BUMP, Region(0x40, None, True), ReleaseMode.NOOP)


TARGET = Target(
    id="evm",
    short_name="evm",
    family="evm",
    artifact_kind="evm-bytecode",
    backend="proofforge.compiler.backends.evm.backend:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.EVM_OPCODE, ("sload", "sstore")),
        Lowering(c.STORAGE_MAP, LoweringKind.EVM_OPCODE, ("sload", "sstore", "keccak256")),
        Lowering(c.CALLER, LoweringKind.EVM_OPCODE, ("caller",)),
        Lowering(c.EVENTS, LoweringKind.EVM_OPCODE, ("log",)),
        Lowering(c.HASH, LoweringKind.EVM_OPCODE, ("keccak256", "staticcall")),
        Lowering(c.BLOCK, LoweringKind.EVM_OPCODE, ("timestamp",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("mload", "mstore")),
        Lowering(c.HEIGHT, LoweringKind.EVM_OPCODE, ("number",)),
        Lowering(c.VALUE, LoweringKind.EVM_OPCODE, ("callvalue", "call")),
        Lowering(c.INVOKE, LoweringKind.EVM_OPCODE, ("call", "staticcall")),
        Lowering(c.SECP256K1, LoweringKind.EVM_OPCODE, ("keccak256", "staticcall")),
        Lowering(c.IDENTITY, LoweringKind.GENERATED, ()),
        Lowering(c.HOLD, LoweringKind.EVM_OPCODE, ("call", "staticcall")),
        Lowering(c.ISSUE, LoweringKind.GENERATED, ("sload", "sstore", "log")),
    ),
    profile=RuntimeProfile("degenerate", "inline opcodes", frozenset(), None, 24_576),
    bind_allocator=_bind,
    options=(Option("evm.assembler", "builtin", "What turns the Yul into bytecode", ("builtin", "solc")),),
    hints={c.PROMISE: "calls on the EVM are synchronous; declare an `Interface` (`crosscall.invoke`)"},
    extra_passes=frozenset({"inline_freely", "unroll", "group"}),
    native_routines=frozenset({"isqrt", "bit_length", *_SIGNED_ROUTINES}),
    cost_unit="gas",
    cost_model="proofforge.compiler.backends.evm.cost.bounds:bounds",
    rough_cost_model="proofforge.compiler.backends.evm.cost.outline:rough_bounds",
    max_transaction_cost=2**24,  # EIP-7825
    assets=AssetStyle(t.U256, standard="erc20"),
    code_swap=CodeSwap.ATOMIC,
)
