"""The CosmWasm target."""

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

ADDRESS_BYTES: Final = 90
"""The longest bech32 string."""

DENOM_BYTES: Final = 128
DENOM_PATTERN: Final = rf"[a-zA-Z][a-zA-Z0-9/:._-]{{2,{DENOM_BYTES - 1}}}"

TOKEN: Final = t.StringType(len("native:") + DENOM_BYTES)
"""`native:` and a denomination, or `cw20:` and an address. Either could be spelled like the other."""

TEST_DENOM: Final = "stake"
"""The coin of a build that is only tested. No public chain has it."""


def _bind(options: Options) -> AllocatorBinding:
    return AllocatorBinding(
        "alloc.cosmwasm_region", Strategy.FREE_LIST, Region(0, 24 << 20, True), ReleaseMode.REUSE
    )


TARGET = Target(
    id="wasm-cosmwasm",
    short_name="cosmwasm",
    family="wasm",
    artifact_kind="wasm",
    backend="proofforge.compiler.backends.wasm.chains.cosmwasm:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.HOST_IMPORT, ("db_read", "db_write")),
        Lowering(c.STORAGE_MAP, LoweringKind.HOST_IMPORT, ("db_read", "db_write", "db_remove")),
        Lowering(c.CALLER, LoweringKind.GENERATED, ("info.sender",)),
        Lowering(c.EVENTS, LoweringKind.GENERATED, ("response.events",)),
        Lowering(c.HASH, LoweringKind.GENERATED, ("keccak256", "sha256")),
        Lowering(c.BLOCK, LoweringKind.GENERATED, ("env.block.time",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("allocate", "deallocate")),
        Lowering(c.HEIGHT, LoweringKind.GENERATED, ("env.block.height",)),
        Lowering(c.VALUE, LoweringKind.GENERATED, ("info.funds", "bank.send", "query_chain")),
        Lowering(c.SECP256K1, LoweringKind.HOST_IMPORT, ("secp256k1_recover_pubkey",)),
        Lowering(c.IDENTITY, LoweringKind.HOST_IMPORT, ("addr_canonicalize",)),
        Lowering(c.HOLD, LoweringKind.GENERATED, ("info.funds", "bank.send", "wasm.execute", "query_chain")),
        Lowering(c.ISSUE, LoweringKind.GENERATED, ("db_read", "db_write", "response.attributes")),
    ),
    profile=RuntimeProfile("full", "cosmwasm", frozenset(c.FEATURES), None, 800 << 10),
    bind_allocator=_bind,
    heap_block_size=partial(heap_block_size, address_bytes=ADDRESS_BYTES),
    options=(
        Option(
            "cosmwasm.denom",
            "",
            "The coin that `attached_value` and `send` use, such as `uosmo`",
            needed_to_deploy=c.VALUE,
        ),
    ),
    cost_unit="gas",
    assets=AssetStyle(t.U128, TOKEN, standard="cw20"),
    code_swap=CodeSwap.ATOMIC,
)
