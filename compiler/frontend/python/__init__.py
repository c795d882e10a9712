"""The Python front end: parses a contract, never runs it, and lowers it to the portable IR."""

from collections.abc import Mapping
from pathlib import Path

from proofforge.compiler.contract.diagnostics import Refusal, Span, UsageError
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.frontend.python.assembly import assemble
from proofforge.compiler.frontend.python.source import read_bytes, too_deep
from proofforge.compiler.ir.module import Module

__all__ = ["load", "load_source"]


def load(path: Path, given: Mapping[str, bytes] = {}) -> Module:
    """Raises a `Refusal` with every diagnostic of the run. Spans are relative to the file's folder.

    `given` replaces the contents of files, by the names that spans give them.
    """
    try:
        data = given.get(path.name) or read_bytes(path)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    return _lower(path.name, data, path.parent, given)


def load_source(text: str, filename: str = "contract.py", folder: Path | None = None) -> Module:
    """As `load`, for text in memory. It has neighbours to import only if `folder` is given."""
    return _lower(filename, text.encode(errors="surrogatepass"), folder)


def _lower(name: str, data: bytes, folder: Path | None, given: Mapping[str, bytes] = {}) -> Module:
    try:
        with deep_recursion():
            return assemble(name, data, folder, given)
    except RecursionError:
        # Nesting has its limits, but structs that each name the next, later one form a chain of any length.
        raise Refusal([too_deep(Span(name, 1, 1, 1, 1)).diagnostic]) from None
