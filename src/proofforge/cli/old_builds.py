"""The deployed builds that `--upgrade-from` names."""

from collections.abc import Sequence
from pathlib import Path

from proofforge.compiler.build.artifact import MANIFEST, Artifact, read_artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.targets.model import Target
from proofforge.testkit.running.selection import select_targets


def with_targets(
    paths: Sequence[Path] | None, targets: Sequence[str] | None
) -> tuple[dict[str, Artifact], Sequence[Target]]:
    """The old builds by target, and the targets to build for, which by default are theirs."""
    old = {each.target: each for path in paths or () for each in _read(path)}
    chosen = select_targets(targets or list(old))
    if old and (unchecked := [target.id for target in chosen if target.id not in old]):
        raise UsageError(
            f"--upgrade-from names no old artifact for `{unchecked[0]}`, only for {', '.join(old)}"
        )
    return old, chosen


def _read(path: Path) -> list[Artifact]:
    """A manifest, a target's folder, or a contract's folder that holds several."""
    inside = [] if (path / MANIFEST).exists() else sorted(path.glob(f"*/{MANIFEST}"))
    return [read_artifact(each) for each in inside or [path]]
