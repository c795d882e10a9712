"""A process that removes a node's remains once its owner is gone, however the owner went.

Exit handlers do not run after SIGKILL or a segfault, but a pipe closes all the same. So the owner writes
down each thing that it makes, and stops a node by closing the pipe. This file runs as a script, and
imports nothing of ProofForge's, so that it starts at once.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Literal

Kind = Literal["folder", "process group", "container"]


class Janitor:
    def __init__(self) -> None:
        # In a session of its own, it outlives a Ctrl-C and a signal to its owner's process group.
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            text=True,
        )

    def note(self, kind: Kind, name: str) -> None:
        print(json.dumps([kind, name, True]), file=self._process.stdin, flush=True)

    def forget(self, kind: Kind, name: str) -> None:
        """For what has ended by itself: the number of a finished process may come to be another's."""
        print(json.dumps([kind, name, False]), file=self._process.stdin, flush=True)

    def sweep(self) -> None:
        """Returns when everything that was noted is gone."""
        if self._process.returncode is None:
            self._process.communicate()


def kill_group(leader: int) -> None:
    """A node's ledger is thrown away, so there is nothing for it to save first."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _remove(kind: Kind, name: str) -> None:
    match kind:
        case "folder":
            shutil.rmtree(name, ignore_errors=True)
        case "process group":
            kill_group(int(name))
        case "container":
            import docker

            with suppress(docker.errors.NotFound):
                docker.from_env().api.remove_container(name, v=True, force=True)


def _serve() -> None:
    noted = {(kind, name): remains for kind, name, remains in map(json.loads, sys.stdin)}
    for kind, name in filter(noted.get, reversed(noted)):
        try:
            _remove(kind, name)
        except Exception as error:  # the rest must still go
            print(f"warning: cannot remove the {kind} {name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    _serve()
