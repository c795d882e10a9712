"""Replaces a folder's contents so that a reader sees all of the old or all of the new."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    try:
        staged = scratch / "new"
        staged.mkdir()
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        try:
            staged.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
            _swap(staged, folder, scratch / "old")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _swap(staged: Path, folder: Path, aside: Path) -> None:
    if _exchange(os.fsencode(staged), os.fsencode(folder)):
        return
    # The file system cannot exchange two names, so the folder is absent for an instant, though never mixed.
    folder.rename(aside)
    try:
        staged.rename(folder)
    except BaseException:
        aside.rename(folder)
        raise


def _exchange(first: bytes, second: bytes) -> bool:
    libc = ctypes.CDLL(None) if sys.platform != "win32" else None
    if libc and hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
    if libc and hasattr(libc, "renamex_np"):
        return not libc.renamex_np(first, second, _EXCHANGE)
    return False
