"""The Sui target."""

from dataclasses import replace

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract.token_styles import AssetStyle
from proofforge.compiler.targets.model import CodeSwap, Option
from proofforge.compiler.targets.move import move_target

_PRIMITIVES = {
    c.STORAGE_SCALAR: ("shared object",),
    c.STORAGE_MAP: ("sui::table",),
    c.CALLER: ("tx_context::sender",),
    c.EVENTS: ("event::emit",),
    c.HASH: ("sui::hash::keccak256", "std::hash::sha2_256"),
    c.BLOCK: ("clock::timestamp_ms",),
    c.ALLOCATOR: ("vector",),
    c.SECP256K1: ("ecdsa_k1::secp256k1_ecrecover",),
    c.IDENTITY: ("bcs::to_bytes",),
    c.HOLD: ("sui::coin", "sui::balance"),
    c.ISSUE: ("sui::coin::create_currency", "sui::coin::mint"),
}

_COMMON = move_target(
    "sui",
    _PRIMITIVES,
    max_bytecode=100 * 1024,
    hints={c.HEIGHT: "Sui shows a contract no block height; use `block_time()` (`env.block`)"},
)
TARGET = replace(
    _COMMON,
    options=(
        Option(
            "sui.attempt",
            1,
            "For an upgrade: 1, and one more for each published version in its place that never migrated",
            range(1, 17),
        ),
    ),
    assets=AssetStyle(token=None, issues_on_publish=True),
    code_swap=CodeSwap.ALONGSIDE,
)
