"""Machine code for a tool's Wasm module. Compiling takes many seconds, so it is kept beside the tools."""

import contextlib
import hashlib
from importlib.metadata import version
from pathlib import Path

import wasmtime
from filelock import FileLock

from proofforge.compiler.environment.cache import cache_root


def machine_code_of(folder: Path) -> Path:
    """Where `compiled_module` keeps it."""
    return cache_root() / f"{folder.name}.wasmtime-{version('wasmtime')}.cwasm"


def compiled_module(engine: wasmtime.Engine, folder: Path, source: Path) -> wasmtime.Module:
    cached = machine_code_of(folder)
    checksum = cached.with_suffix(".sha256")
    with FileLock(cached.with_suffix(".lock")):
        # Absent, cut short, or made for another processor. wasmtime would run changed code as it is.
        with contextlib.suppress(wasmtime.WasmtimeError, FileNotFoundError):
            if not checksum.exists() or checksum.read_bytes() == _digest(cached):
                return wasmtime.Module.deserialize_file(engine, str(cached))
        module = wasmtime.Module.from_file(engine, source)
        unfinished = cached.with_suffix(".part")
        unfinished.write_bytes(module.serialize())
        checksum.write_bytes(_digest(unfinished))
        unfinished.replace(cached)
        return module


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
