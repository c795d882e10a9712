"""The record of a deployment: a JSON file for each, which no later one replaces."""

import hashlib
import itertools
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Final

from proofforge.compiler import records
from proofforge.compiler.artifact import Artifact, json_file
from proofforge.compiler.diagnostics import UsageError
from proofforge.compiler.values import Value, to_json
from proofforge.harnesses.nodes.deployment import Progress
from proofforge.harnesses.nodes.endpoint import Endpoint

SCHEMA_VERSION: Final = 1


def prepare_folder(output: Path, artifact: Artifact) -> Path:
    """Finds out whether the record can be written, before anything is paid for."""
    folder = output / artifact.interface.name / artifact.target
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
    return folder


def write_record(
    folder: Path,
    artifact: Artifact,
    args: Sequence[Value],
    endpoint: Endpoint,
    progress: Progress,
    initialized: bool,
) -> Path:
    params = artifact.interface.init_params
    record = {
        "schemaVersion": SCHEMA_VERSION,
        "contract": artifact.interface.name,
        "target": artifact.target,
        "network": progress.network,
        "rpc": endpoint.origin,
        "address": progress.address,
        **progress.details,
        "deployer": progress.deployer,
        "initialized": initialized,
        "args": {param.name: to_json(param.type, arg) for param, arg in zip(params, args, strict=True)},
        "transactions": progress.transactions,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "compilerVersion": version("proofforge"),
        "options": artifact.metadata["options"],
        "codeSha256": hashlib.sha256(artifact.code).hexdigest(),
        "abi": records.encode(artifact.interface),
    }
    # The same key gives the same address on another network.
    names = (f"{progress.address}{f'-{n}' if n > 1 else ''}.json" for n in itertools.count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    with path.open("xb") as file:
        file.write(json_file(record))
    return path
