"""The Sui target."""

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
    id="move-sui",
    short_name="sui",
    family="move",
    artifact_kind="move-package",
    backend="proofforge.compiler.backends.move.sui:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.GENERATED, ("shared object",)),
        Lowering(c.STORAGE_MAP, LoweringKind.GENERATED, ("sui::table",)),
        Lowering(c.CALLER, LoweringKind.GENERATED, ("tx_context::sender",)),
        Lowering(c.EVENTS, LoweringKind.GENERATED, ("event::emit",)),
        Lowering(c.HASH, LoweringKind.GENERATED, ("sui::hash::keccak256", "std::hash::sha2_256")),
        Lowering(c.BLOCK, LoweringKind.GENERATED, ("clock::timestamp_ms",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("vector",)),
    ),
    # Of source: four times the 100 KiB of bytecode that a package holds.
    profile=RuntimeProfile("none", "none", frozenset(), None, 400 * 1024),
    bind_allocator=_bind,
    keeps_structure=True,
    hints={c.HEIGHT: "Sui shows a contract no block height; use `block_time()` (`env.block`)"},
)
