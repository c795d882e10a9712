"""Reports what is refused in the contract that a command names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from proofforge.cli.output import fail
from proofforge.compiler.diagnostics import Refusal


@contextmanager
def reporting_refusals(file: Path) -> Iterator[None]:
    """Ends the command with every diagnostic, each beside its line of `file` or of a neighbour."""
    try:
        yield
    except Refusal as refusal:
        fail(refusal.render(file.parent))
