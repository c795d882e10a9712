"""Reads a Lean project's files, without looking into them."""

from pathlib import Path

from proofforge.compiler.diagnostics import Diagnostic, Refusal, Span, UsageError
from proofforge.compiler.lean.toolchain import PIN
from proofforge.compiler.limits import MAX_SOURCE_BYTES


def read_source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
        if len(data) > MAX_SOURCE_BYTES:
            raise UsageError(f"cannot read {path}: it is longer than {MAX_SOURCE_BYTES:,} bytes")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"cannot read {path}: it is not UTF-8") from None


def check_pin(folder: Path) -> None:
    """Refuses a project whose nearest `lean-toolchain` names another Lean than the one that would run."""
    folder = folder.resolve()
    for depth, parent in enumerate((folder, *folder.parents)):
        if (file := parent / "lean-toolchain").is_file():
            written = read_source(file).strip()
            if written.replace(":v", ":") != PIN.replace(":v", ":"):
                span = Span("../" * depth + file.name, 1, 1, 1, len(written) + 1)
                message = f"the project pins `{written[:80]}`, and contracts are built with `{PIN}`"
                raise Refusal([Diagnostic("PF0704", message, span, f"write `{PIN}` there")])
            return
