"""The record of a deployment: a JSON file for each, which no later one replaces."""

import hashlib
import io
import itertools
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Final

from proofforge.compiler.build.artifact import MANIFEST, Artifact, read_artifact
from proofforge.compiler.contract import records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.values import Value, to_json
from proofforge.harnesses.nodes.deployment import Progress, Recorded
from proofforge.harnesses.nodes.endpoint import Endpoint
from proofforge.harnesses.nodes.journal import Intent, Journal, write_durably

SCHEMA_VERSION: Final = 1

_COMMON_KEYS: Final = {
    *("schemaVersion", "contract", "target", "network", "rpc", "address", "deployer", "initialized", "args"),
    *("transactions", "time", "compilerVersion", "options", "codeSha256", "abi", "artifact", "upgrades"),
}


def prepare_folder(output: Path, artifact: Artifact) -> Path:
    """Finds out whether the record can be written, before anything is paid for."""
    folder = output / artifact.interface.name / artifact.target
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
    return folder


def parameters_of(artifact: Artifact, old: Recorded | None) -> tuple[t.Member, ...]:
    method = artifact.interface.migrate if old else artifact.interface.init
    return method.params if method else ()


def intent_of(
    artifact: Artifact, args: Sequence[Value], payer: str, account: str | None, old: Recorded | None = None
) -> Intent:
    pairs = zip(parameters_of(artifact, old), args, strict=True)
    arguments = {param.name: to_json(param.type, arg) for param, arg in pairs}
    return Intent(
        code=_checksum(artifact.code),
        arguments=arguments,
        key=payer,
        account=account,
        upgrade=old.address if old else None,
    )


def read_record(path: Path, target: str, artifact_path: Path | None) -> Recorded:
    """`artifact_path` stands in for the build that a record keeps beside it."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if (version_ := record["schemaVersion"]) != SCHEMA_VERSION:
            raise ValueError(f"this release reads schemaVersion {SCHEMA_VERSION}, not {version_}")
        kept = path.parent / record["artifact"] if "artifact" in record else None
        of, address, network, code = (
            str(record[key]) for key in ("target", "address", "network", "codeSha256")
        )
        is_finished, is_upgrade = record["initialized"], "upgrades" in record
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except KeyError as error:
        raise UsageError(f"{path} is not the record of a deployment: it has no {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"{path} is not the record of a deployment: {error}") from None
    if of != target:
        raise UsageError(f"{path} is of a deployment to `{of}`, not to `{target}`")
    if not is_finished:
        way = "finish that upgrade, or upgrade from the record before it" if is_upgrade else "finish it first"
        raise UsageError(f"{path} is of an unfinished deployment; {way}")
    if (source := artifact_path or kept) is None:
        raise UsageError(f"{path} keeps no build; give the one that it deployed with --upgrade-from")
    artifact = read_artifact(source) if artifact_path else _read_kept(source)
    if _checksum(artifact.code) != code:
        raise UsageError(f"{source} is not the build that {path} deployed: their checksums differ")
    details = {key: value for key, value in record.items() if key not in _COMMON_KEYS}
    return Recorded(address, network, details, artifact)


def write_record(
    journal: Journal,
    artifact: Artifact,
    endpoint: Endpoint,
    progress: Progress,
    initialized: bool,
    old: Recorded | None = None,
) -> Path:
    kept = _keep(artifact, journal.path.parent)
    record = {
        "schemaVersion": SCHEMA_VERSION,
        "contract": artifact.interface.name,
        "target": artifact.target,
        "network": journal.contents.network,
        "rpc": endpoint.origin,
        "address": progress.address,
        **progress.details,
        "deployer": progress.deployer,
        "initialized": initialized,
        "args": journal.contents.intent.arguments,
        "transactions": [
            each for each in journal.hashes("landed", "failed") if each not in progress.unlisted
        ],
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "compilerVersion": version("proofforge"),
        "options": artifact.metadata["options"],
        "codeSha256": journal.contents.intent.code,
        "abi": records.encode(artifact.interface),
        "artifact": kept,
        **({"upgrades": _checksum(old.artifact.code)} if old else {}),
    }
    # The same key gives the same address on another network.
    names = (f"{progress.address}{f'-{n}' if n > 1 else ''}.json" for n in itertools.count(1))
    folder, written, content = journal.path.parent, journal.contents.records, json_file(record)
    path = next(folder / name for name in names if _is_free(folder / name, written.get(name, [])))
    written.setdefault(path.name, []).append(_checksum(content))
    journal.save()
    write_durably(path, content)
    return path


def _keep(artifact: Artifact, folder: Path) -> str:
    """The next upgrade is built from it. As an archive, its JSON is not taken for more records."""
    manifest, archive = json_file(artifact.manifest()), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for name, content in {**artifact.files, MANIFEST: manifest}.items():
            files.writestr(name, content)
    name = f"build-{_checksum(manifest)[:16]}.zip"
    write_durably(folder / name, archive.getvalue())
    return name


def _read_kept(archive: Path) -> Artifact:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(archive) as files:
                files.extractall(folder)
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            raise UsageError(
                f"cannot read {archive} ({error}); give that build with --upgrade-from"
            ) from None
        return read_artifact(Path(folder))


def _is_free(path: Path, own_checksums: list[str]) -> bool:
    """A resumed deployment brings its own record up to date, unless someone has edited it."""
    return not os.path.lexists(path) or (path.is_file() and _checksum(path.read_bytes()) in own_checksums)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
