"""The process that holds Sui's test VM paused between transactions. It imports little, to start quickly.

An abort ends a unit test and nothing undoes it. So each transaction is first tried in a fork of this process.
"""

import contextlib
import ctypes
import os
import signal
import socket
import sys
import threading
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection
from typing import Any, Final, NoReturn

import wasmtime
from wasmtime import _bindings

from proofforge.harnesses.move.sui.instance import TEST, Instance, crash_text, new_engine
from proofforge.harnesses.move.sui.mailbox import MARK, PIECE_BYTES, Order, Reply

_SEARCH_SECONDS: Final = 0.02
_POLL_SECONDS: Final = 0.0002

_memmem: Final = ctypes.CDLL(None).memmem
_memmem.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t)
_memmem.restype = ctypes.c_void_p


class _Server:
    def __init__(self, client: Connection, machine_code: str) -> None:
        self._client = client
        self._engine = new_engine()
        self._vm = Instance(self._engine, wasmtime.Module.deserialize_file(self._engine, machine_code))
        self._mailbox: Any = None
        """From its turn on, once it has been found."""
        self._paused = threading.Event()
        self._ticker: threading.Thread
        self._conversation = self._converse()

    def run(self, texts: Sequence[str], time_limit: float) -> NoReturn:
        # wasmtime's C API can call back at a deadline, but its Python classes do not offer that.
        register = _bindings._wasmtime_store_epoch_deadline_callback
        _, callback_type, _, finalizer_type = register.argtypes
        callback = callback_type(self._on_pause)
        register(self._vm.store.ptr(), callback, None, finalizer_type())
        signal.setitimer(signal.ITIMER_REAL, time_limit)
        self._pause_soon()
        try:
            self._exit_with(Reply.ENDED, self._vm.call(*TEST, *texts))
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            self._exit_with(Reply.CRASHED, crash_text(self._vm, error))

    def _pause_soon(self) -> None:
        self._paused.clear()
        self._ticker = threading.Thread(target=self._tick)
        self._ticker.start()

    def _tick(self) -> None:
        """More than once, since a tick that comes before the VM has resumed does not count."""
        while not self._paused.wait(_POLL_SECONDS if self._mailbox else _SEARCH_SECONDS):
            self._engine.increment_epoch()

    def _on_pause(self, _context: object, _data: object, next_deadline: Any, _kind: object) -> int:
        try:
            self._paused.set()
            self._ticker.join()  # a fork must not happen beside another thread
            self._mailbox = self._mailbox or self._find_mailbox()
            if self._mailbox and self._mailbox[0] == b"\1":
                next(self._conversation)
                self._mailbox[0] = b"\0"
            next_deadline[0] = 1
            self._pause_soon()
        except (EOFError, ConnectionError):
            self._client.close()
            _reap(0)
            os._exit(0)
        except BaseException as error:  # ctypes would print it and let the VM spin on
            self._exit_with(Reply.CRASHED, f"the process of Sui's test VM failed: {error!r}")
        return 0

    def _find_mailbox(self) -> Any:
        """wasmtime never moves a 32-bit memory on a 64-bit machine, so the address holds."""
        found = _memmem(self._vm.memory_start(), self._vm.memory_bytes(), MARK, len(MARK))
        return found and (ctypes.c_char * (3 + PIECE_BYTES)).from_address(found + len(MARK))

    def _converse(self) -> Generator[None, None, None]:
        """Yields to let the VM run until it waits again."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._client.send((Reply.OBSERVED, b""))
        while True:
            order, message, time_limit = self._client.recv()
            if order is Order.KEEP:
                yield from self._play(message)
            elif order is Order.BRANCH:
                self._branch()
            elif trial := os.fork():
                status = os.waitstatus_to_exitcode(os.waitpid(trial, 0)[1])
                if status == -signal.SIGALRM:
                    self._client.send((Reply.TIMED_OUT, ""))
                elif status:
                    self._client.send((Reply.CRASHED, f"Sui's test VM crashed with status {status}"))
            else:
                signal.setitimer(signal.ITIMER_REAL, time_limit)
                self._exit_with(Reply.OBSERVED, (yield from self._play(message)))

    def _branch(self) -> None:
        with socket.socket(fileno=os.dup(self._client.fileno())) as carrier:
            [descriptor] = socket.recv_fds(carrier, 1, 1)[1]
        _reap(os.WNOHANG)
        if os.fork():
            os.close(descriptor)
        else:
            self._client.close()
            self._client = Connection(descriptor)

    def _play(self, message: bytes) -> Generator[None, None, bytes]:
        for start in range(0, len(message) + 1, PIECE_BYTES):
            piece = message[start : start + PIECE_BYTES]
            self._mailbox[1 : 3 + len(piece)] = len(piece).to_bytes(2) + piece
            yield
        observation = bytearray()
        while True:
            length = int.from_bytes(self._mailbox[1:3])
            observation += self._mailbox[3 : 3 + length]
            if length < PIECE_BYTES:
                return bytes(observation)
            yield

    def _exit_with(self, reply: Reply, content: bytes | str) -> NoReturn:
        signal.setitimer(signal.ITIMER_REAL, 0)
        with contextlib.suppress(OSError):
            self._client.send((reply, content))
        os._exit(0)


def _reap(options: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    connection = Connection(int(sys.argv[1]))
    _Server(connection, sys.argv[2]).run(*connection.recv())
