"""What an unfinished deployment has signed. It reaches the disk before anything reaches the node."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.protocol import Outcome

FILE_NAME: Final = "unfinished.journal"


class Signed(BaseModel):
    """A transaction, and what has become of it."""

    hash: str
    raw: str
    """Its bytes in hex. Sending them again cannot cost twice."""
    facts: dict[str, Json] = {}
    """What its chain needs to judge it later, such as a nonce."""
    state: Literal["open", "landed", "failed", "void"] = "open"
    """A void one can never land."""
    failure: str | None = None
    fault: str | None = None

    @property
    def outcome(self) -> Outcome:
        return Outcome(failure=self.failure, fault=self.fault)

    def settle(self, outcome: Outcome, *, stands: bool) -> None:
        self.state = "landed" if stands else "failed"
        self.failure, self.fault = outcome.failure, outcome.fault


class Intent(BaseModel):
    """What a resumed deployment must share with the one that it finishes."""

    code: str
    arguments: dict[str, Json]
    key: str
    """The address that pays."""
    account: str | None
    upgrade: str | None = None
    """The address whose code it replaces."""


class _Contents(BaseModel):
    format: Literal["proofforge deployment journal 1"]
    intent: Intent
    network: str = ""
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    steps: dict[str, list[Signed]] = {}
    rejected: bool = False
    """The code is on the chain, `__init__` or the migration failed, and nothing is on its way."""
    records: dict[str, list[str]] = {}
    """The checksums of all that this deployment wrote under each name."""


class Journal:
    def __init__(self, path: Path, intent: Intent) -> None:
        self.path = path
        self.only_network: str | None = None
        self._fresh = _Contents(format="proofforge deployment journal 1", intent=intent)
        self.contents = self._read() if os.path.lexists(path) else self._fresh
        if self.contents.rejected:
            self.contents.intent.arguments = intent.arguments
        before = self.contents.intent
        if differing := [name for name, value in intent if getattr(before, name) != value]:
            self._start_over_or_refuse(" and ".join(differing))

    @property
    def resumed(self) -> bool:
        return self.contents is not self._fresh

    def join(self, network: str) -> None:
        """Call it before signing anything."""
        if self.only_network not in (None, network):
            raise UsageError(
                f"the record is of the network {self.only_network}, and this node's is {network}"
            )
        if self.contents.network not in ("", network):
            self._start_over_or_refuse(f"network ({self.contents.network}, and this is {network})")
        self.contents.network, self.contents.rejected = network, False

    def attempts(self, step: str) -> list[Signed]:
        return self.contents.steps.setdefault(step, [])

    def hashes(self, *states: str) -> list[str]:
        return [each.hash for step in self.contents.steps.values() for each in step if each.state in states]

    @property
    def landed_badly(self) -> bool:
        """A step failed after its effect was on the chain, so there is nothing to try again."""
        attempts = (each for step in self.contents.steps.values() for each in step)
        return any(each.state == "landed" and each.outcome != Outcome() for each in attempts)

    def save(self) -> None:
        write_durably(self.path, self.contents.model_dump_json(indent=1).encode(), mode=0o600)

    def discard(self) -> None:
        self.contents.steps.clear()
        self.path.unlink(missing_ok=True)

    def _read(self) -> _Contents:
        try:
            return _Contents.model_validate_json(self.path.read_bytes())
        except ValidationError:
            raise UsageError(
                f"{self.path} is not a journal that ProofForge can read; move it away, or choose another -o"
            ) from None

    def _start_over_or_refuse(self, difference: str) -> None:
        if not self.contents.rejected:
            raise UsageError(
                f"{self.path} holds an unfinished deployment that differs in its {difference}. "
                "Repeat its command to finish it, choose another -o, or delete that file to abandon it"
            )
        self.contents = self._fresh


@contextmanager
def open_journal(folder: Path, intent: Intent) -> Iterator[Journal]:
    lock = FileLock(folder / ".proofforge-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(f"another `proofforge deploy` is at work in {folder}") from None
    try:
        yield Journal(folder / FILE_NAME, intent)
    finally:
        lock.release()


def write_durably(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Whole or not at all, even if the power fails."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".proofforge-") as scratch:
        staged = Path(scratch, "staged")
        staged.touch(mode)
        with staged.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
