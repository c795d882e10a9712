"""Runs a node's program as a process of this machine."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

from proofforge.harnesses import tools
from proofforge.harnesses.nodes.errors import CommandFailed, NodeError
from proofforge.harnesses.nodes.janitor import Janitor, kill_group
from proofforge.harnesses.nodes.network import LOOPBACK
from proofforge.harnesses.nodes.spec import Host, NodeSpec

COMMAND_SECONDS: Final = 600
_LOG: Final = "node.log"
_TAIL_BYTES: Final = 8_000


def find_program(spec: NodeSpec) -> Path | None:
    """The pinned tool if it is installed, or else what is on PATH."""
    if spec.tool and tools.is_installed(tool := tools.tool_named(spec.tool)):
        return tools.require(tool) / "bin" / spec.program
    found = shutil.which(spec.program)
    return Path(found).absolute() if found else None


class ProcessHost(Host):
    def __init__(self, spec: NodeSpec, program: Path, janitor: Janitor) -> None:
        self._spec = spec
        self._program = program
        self._janitor = janitor
        self._folder = Path(tempfile.mkdtemp(prefix="proofforge-node-"))
        janitor.note("folder", str(self._folder))
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, ports: Sequence[int]) -> None:
        launch = self._spec.launch(LOOPBACK, ports)
        _write(self._folder, {name: text.encode() for name, text in launch.files.items()})
        if launch.setup:
            self._finish(launch.setup, self._folder)
        self._node = self._spawn(launch.arguments, self._folder, launch.environment)

    def exit_status(self) -> int | None:
        return self._node.poll()

    def log(self) -> str:
        return _tail(self._folder / _LOG)

    def produce(self, arguments: Sequence[str], files: Mapping[str, bytes], output: str) -> bytes:
        with tempfile.TemporaryDirectory(dir=self._folder) as name:
            _write(folder := Path(name), files)
            try:
                self._finish(arguments, folder)
                return (folder / output).read_bytes()
            except (NodeError, FileNotFoundError) as error:
                raise CommandFailed(f"{error}\n{_tail(folder / _LOG)}") from None

    def release(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def _finish(self, arguments: Sequence[str], folder: Path) -> None:
        process = self._spawn(arguments, folder, {})
        try:
            status = process.wait(COMMAND_SECONDS)
        except subprocess.TimeoutExpired:
            raise NodeError(f"`{self._spec.program}` did not finish in {COMMAND_SECONDS} s") from None
        kill_group(process.pid)
        self._janitor.forget("process group", str(process.pid))
        self._processes.remove(process)
        if status:
            raise NodeError(f"`{self._spec.program} {' '.join(arguments)}` ended with status {status}")

    def _spawn(
        self, arguments: Sequence[str], folder: Path, environment: Mapping[str, str]
    ) -> subprocess.Popen[bytes]:
        with (folder / _LOG).open("ab") as log:
            try:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    cwd=folder,
                    env={**os.environ, "NO_COLOR": "1", **environment},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise NodeError(f"cannot run {self._program}: {error.strerror}") from None
        self._janitor.note("process group", str(process.pid))
        self._processes.append(process)
        return process


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return log.read().decode(errors="replace")
