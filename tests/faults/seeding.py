"""Seeds a fault in a temporary copy of the backends, so that the product needs no hook for it."""

import importlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

PACKAGE = "proofforge.compiler.backends"


@dataclass(frozen=True)
class Fault:
    """A mistake that a backend's author could make: `old` in `file` becomes `new`."""

    name: str
    file: str
    """Relative to the backends' folder."""
    old: str
    new: str
    likely: str = ""
    """The scenario to try first, or `boundary`."""


class StaleFault(Exception):
    """The text that a fault replaces is no longer in its file, or is there twice."""


def patched_text(fault: Fault) -> str:
    path = Path(importlib.import_module(PACKAGE).__file__).parent / fault.file
    if not path.is_file():
        raise StaleFault(f"there is no file {fault.file}")
    text = path.read_text(encoding="utf-8")
    if text.count(fault.old) != 1:
        raise StaleFault(f"{fault.old!r} occurs {text.count(fault.old)} times in {fault.file}")
    return text.replace(fault.old, fault.new)


@contextmanager
def seeded(fault: Fault) -> Iterator[None]:
    """While this is open, the backend that holds `fault.file` is imported from a patched copy."""
    text = patched_text(fault)
    package = importlib.import_module(PACKAGE)
    family, real_path = Path(fault.file).parts[0], package.__path__
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(real_path[0]) / family, Path(folder) / family)
        patched = Path(folder) / fault.file
        patched.write_text(text, encoding="utf-8")
        for bytecode in patched.parent.glob(f"__pycache__/{patched.stem}.*"):
            bytecode.unlink()
        genuine = _unload(family)
        package.__path__ = [folder, *real_path]
        # pytest's loader would go on answering `importlib.resources` from the copy, once that is deleted.
        sys.meta_path.insert(0, _CopyFinder)
        try:
            yield
        finally:
            sys.meta_path.remove(_CopyFinder)
            package.__path__ = real_path
            _unload(family)
            sys.modules.update(genuine)
            if f"{PACKAGE}.{family}" in genuine:
                setattr(package, family, genuine[f"{PACKAGE}.{family}"])


class _CopyFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, path, target) if name.startswith(f"{PACKAGE}.") else None


def _unload(family: str) -> dict[str, object]:
    vars(sys.modules[PACKAGE]).pop(family, None)
    names = [name for name in sys.modules if f"{name}.".startswith(f"{PACKAGE}.{family}.")]
    return {name: sys.modules.pop(name) for name in names}
