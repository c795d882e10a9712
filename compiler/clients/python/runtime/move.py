"""A package on Aptos or on Sui."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .binary import Binary
from .calls import AnyCall, Chain, Contract, Mode, tagged_event
from .errors import BadArgument, ChainError
from .json_values import read_digits, read_hex
from .values import Json, Plain, Type, pairs

_APTOS_ABORT = re.compile(r"Move abort in (\w+)::(\w+): (?:\w+\()?(0x[0-9a-f]+)")
_SUI_ABORT = re.compile(r'MoveAbort\(.*?address: (\w+), name: Identifier\("(\w+)"\).*?\}, (\d+)\)')
_RUNTIME_ERRORS = (
    re.compile(r"Execution failed in (\w+)::(\w+)::()"),
    re.compile(r'MovePrimitiveRuntimeError\(.*?address: (\w+), name: Identifier\("(\w+)"\)()'),
)
_EVENT_TYPE = re.compile(r"(\w+)::(\w+)::(\w+)")


@dataclass(frozen=True)
class SharedObject:
    id: str
    mutable: bool


@dataclass(frozen=True)
class CoinPayment:
    """A coin of exactly this amount, which the transport splits from the sender's. It may be zero."""

    type: str
    amount: int


@dataclass(frozen=True)
class MoveRequest:
    mode: Mode
    package: str
    module: str
    function: str
    arguments: Sequence[bytes | SharedObject | CoinPayment]
    """Each value in BCS. Only Sui has objects and coins."""
    type_arguments: Sequence[str] = ()


@dataclass(frozen=True)
class MoveEvent:
    type: str
    payload: Json
    """BCS if it is `bytes`, and otherwise the JSON of Aptos's API."""


@dataclass(frozen=True)
class MoveAbort:
    package: str
    module: str
    code: int | None
    """None for the VM's arithmetic error."""


@dataclass(frozen=True)
class MoveReply:
    output: Json = None
    """A view's one result, in the form of an event's payload."""
    events: Sequence[MoveEvent] = ()
    error: MoveAbort | str | None = None
    """Text is Aptos's `vm_status`, or the `error` of the status in Sui's effects."""


def address_bytes(address: str) -> bytes:
    if not re.fullmatch("0x[0-9a-fA-F]{1,64}", address):
        raise BadArgument(f"{address!r:.100} is not a Move address: expected 0x and up to 64 hex digits")
    return int(address, 16).to_bytes(32, "big")


_BCS = Binary(True, address_bytes, lambda key: f"0x{key.hex()}")


class Move(Chain[MoveRequest, MoveReply, MoveEvent]):
    def __init__(
        self, package: str, address: str, transport: Callable[[MoveRequest], MoveReply] | None
    ) -> None:
        super().__init__(address, transport)
        self.package = package

    def _request(self, call: AnyCall, section: Json, value: int) -> MoveRequest:
        method, function = call.method, function_of(call, section)
        values = [argument(type_, arg) for type_, arg in pairs(method.params, call.args)]
        return MoveRequest(method.mode, self.package, section["module"], function["name"], values)

    def _is_ours(self, package: str, module: str, *modules: str) -> bool:
        return module in modules and int(package, 16) == int(self.package, 16)

    def _failure(self, contract: Contract[Any], section: Json, reply: MoveReply) -> str | None:
        if reply.error is None:
            return None
        abort = _read_abort(reply.error) if isinstance(reply.error, str) else reply.error
        if abort and self._is_ours(abort.package, abort.module, section["module"], section["runtimeModule"]):
            names = {**section["abortCodes"], "None": section["arithmeticError"]}
            if str(abort.code) in names:
                return str(names[str(abort.code)])
        for known, name in section.get("frameworkAborts", {}).items():
            if abort and known == f"{int(abort.package, 16):#x}::{abort.module}::{abort.code}":
                return str(name)
        raise ChainError(str(reply.error))

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: MoveReply) -> Plain:
        if call.method.mode == "view":
            return _read(type_, reply.output, section)
        results = [each for name, each in self._own(reply.events, section) if name == section["resultEvent"]]
        if len(results) != 1:
            raise ValueError(f"expected one `{section['resultEvent']}` event, not {len(results)}")
        return _read_fields(Type("struct", parts=[type_]), ["value"], results[0], section)[0]

    def _logs(self, reply: MoveReply) -> Iterable[MoveEvent]:
        return reply.events

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[MoveEvent]
    ) -> Iterator[tuple[Type, Plain]]:
        structs = {name: each["name"] for name, each in section["events"].items()}
        for struct, payload in self._own(logs, section):
            of_later_version = contract.document["upgradeable"] and struct not in structs.values()
            if struct != section["resultEvent"] and not of_later_version:
                event = tagged_event(contract, structs, struct)
                yield event, _read_fields(event, section["events"][event.name]["fields"], payload, section)

    def _own(self, events: Iterable[MoveEvent], section: Json) -> Iterator[tuple[str, Json]]:
        # Only the main module emits. Another contract at this address may bear the other's name.
        for event in events:
            found = _EVENT_TYPE.match(event.type)
            if found and self._is_ours(found[1], found[2], section["module"]):
                yield found[3], event.payload


class Aptos(Move):
    name = "aptos"

    def __init__(self, address: str, transport: Callable[[MoveRequest], MoveReply] | None = None) -> None:
        super().__init__(address, address, transport)


def function_of(call: AnyCall, section: Json) -> Json:
    return section["initializer"] if call.method.mode == "init" else section["functions"][call.method.name]


def argument(type_: Type, value: Plain) -> bytes:
    encoded = _BCS.encode(type_, value)
    return encoded if _travels_natively(type_) else _BCS.counted(encoded)


def _travels_natively(type_: Type) -> bool:
    """If not, an argument is a vector of bytes that holds its BCS."""
    if type_.kind in ("struct", "array") or (type_.kind == "list" and type_.parts[0].kind == "optional"):
        return False
    return all(map(_travels_natively, type_.parts[:1]))


def _read_abort(text: str) -> MoveAbort | None:
    for pattern in (_APTOS_ABORT, _SUI_ABORT, *_RUNTIME_ERRORS):
        if found := pattern.search(text):
            return MoveAbort(found[1], found[2], int(found[3], 0) if found[3] else None)
    return None


def _read_fields(type_: Type, names: Sequence[str], payload: Json, section: Json) -> Plain:
    if isinstance(payload, bytes):
        # Move gives a struct without fields one bool.
        return _BCS.decode(type_, payload) if type_.parts else []
    return [_read(part, item, section) for part, item in pairs(type_, (payload[name] for name in names))]


def _read(type_: Type, payload: Json, section: Json) -> Plain:
    if isinstance(payload, bytes):
        return _BCS.decode(type_, payload)
    match type_.kind:
        case "uint" if type_.size > 32:
            return read_digits(payload)
        case "int":
            number = read_digits(payload) if type_.size > 32 else payload
            return _BCS.decode(type_, _BCS.encode(Type("uint", type_.size), number))
        case "address":
            return _BCS.decode(type_, address_bytes(payload))
        case "hash" | "bytes":
            return read_hex(payload or "")
        case "struct":
            return _read_fields(type_, section["structs"][type_.name]["fields"], payload, section)
        case "array" | "list" | "optional":
            vector = payload["vec"] if type_.kind == "optional" else payload
            # Every vector of u8 is written in hex, be it numbers or enums.
            items = read_hex(vector) if isinstance(vector, str) else vector
            return [_read(part, item, section) for part, item in pairs(type_, items)]
    return payload
