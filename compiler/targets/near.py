"""The NEAR target."""

from functools import partial
from typing import Final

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
from proofforge.compiler.targets.wasm import heap_block_size

ACCOUNT_ID_BYTES: Final = 64

_MOST_CODE_BYTES: Final = 1_572_864 - 382
"""A transaction's limit, less the rest of one that creates an account, deploys to it and calls `new`."""
_MEMORY = Region(0, 120 << 20, True)
_INITIAL_MEMORY = Region(0, 56 << 20, False)
_BINDINGS = {
    "free_list": AllocatorBinding("alloc.free_list", Strategy.FREE_LIST, _MEMORY, ReleaseMode.REUSE),
    "bump": AllocatorBinding("alloc.bump", Strategy.BUMP, _MEMORY, ReleaseMode.NOOP),
    "bump_reset": AllocatorBinding("alloc.bump_reset", Strategy.BUMP_RESET, _MEMORY, ReleaseMode.NOOP),
    "host": AllocatorBinding("alloc.host", Strategy.HOST_IMPORT, _INITIAL_MEMORY, ReleaseMode.REUSE, False),
}


def _bind(options: Options) -> AllocatorBinding:
    return _BINDINGS[str(options["near.allocator"])]


TARGET = Target(
    id="wasm-near",
    short_name="near",
    family="wasm",
    artifact_kind="wasm",
    backend="proofforge.compiler.backends.wasm.chains.near:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.HOST_IMPORT, ("storage_read", "storage_write")),
        Lowering(
            c.STORAGE_MAP, LoweringKind.HOST_IMPORT, ("storage_read", "storage_write", "storage_remove")
        ),
        Lowering(c.CALLER, LoweringKind.HOST_IMPORT, ("predecessor_account_id",)),
        Lowering(c.EVENTS, LoweringKind.HOST_IMPORT, ("log_utf8",)),
        Lowering(c.HASH, LoweringKind.HOST_IMPORT, ("keccak256", "sha256")),
        Lowering(c.BLOCK, LoweringKind.HOST_IMPORT, ("block_timestamp",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("linear memory",)),
        Lowering(c.HEIGHT, LoweringKind.HOST_IMPORT, ("block_index",)),
        Lowering(c.VALUE, LoweringKind.HOST_IMPORT, ("attached_deposit", "promise_batch_action_transfer")),
        Lowering(c.SECP256K1, LoweringKind.HOST_IMPORT, ("ecrecover",)),
        Lowering(c.IDENTITY, LoweringKind.HOST_IMPORT, ("sha256",)),
        Lowering(
            c.PROMISE,
            LoweringKind.HOST_IMPORT,
            ("promise_batch_then", "promise_batch_action_function_call_weight"),
        ),
        Lowering(c.HOLD, LoweringKind.GENERATED, ("ft_on_transfer", "ft_transfer")),
        Lowering(c.ISSUE, LoweringKind.GENERATED, ("storage_read", "storage_write", "log_utf8")),
    ),
    profile=RuntimeProfile("full", "near", frozenset(c.FEATURES), None, _MOST_CODE_BYTES),
    bind_allocator=_bind,
    heap_block_size=partial(heap_block_size, address_bytes=ACCOUNT_ID_BYTES),
    allocator_choices=tuple({"near.allocator": name} for name in ("bump", "bump_reset", "host")),
    options=(
        Option("near.allocator", "free_list", "The allocator binding", tuple(_BINDINGS)),
        Option("near.counters", False, "Count allocations, for tests"),
        Option("near.unconfirmed_payments", False, "Build `send`, though a payment can fail after the call"),
    ),
    hints={c.INVOKE: "NEAR calls are asynchronous; use `proofforge.near` (`crosscall.promise`)"},
    stores_initialization=True,
    cost_unit="gas",
    cost_model="proofforge.compiler.backends.wasm.cost.model:bounds",
    max_transaction_cost=1_000 * 10**12,
    assets=AssetStyle(t.U128, standard="nep141", most_paid=1),
    code_swap=CodeSwap.SEPARATE,
)
