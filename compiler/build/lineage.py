"""What a build takes over from the one that it upgrades: its place in their line, and the order of state."""

import hashlib
from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.protocol import Predecessor, StorageEntry
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.ir.module import Module, StateVariable
from proofforge.compiler.lowering.ledger import FUNDS
from proofforge.compiler.lowering.versions import VERSION, Version
from proofforge.compiler.targets.model import CodeSwap, Target

UPGRADES: Final = "upgrades"
"""The manifest's key for the `irHash` and the `previousTag` of the old build, and this one's `tag`."""
_UNCOUNTED: Final = "uncountedFunds"


def tag_of(artifact: Artifact) -> int:
    return int(artifact.metadata.get(UPGRADES, {}).get("tag", 0))


def has_uncounted_funds(artifact: Artifact) -> bool:
    """Whether it, or any build before it, could be paid while it kept no ledger."""
    if artifact.metadata.get(UPGRADES, {}).get(_UNCOUNTED):
        return True
    has_ledger = any(entry["name"] == FUNDS for entry in artifact.metadata["storageLayout"])
    return not has_ledger and any(each.payable for each in artifact.interface.entrypoints)


def predecessor_of(old: Artifact, target: Target) -> Predecessor:
    if old.target != target.id:
        raise UsageError(f"the old artifact is for `{old.target}`, not for `{target.id}`")
    try:
        layout = tuple(
            StorageEntry(entry["name"], records.decode_type(entry["type"]), {**entry["location"]})
            for entry in old.metadata["storageLayout"]
        )
    except (KeyError, TypeError, records.BadRecord) as error:
        raise UsageError(f"the old artifact has no usable storage layout ({error})") from None
    return Predecessor(old.interface, layout, old.details, old.files)


def version_of(ir_hash: str, target: Target, old: Artifact | None) -> Version:
    """A tag stands for a whole line of builds, so that no upgrade can skip one or be made twice."""
    if old is None:
        return Version(guards_calls=target.code_swap is CodeSwap.ALONGSIDE)
    digest = hashlib.sha256(f"{tag_of(old)} {old.metadata.get('irHash')} {ir_hash}".encode()).digest()
    return Version(
        int.from_bytes(digest[:6]) | 1,  # Six bytes, which JavaScript reads exactly.
        tag_of(old),
        guards_calls=target.code_swap is not CodeSwap.ATOMIC,
        may_add_init=not target.stores_initialization,
    )


def stamped(artifact: Artifact, version: Version, old: Artifact) -> Artifact:
    lineage = {"irHash": old.metadata.get("irHash"), "previousTag": version.previous, "tag": version.tag}
    lineage |= {_UNCOUNTED: True} if has_uncounted_funds(old) else {}
    return replace(artifact, metadata={**artifact.metadata, UPGRADES: lineage})


def in_old_order(core: Module, old_state: tuple[tuple[str, t.Type], ...]) -> Module:
    """A hidden variable that the new code no longer needs keeps its room.

    The version comes before all else that is new, so that any two successors of one build find it in the same
    place, and neither takes the other's state for the old one.
    """
    new = {variable.name: variable for variable in core.state}
    kept = [
        new.pop(name) if name in new else StateVariable(name, t.lowered(type_), span=core.span)
        for name, type_ in old_state
        if name in new or name.startswith(".")
    ]
    added = sorted(new.values(), key=lambda variable: variable.name != VERSION.name)
    return replace(core, state=(*kept, *added))
