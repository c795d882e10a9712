"""Writes a generator's files into the output folder, and nowhere else."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from proofforge.compiler.clients.generators import GeneratorFailed
from proofforge.compiler.diagnostics import UsageError


def write_files(folder: Path, files: Mapping[str, str]) -> list[Path]:
    """Checks every file before it writes any. Other files in the folder are left alone."""
    try:
        planned = {path: (_place(folder, path), _encoded(path, text)) for path, text in files.items()}
        _refuse_clashes({path: place for path, (place, _) in planned.items()})
        for place, content in planned.values():
            place.parent.mkdir(parents=True, exist_ok=True)
            # Writing in place would go through a hard link, to a file that may be anywhere.
            place.unlink(missing_ok=True)
            place.write_bytes(content)
    except OSError as error:
        raise UsageError(f"cannot write {error.filename or folder}: {error.strerror}") from None
    return [folder / path for path in files]


def _place(folder: Path, path: str) -> Path:
    written = PurePosixPath(path)
    if not path.isprintable() or not written.parts or path.endswith("/") or "\\" in path or ":" in path:
        raise GeneratorFailed(f"the generator's path {path!r} is not a file's path with `/` between parts")
    root = Path(os.path.realpath(folder))
    place = Path(os.path.realpath(root / written))
    if written.is_absolute() or ".." in written.parts or root not in place.parents:
        raise GeneratorFailed(f"the generator's path {path!r} leads outside the output folder {folder}")
    if place.is_dir():
        raise UsageError(f"cannot write {folder / written}: it is a folder")
    if blocker := next((parent for parent in place.parents if parent.is_file()), None):
        raise UsageError(f"cannot write {folder / written}: {blocker} is a file")
    return place


def _encoded(path: str, text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise GeneratorFailed(f"the generator's text for {path!r} is not valid Unicode") from None


def _refuse_clashes(places: Mapping[str, Path]) -> None:
    """Case is ignored, as some file systems ignore it."""
    owners: dict[str, str] = {}
    for path, place in sorted(places.items(), key=lambda item: len(item[1].parts)):
        for needed in (place, *place.parents):
            if other := owners.get(str(needed).casefold()):
                raise GeneratorFailed(f"the generator's paths {other!r} and {path!r} cannot both be files")
        owners[str(place).casefold()] = path
