"""A contract on NEAR."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import json_values
from .calls import AnyCall, Chain, Contract, Mode
from .values import Json, Plain, Type

_EVENT = "EVENT_JSON:"
_NODE_PREFIX = "Smart contract panicked: "


@dataclass(frozen=True)
class NearRequest:
    mode: Mode
    receiver: str
    method: str
    args: bytes
    deposit: int


@dataclass(frozen=True)
class NearLog:
    account: str
    """Whose receipt logged it. Leave out the logs of receipts that failed."""
    text: str


@dataclass(frozen=True)
class NearReply:
    output: bytes = b""
    logs: Sequence[NearLog] = ()
    panic: str | None = None
    """The contract's message, with or without the node's `Smart contract panicked: `."""


class Near(Chain[NearRequest, NearReply, NearLog]):
    name = "near"
    value_bits = 128

    def _request(self, call: AnyCall, section: Json, value: int) -> NearRequest:
        method = call.method
        name = section["initializer"] if method.mode == "init" else method.name
        args = json_values.compact(json_values.write(method.params, call.args))
        return NearRequest(method.mode, self.address, name, args, value)

    def _failure(self, contract: Contract[Any], section: Json, reply: NearReply) -> str | None:
        if reply.panic is None or reply.panic in contract.failures:
            return reply.panic
        return reply.panic.removeprefix(_NODE_PREFIX)

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: NearReply) -> Plain:
        return json_values.read(type_, json.loads(reply.output))

    def _logs(self, reply: NearReply) -> Iterable[NearLog]:
        return reply.logs

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[NearLog]
    ) -> Iterator[tuple[Type, Plain]]:
        for log in logs:
            if log.account == self.address and log.text.startswith(_EVENT):
                written = json.loads(log.text.removeprefix(_EVENT))
                if written["standard"] != section["eventStandard"]:
                    raise ValueError(f"an event is of the standard {written['standard']!r}")
                event = contract.events[written["event"]]
                yield event, json_values.read(event, written["data"])
