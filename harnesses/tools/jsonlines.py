"""A client for a helper process that answers each line of JSON with one line of JSON."""

import json
import os
import selectors
import subprocess
import tempfile
import time
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from proofforge.harnesses.protocol import ExecutorCrash


class SidecarError(ExecutorCrash):
    """The helper process did not start, hung, crashed or broke the protocol."""


class JsonLinesProcess:
    """Starts `command` at the first request, and again at the first request after a failure.

    A helper that keeps state therefore loses it whenever `SidecarError` is raised. The process is
    stopped by `close`, when this object is collected, and when Python exits.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        time_limit: float = 60,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._name = name
        self._command = command
        self._time_limit = time_limit
        self._environment = environment or {}
        self._child: _Child | None = None

    def request(self, message: Mapping[str, object], *, time_limit: float | None = None) -> dict[str, Any]:
        """Send one object and wait for one object, for at most `time_limit` seconds in all."""
        limit = self._time_limit if time_limit is None else time_limit
        line = json.dumps(message, separators=(",", ":")).encode() + b"\n"
        child = self._running()
        try:
            return self._parse(child.exchange(line, time.monotonic() + limit))
        except TimeoutError:
            raise self._give_up(child, f"did not answer within {limit:g} s") from None
        except (EOFError, BrokenPipeError):
            raise self._give_up(child, child.describe_exit()) from None
        except BaseException:
            # After Ctrl-C a late reply would be taken for the answer to the next request.
            self.close()
            raise

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None

    def _running(self) -> "_Child":
        if self._child is None:
            try:
                self._child = _Child(self._command, self._environment)
            except OSError as error:
                raise SidecarError(f"{self._name} could not be started: {error}") from error
        return self._child

    def _parse(self, line: bytes) -> dict[str, Any]:
        try:
            reply = json.loads(line)
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise SidecarError(f"{self._name} did not answer with a JSON object: {line[:200]!r}")
        return reply

    def _give_up(self, child: "_Child", what: str) -> SidecarError:
        log = child.last_words()
        self.close()
        return SidecarError(f"{self._name} {what}" + (f"; it last wrote:\n{log}" if log else ""))


class _Child:
    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        # A file, unlike a pipe, cannot fill up and block a talkative child.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `stop`
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **environment},
            bufsize=0,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._input, False)
        self._unread = bytearray()
        self.stop = weakref.finalize(self, _stop, self._process, self._log)

    def exchange(self, line: bytes, deadline: float) -> bytes:
        unsent = memoryview(line)
        while unsent:
            _wait(self._input, selectors.EVENT_WRITE, deadline)
            unsent = unsent[os.write(self._input, unsent) :]
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            _wait(self._output, selectors.EVENT_READ, deadline)
            chunk = os.read(self._output, 1 << 16)
            if not chunk:
                raise EOFError
            self._unread += chunk
        reply = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return reply

    def describe_exit(self) -> str:
        try:
            status = self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            return "closed its pipes without answering"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 2000))
        return self._log.read().decode(errors="replace").strip()


def _wait(descriptor: int, event: int, deadline: float) -> None:
    with selectors.PollSelector() as selector:
        selector.register(descriptor, event)
        remaining = deadline - time.monotonic()
        if remaining <= 0 or not selector.select(remaining):
            raise TimeoutError


def _stop(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    with process, log:
        process.kill()
