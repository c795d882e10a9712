"""The build key: a hash of all that decides an artifact's bytes. An unchanged contract is not rebuilt."""

import functools
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Final

from proofforge.compiler.build.artifact import Artifact, read_artifact
from proofforge.compiler.build.cost_caps import Excess
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.ir import json_form
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options, Target
from proofforge.compiler.targets.registry import BUILT_IN, resolve_options

OVER_CAP: Final = "overCap"
"""The manifest keeps what a build warned of, so that a rebuild that does nothing warns too."""


def build_key(
    module: Module, target: Target, options: Options, optimize: bool, old: Artifact | None = None
) -> str:
    inputs = [
        _compiler_hash(),
        json_form.dump_module(replace(module, prints=())),
        target.id,
        resolve_options(target, options),
        optimize,
        old and old.manifest(),
    ]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def keyed(artifact: Artifact, key: str, over_cap: Excess | None = None) -> Artifact:
    remembered = {OVER_CAP: dict(over_cap)} if over_cap else {}
    return replace(artifact, metadata={**artifact.metadata, "buildKey": key, **remembered})


def up_to_date(folder: Path, target: Target, key: str) -> Artifact | None:
    """The artifact in `folder`, if it is whole and was built with this key."""
    if target not in BUILT_IN:
        return None  # The key cannot see a change in another package's backend.
    try:
        artifact = read_artifact(folder)
    except UsageError:
        return None
    return artifact if artifact.metadata.get("buildKey") == key else None


@functools.cache
def _compiler_hash() -> str:
    digest = hashlib.sha256()
    root = Path(__file__).parents[1]
    for path in sorted(root.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(root).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()
