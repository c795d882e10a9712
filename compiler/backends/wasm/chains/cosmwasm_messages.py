"""The JSON of the messages and events in a CosmWasm contract's response."""

from collections.abc import Iterable
from typing import Final

from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, quote, write
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node

PAYMENT: Final = 0
"""The id of a message whose failure is `PaymentFailed`."""
ON_ERROR: Final = '"error"},'
"""How a message ends that wants a reply only if it fails."""
_CHAINS_KEYS: Final = ("msg_index", "authz_msg_index")
"""The SDK adds attributes of these names to every event."""


def bank_send(to: Piece, denom: Piece, amount: Piece) -> list[Piece]:
    coin = ['[{"denom":', denom, ',"amount":', amount, "}]"]
    return _message(PAYMENT, ['{"bank":{"send":{"to_address":', to, ',"amount":', *coin, "}}}"], ON_ERROR)


def execute(id_: int, contract: Piece, message: Iterable[Piece], ending: str = ON_ERROR) -> list[Piece]:
    fields = ['{"contract_addr":', contract, ',"msg":', *in_base64(message), ',"funds":[]}']
    return _message(id_, ['{"wasm":{"execute":', *fields, "}}"], ending)


def _message(id_: int, content: list[Piece], ending: str) -> list[Piece]:
    return [f'{{"id":{id_},"msg":', *content, ',"gas_limit":null,"reply_on":', ending]


def in_base64(pieces: Iterable[Piece]) -> list[Piece]:
    """They must fit the buffer `$text`, with two bytes to spare."""
    aside = ("@do", w.call("$cosmwasm.step_aside"), *write(pieces), w.call("$cosmwasm.end_data"))
    return ['"', aside, '"']


def queued(message: Iterable[Piece]) -> Code:
    return [w.call("$assets.begin_message"), *write(message), w.call("$assets.end_message")]


def event(name: str, fields: Iterable[tuple[str, Node]]) -> list[Piece]:
    """wasmd refuses a type of one or two bytes, and a key that starts with an underscore."""
    type_ = name if len(name.encode()) > 2 else f"event.{name}"
    pieces: list[Piece] = [f'{{"type":{quote(type_)},"attributes":[']
    for at, (field, value) in enumerate(fields):
        key = f"field.{field}" if field.startswith("_") or field in _CHAINS_KEYS else field
        pieces += ["," * (at > 0), *attribute(key, value)]
    return [*pieces, "]},"]


def attribute(key: str, value: Piece) -> list[Piece]:
    return [f'{{"key":{quote(key)},"value":', value, "}"]


def literal_bytes(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.encode()) for piece in pieces if isinstance(piece, str))


def base64_bytes(size: int) -> int:
    return 4 * (size // 3 + 1)
