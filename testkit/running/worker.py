"""A child process for VMs to run in, so that one that hangs or crashes takes only its own run down."""

import atexit
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar

T = TypeVar("T")

_GRACE_SECONDS = 10
_LONGEST_WAIT = 0.5
"""A Ctrl-C that comes just before a wait, or to another thread, is not seen until that wait ends."""
_LOG_TAIL_BYTES = 1500
_OBJECTS_PER_COLLECTION = 20_000
"""At Python's 700, the child would spend much of its start on searching what it has just imported."""


class WorkerLost(Exception):
    """The job hung or its process died. The text says which."""


class WorkerHung(WorkerLost):
    """The time limit ran out."""


class Worker:
    """Runs importable functions in one long-lived child, and starts a new child when it is lost."""

    def __init__(self, **variables: str) -> None:
        """`variables` are added to the child's environment."""
        self._variables = variables
        self._child: _Child | None = None

    def stream(self, job: Callable[..., Iterable[T]], *args: object, time_limit: float) -> Iterator[T]:
        """What `job(*args)` yields in the child, each item within `time_limit` seconds of the one before.

        An exception of the job's is raised here. Read the stream to its end before starting another.
        """
        environment = _surroundings() | self._variables
        if self._child is None or not self._child.is_current(environment):
            self.close()
            self._child = _Child(environment)
        child, in_step = self._child, False
        try:
            child.send((job, args))
            while (reply := child.receive(time_limit))[0] == "item":
                yield reply[1]
            in_step = True
        finally:
            if not in_step:
                self.close(interrupt=True)
        if reply[0] == "raised":
            raise reply[1]

    def close(self, *, interrupt: bool = False) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.stop(interrupt)


@cache
def shared_worker() -> Worker:
    """This process's worker. VMs take seconds to load, so every run shares one."""
    worker = Worker()
    atexit.register(worker.close)
    return worker


def _surroundings() -> dict[str, str]:
    """What decides which tools and plugins the child finds. pytest rewrites its own variable per test."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    return environment | {"PYTHONPATH": os.pathsep.join(_search_path())}


def _search_path() -> list[str]:
    """Ours, with the standard library first: pytest puts a test's folder, and so a `token.py`, before it."""
    library = Path(sysconfig.get_path("stdlib"))
    standard = (library, library / "lib-dynload")
    return sorted(map(os.path.abspath, sys.path), key=lambda folder: Path(folder) not in standard)


class _Child:
    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the child)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=self._environment,
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[tuple[str, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._read_replies, daemon=True).start()

    def is_current(self, environment: dict[str, str]) -> bool:
        return self._process.poll() is None and self._environment == environment

    def send(self, request: object) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # `receive` then says how the child died
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def receive(self, time_limit: float) -> tuple[str, Any]:
        deadline = time.monotonic() + time_limit
        while (left := deadline - time.monotonic()) > 0 or not self._replies.empty():
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=min(max(left, 0), _LONGEST_WAIT))
                break
        else:
            raise WorkerHung(f"the VM gave no answer in {time_limit:g} s and was stopped")
        if reply is None:
            raise WorkerLost(self._cause_of_death())
        return reply

    def stop(self, interrupt: bool) -> None:
        """Lets the child run its exit handlers, which stop its nodes, then ends whatever is left of it."""
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        if interrupt:
            self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS / 2 if interrupt else _GRACE_SECONDS)
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._log.close()

    def _read_replies(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as replies:
            try:
                while True:
                    self._replies.put(pickle.load(replies))
            except Exception:  # the pipe closed, perhaps in the middle of a reply
                self._replies.put(None)

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            return "the VM's process sent a reply that cannot be read"
        how = f"{signal.strsignal(-code)}, signal {-code}" if code < 0 else f"exit status {code}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        tail = self._log.read().decode(errors="replace").strip()
        return f"the VM's process crashed ({how})" + (f"; its last output:\n{tail}" if tail else "")


def _serve() -> None:
    # Native code prints to descriptor 1 as it likes, so the replies move out of its way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    while requests.peek(1):
        job, args = pickle.load(requests)
        try:
            for item in job(*args):
                _reply(replies, "item", item)
        except (SystemExit, KeyboardInterrupt):
            raise
        except BaseException as error:  # a Rust panic is no `Exception`
            _reply(replies, "raised", _portable(error))
        else:
            _reply(replies, "done", None)


def _exit_with_parent(parent: int) -> None:
    """A parent that was killed cannot stop a hung child, so the child sees to that itself."""
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _reply(replies: IO[bytes], kind: str, payload: object) -> None:
    replies.write(pickle.dumps((kind, payload)))
    replies.flush()


def _portable(error: BaseException) -> Exception:
    """The error itself if it survives pickling, with the child's frames as a note."""
    frames = "".join(traceback.format_exception(error))
    portable: Exception = RuntimeError(f"{type(error).__name__}: {error}")
    with suppress(Exception):
        copy = pickle.loads(pickle.dumps(error))
        if isinstance(copy, Exception) and str(copy) == str(error):
            portable = copy
    portable.add_note(frames)
    return portable


if __name__ == "__main__":
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    _serve()
    gc.freeze()  # or Python would search them all for cycles on its way out
