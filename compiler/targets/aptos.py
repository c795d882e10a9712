"""The Aptos target."""

from dataclasses import replace

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract.token_styles import AssetStyle
from proofforge.compiler.targets.model import CodeSwap
from proofforge.compiler.targets.move import move_target

_PRIMITIVES = {
    c.STORAGE_SCALAR: ("borrow_global",),
    c.STORAGE_MAP: ("aptos_std::table",),
    c.CALLER: ("signer::address_of",),
    c.EVENTS: ("event::emit",),
    c.HASH: ("aptos_hash::keccak256", "hash::sha2_256"),
    c.BLOCK: ("timestamp::now_seconds",),
    c.ALLOCATOR: ("vector",),
    c.SECP256K1: ("secp256k1::ecdsa_recover",),
    c.IDENTITY: ("bcs::to_bytes",),
    c.HEIGHT: ("block::get_current_block_height",),
    c.HOLD: ("primary_fungible_store::transfer",),
    c.ISSUE: ("primary_fungible_store::mint", "primary_fungible_store::burn"),
}

TARGET = replace(
    move_target("aptos", _PRIMITIVES, max_bytecode=64 * 1024, hints={}),
    cost_unit="gas",
    assets=AssetStyle(issues_on_publish=True),
    code_swap=CodeSwap.ATOMIC,
)
