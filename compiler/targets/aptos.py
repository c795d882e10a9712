"""The Aptos target."""

from proofforge.compiler import capabilities as c
from proofforge.compiler.targets.model import (
    AllocatorBinding,
    Lowering,
    LoweringKind,
    Options,
    ReleaseMode,
    RuntimeProfile,
    Strategy,
    Target,
)


def _bind(options: Options) -> AllocatorBinding:
    return AllocatorBinding("alloc.none", Strategy.NONE, None, ReleaseMode.NONE)


TARGET = Target(
    id="move-aptos",
    short_name="aptos",
    family="move",
    artifact_kind="move-package",
    backend="proofforge.compiler.backends.move.aptos:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.GENERATED, ("borrow_global",)),
        Lowering(c.STORAGE_MAP, LoweringKind.GENERATED, ("aptos_std::table",)),
        Lowering(c.CALLER, LoweringKind.GENERATED, ("signer::address_of",)),
        Lowering(c.EVENTS, LoweringKind.GENERATED, ("event::emit",)),
        Lowering(c.HASH, LoweringKind.GENERATED, ("aptos_hash::keccak256", "hash::sha2_256")),
        Lowering(c.BLOCK, LoweringKind.GENERATED, ("timestamp::now_seconds",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("vector",)),
        Lowering(c.HEIGHT, LoweringKind.GENERATED, ("block::get_current_block_height",)),
    ),
    # Of source: four times the 64 KiB of bytecode that a transaction holds.
    profile=RuntimeProfile("none", "none", frozenset(), None, 256 * 1024),
    bind_allocator=_bind,
    keeps_structure=True,
    cost_unit="gas",
)
