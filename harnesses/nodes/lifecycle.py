"""The life of every local node: find it, start it on free ports, wait for it, and leave nothing behind."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final

from proofforge.harnesses.nodes.errors import NodeError, describe, require_clients
from proofforge.harnesses.nodes.janitor import Janitor
from proofforge.harnesses.nodes.network import LOOPBACK, free_ports, reach_directly, wait_for
from proofforge.harnesses.nodes.process import ProcessHost, find_program
from proofforge.harnesses.nodes.spec import Host, NodeSpec
from proofforge.harnesses.protocol import ExecutorCrash, Unavailable

_ATTEMPTS: Final = 3
_PORT_TAKEN: Final = ("already in use", "addrinuse", "already allocated")
_LOG_LINES: Final = 20
_LINE_LENGTH: Final = 300


class Node:
    """A running node. `start_node` makes one."""

    def __init__(self, spec: NodeSpec) -> None:
        self.spec = spec
        self.version = ""
        self._janitor = Janitor()
        try:
            self.host = _host_for(spec, self._janitor)
        except BaseException:
            self._janitor.sweep()
            raise
        self.ports = range(0)

    def url(self, port: int = 0) -> str:
        """Of the node's port at that position."""
        return f"http://{LOOPBACK}:{self.ports[port]}"

    def check_alive(self) -> None:
        if (status := self.host.exit_status()) is not None:
            raise NodeError(f"it ended with status {status}")

    def with_log(self, problem: str) -> str:
        lines: list[str] = []
        with suppress(NodeError):
            lines = list(filter(str.strip, self.host.log().splitlines()))[-_LOG_LINES:]
        log = "".join(f"\n  {line[:_LINE_LENGTH]}" for line in lines)
        return f"{problem}\nthe log of {self.spec.name} ends:{log}" if log else problem

    def stop(self) -> None:
        self._janitor.sweep()
        self.host.release()


def start_node(
    spec: NodeSpec, probe: Callable[[Node], str | None], not_yet: tuple[type[Exception], ...] = ()
) -> Node:
    """Raises `Unavailable`, or `ExecutorCrash` with the node's log.

    `probe` gives the node's version once it is ready. Until then it gives None, or raises one of `not_yet`.
    """
    reach_directly(LOOPBACK)
    for _ in range(_ATTEMPTS):
        node = Node(spec)
        try:
            node.ports = free_ports(spec.ports)
            node.host.start(node.ports)
            node.version = _await_readiness(node, probe, not_yet)
        except NodeError as error:
            report = node.with_log(f"{spec.name} did not start: {error}")
        finally:
            if not node.version:
                node.stop()
        if node.version:
            return node
        # A port is free when we choose it, but another process may take it before the node does.
        if not any(sign in report.lower() for sign in _PORT_TAKEN):
            break
    raise ExecutorCrash(report)


def _await_readiness(
    node: Node, probe: Callable[[Node], str | None], not_yet: tuple[type[Exception], ...]
) -> str:
    complaint = ""

    def look() -> str | None:
        nonlocal complaint
        node.check_alive()
        try:
            return probe(node)
        except not_yet as error:
            complaint = f" (its client last said: {describe(error)[:_LINE_LENGTH]})"
            return None

    try:
        return wait_for("it to be ready", look, node.spec.ready_seconds)
    except NodeError as error:
        raise NodeError(f"{error}{complaint if node.host.exit_status() is None else ''}") from None


def _host_for(spec: NodeSpec, janitor: Janitor) -> Host:
    if program := find_program(spec):
        return ProcessHost(spec, program, janitor)
    if spec.image is None:
        raise Unavailable(f"`{spec.program}` is not installed; {spec.how_to_get}")
    require_clients("docker")
    from proofforge.harnesses.nodes.container import ContainerHost

    return ContainerHost(spec, spec.image, janitor)
