"""A published package in a paused test VM, which takes one transaction at a time. See live_process.py."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Final, assert_never

from proofforge.harnesses.move.sui.mailbox import Order, Reply
from proofforge.harnesses.move.sui.toolchain import Stop, failures_in, stop_in, too_slow
from proofforge.harnesses.protocol import ExecutorCrash

AVAILABLE: Final = sys.platform == "linux" and sys.maxsize > 1 << 32
"""Windows cannot fork, and on macOS wasmtime's handling of traps does not outlive a fork."""

_LOST: Final = "the process of Sui's test VM was lost"


class LiveVm:
    """Its process ends once this is closed or dropped. Its methods raise `ExecutorCrash`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def attempt(self, message: bytes, time_limit: float) -> bytes | Stop:
        """The transaction's observation or abort. It leaves no mark."""
        self._send((Order.TRY, message, time_limit))
        return self._receive(time_limit)

    def keep(self, message: bytes) -> None:
        """Only for a transaction that succeeds in this state."""
        self._send((Order.KEEP, message, None))

    def branch(self) -> "LiveVm":
        ours, theirs = Pipe()
        self._send((Order.BRANCH, b"", None))
        with theirs, socket.socket(fileno=os.dup(self._connection.fileno())) as carrier:
            socket.send_fds(carrier, [b"\0"], [theirs.fileno()])
        return LiveVm(ours)

    def close(self) -> None:
        self._connection.close()

    def _send(self, request: object) -> None:
        try:
            self._connection.send(request)
        except OSError:
            raise ExecutorCrash(_LOST) from None

    def _receive(self, time_limit: float) -> bytes | Stop:
        reply: Reply
        try:
            reply, content = self._connection.recv()
        except (EOFError, OSError):
            raise ExecutorCrash(_LOST) from None
        match reply:
            case Reply.OBSERVED:
                return bytes(content)
            case Reply.ENDED:
                return stop_in(failures_in(content)["serve"] or "a test that never ends did")
            case Reply.CRASHED:
                raise ExecutorCrash(content)
            case Reply.TIMED_OUT:
                raise too_slow(time_limit)
            case _:
                assert_never(reply)


class FreshVm(LiveVm):
    """The package just after it was published, to branch from. Raises `PackageRefused`."""

    def __init__(self, machine_code: Path, texts: Sequence[str], time_limit: float) -> None:
        ours, theirs = Pipe()
        super().__init__(ours)
        with theirs:
            module, descriptor = f"{__package__}.live_process", theirs.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(descriptor), machine_code],
                stdin=subprocess.DEVNULL,
                pass_fds=[descriptor],
            )
        try:
            self._send((texts, time_limit))
            if isinstance(stop := self._receive(time_limit), Stop):
                raise ExecutorCrash(f"before any transaction, {stop.cause}")
        except Exception:
            self.close()
            if self._process.wait() == -signal.SIGALRM:
                raise too_slow(time_limit) from None
            raise

    def has_ended(self, seconds: float = 0) -> bool:
        """Once closed, it ends with the last of its branches."""
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True


class FreshVms:
    """Those of the latest few packages, so that a further test of one compiles nothing."""

    KEPT: Final = 4

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], FreshVm] = {}
        self._closing: list[FreshVm] = []

    def branch(self, machine_code: Path, texts: tuple[str, ...], time_limit: float) -> LiveVm:
        fresh = self._kept.pop(texts, None)
        if fresh is None or fresh.has_ended():
            fresh = FreshVm(machine_code, texts, time_limit)
        self._kept[texts] = fresh
        self._retire(keeping=self.KEPT, seconds=0)
        return fresh.branch()

    def close(self) -> None:
        self._retire(keeping=0, seconds=0.5)

    def _retire(self, keeping: int, seconds: float) -> None:
        while len(self._kept) > keeping:
            self._closing.append(self._kept.pop(next(iter(self._kept))))
            self._closing[-1].close()
        self._closing = [each for each in self._closing if not each.has_ended(seconds)]
