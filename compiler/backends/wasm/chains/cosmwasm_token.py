"""The contract as its own CW20: what surrounds the ledger of lowering/prelude/cw20.py. See cw20.wat."""

from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.wasm.chains import cosmwasm_messages as messages
from proofforge.compiler.backends.wasm.codegen import json_writer, memory
from proofforge.compiler.backends.wasm.codegen.json_reader import expect, matches
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, quote, write
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.module import Event, Function
from proofforge.compiler.lowering.standards import is_standard

_ACTIONS: Final = {
    "Cw20Mint": "mint",
    "Cw20Burn": "burn",
    "Cw20Transfer": "transfer",
    "Cw20Send": "send",
    "Cw20TransferFrom": "transfer_from",
    "Cw20SendFrom": "send_from",
    "Cw20IncreaseAllowance": "increase_allowance",
    "Cw20DecreaseAllowance": "decrease_allowance",
}
_BALANCES: Final = ".balances"
_SPELLINGS: Final = {"Cw20Binary": "binary", "Cw20Expiration": "expiration"}
_MOST_MESSAGE_BYTES: Final = 64 << 10
_RECEIVE_BYTES: Final = 256 + messages.base64_bytes(_MOST_MESSAGE_BYTES)
NOTICE_BYTES: Final = 256 + messages.base64_bytes(_RECEIVE_BYTES)
"""The longest message that tells a receiver of a `send`."""


def prepare(unit: Unit) -> None:
    """Storage is paid by the byte, and few balances need the upper half of theirs."""
    balances = replace(unit.plan.maps[_BALANCES], trimmed=True)
    unit.plan = replace(unit.plan, maps={**unit.plan.maps, _BALANCES: balances})
    _define_spellings(unit)


def _define_spellings(unit: Unit) -> None:
    for entry in filter(is_standard, unit.module.entrypoints):
        for part in (part for param in unit.signature(entry).params for part in t.parts(param.type)):
            if isinstance(part, t.StructType):
                unit.spellings[part] = _SPELLINGS[part.name]
    value = w.get("$value")
    clock, at = memory.read_all(unit.layout, value, [t.U8, t.U64])
    forms = (("at_height", "$cw20.height", "$out.number"), ("at_time", "$json.u64", "$out.u64"))
    reading: Code = [w.call("$json.require", matches("never")), *map(expect, ":{}")]
    writing = write(['"never":{}'])
    for member, (name, reader, writer) in enumerate(forms, start=1):
        read = memory.write_all(unit, value, [(t.U8, w.i64(member)), (t.U64, w.call(reader))])
        reading = [w.when(matches(name), [expect(":"), *read], reading)]
        writing = [
            w.when(("i64.eq", clock, w.i64(member)), write([f'"{name}":', w.call(writer, at)]), writing)
        ]
    params = [("$value", w.I32)]
    unit.program.add(w.function("$json.expiration", [expect("{"), *reading, expect("}")], params))
    unit.program.add(w.function("$out.expiration", write(["{", *writing, "}"]), params))


def is_its_event(unit: Unit, name: str) -> bool:
    return unit.module.issued is not None and name in _ACTIONS


def _attributes(event: Event, values: list[Node]) -> list[Piece]:
    """Indexers read the response's own attributes, where each `action` begins an event."""
    pieces = [*messages.attribute("action", quote(_ACTIONS[event.name])), ","]
    for field, value in zip(event.fields, values, strict=True):
        pieces += [*messages.attribute("from" if field.name == "src" else field.name, value), ","]
    return pieces


def emit(unit: Unit, event: Event, values: list[Node]) -> Code:
    written = [json_writer.write_value(unit, f.type, v) for f, v in zip(event.fields, values, strict=True)]
    return write(
        [w.call("$cw20.begin_attributes"), *_attributes(event, written), w.call("$cw20.end_attributes")]
    )


def notifies(entry: Function) -> bool:
    return is_standard(entry) and entry.public_name in ("send", "send_from")


def notify_receiver(unit: Unit, entry: Function) -> Code:
    """The arguments end in the receiver, the amount and the message."""
    types = [param.type for param in unit.signature(entry).params]

    def define(name: str) -> Node:
        unit.program.reserve("$text", _RECEIVE_BYTES)
        places = (w.address("$env.caller"), w.get("$amount"), w.get("$msg"))
        members = zip(("sender", "amount", "msg"), types[-3:], places, strict=True)
        receive = ['{"receive":', *json_writer.object_pieces(unit, list(members)), "}"]
        receiver = json_writer.write_value(unit, t.ADDRESS, w.get("$contract"))
        size = w.access("i32.load", w.offset(w.get("$msg"), 4))
        body = [
            w.call("$json.require", ("i32.le_u", size, w.i32(_MOST_MESSAGE_BYTES))),
            w.call("$env.read_caller"),
            *messages.queued(messages.execute(messages.PAYMENT, receiver, receive, '"never"},')),
        ]
        return w.function(name, body, [(param, w.I32) for param in ("$contract", "$amount", "$msg")])

    given = memory.read_all(unit.layout, arguments(unit, entry), types)[-3:]
    return [w.call(unit.shared("notify_receiver", ("notify_receiver",), define), *given)]
