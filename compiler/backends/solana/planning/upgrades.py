"""What a build that upgrades another keeps of that one's state account."""

from proofforge.compiler.backends.protocol import BuildContext, Predecessor
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.ir.module import StateVariable
from proofforge.compiler.lowering.versions import VERSION


def in_stored_order(context: BuildContext) -> list[StateVariable]:
    """The version comes before all else that is new, so all upgrades of a build keep it in one place."""
    old = {each.name for each in context.predecessor.storage_layout} if context.predecessor else set()
    return sorted(
        context.unoptimized.state, key=lambda each: 0 if each.name in old else 1 + (each.name != VERSION.name)
    )


def state_bytes_of(old: Predecessor) -> int:
    sizes = (each.location["accountBytes"] for each in old.storage_layout if "account" in each.location)
    return int(max(sizes, default=layout.STATE_HEADER_BYTES))
