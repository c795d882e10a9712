"""NEAR's logs, which are all NEP-297 events."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.wasm.codegen import json_writer
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, quote
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node

MOST_LOGS: Final = 100
MOST_LOG_BYTES: Final = 16_384


def longest(of_type: int) -> Node:
    """To the cost model, the most bytes that the JSON of its subject can take."""
    return ("@minus", w.i32(of_type), ("@spare", w.SUBJECT))


@dataclass(frozen=True)
class Log:
    standard: str
    event: str
    data_bytes: int
    """At most."""

    @property
    def _start(self) -> str:
        standard, event = quote(self.standard), quote(self.event)
        return f'EVENT_JSON:{{"standard":{standard},"version":"1.0.0","event":{event},"data":'

    @property
    def most_bytes(self) -> int:
        return len(self._start.encode()) + self.data_bytes + 1

    def keep(self, data: Iterable[Piece]) -> Code:
        """It waits for `$events.publish`. The cost model's subject is the data."""
        kept = w.call("$events.keep", ("@at_most", longest(self.most_bytes), w.i32(MOST_LOG_BYTES)))
        return [w.call("$events.begin"), *json_writer.write([self._start, *data, "}"]), kept]
