"""The contract as its own NEP-141 token: what surrounds the ledger of lowering/prelude/nep141.py."""

from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.wasm.chains import near_promises
from proofforge.compiler.backends.wasm.chains.near_deposits import BALANCE_METHODS, REGISTRATION
from proofforge.compiler.backends.wasm.chains.near_logs import Log
from proofforge.compiler.backends.wasm.chains.near_methods import RECEIVE_METHOD, Wire
from proofforge.compiler.backends.wasm.chains.near_promises import FunctionCall
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer, memory, storage
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.module import Function

EVENTS: Final = ("ft_mint", "ft_burn", "ft_transfer")
_LEDGER: Final = ".balances"
_MOST_MEMO_BYTES: Final = 16_000
"""What a log has room for."""
_RESOLVE: Final = "ft_resolve_transfer"
_RECEIVER_AND_AMOUNT: Final = 3
_MESSAGE: Final = 8


def log_of(event: str, data_bytes: int) -> Log:
    return Log("nep141", event, data_bytes + len("[]"))


def listed(record: list[Piece]) -> list[Piece]:
    """An event's data is a list of records, each with the call's memo."""
    return ["[", *record[:-1], w.call("$nep141.write_memo"), "}]"]


def wire(unit: Unit, entry: Function, plain: Wire) -> Wire:
    """For an entry of the standard."""
    params = unit.signature(entry).params
    places = memory.read_all(unit.layout, arguments(unit, entry), [param.type for param in params])
    if entry.public_name == _RESOLVE:
        opening = [
            w.fail_if(w.negate(w.call("$promise.is_callback")), "NotCallback"),
            w.call("$near.open_input"),
            json_reader.read_object(unit, params[:-1], arguments(unit, entry)),
            w.call("$near.close_input"),
            w.call("$nep141.read_unused", places[-1], places[-2]),
        ]
        return replace(plain, opening=opening)
    calls = entry.public_name == "ft_transfer_call"
    opening = [
        w.call("$balance.require_one_yocto"),
        w.call("$near.open_input"),
        w.call("$nep141.arguments", w.i32(_RECEIVER_AND_AMOUNT | _MESSAGE * calls), *places),
    ]
    return replace(plain, opening=opening, closing=[w.call(_define_call(unit), *places)] if calls else [])


def _define_call(unit: Unit) -> str:
    promise, receiver = w.get("$promise"), w.get("$receiver")
    sender, amount = ("sender_id", t.ADDRESS, w.address("$env.caller")), ("amount", t.U128, w.get("$amount"))
    message = w.call("$out.bytes", ("global.get", "$nep141.message"), ("global.get", "$nep141.message_size"))
    notice = [*json_writer.object_pieces(unit, [sender, amount])[:-1], ',"msg":', message, "}"]
    # The message has no limit, so its call is written where the input ends.
    start = ("global.get", "$json.cursor")
    code: Code = [
        w.put("$promise", w.call("$promise.create", receiver)),
        ("global.set", "$out", start),
        *json_writer.write(notice),
        FunctionCall(RECEIVE_METHOD, near_promises.LEAST_CALL_TGAS, 1).add_written(promise, start),
        w.put("$promise", w.call("$promise.then", promise)),
        *FunctionCall(_RESOLVE, near_promises.RESOLVE_TGAS, 0).add(
            unit, promise, [sender, ("receiver_id", t.ADDRESS, receiver), amount]
        ),
        w.call("$promise_return", promise),
    ]
    params = [("$receiver", w.I32), ("$amount", w.I32)]
    return unit.program.add(w.function("$nep141.call_receiver", code, params, None, [("$promise", w.I64)]))


def define_registration(unit: Unit) -> None:
    """Supplies runtime/nep145_token.wat, whose methods take the place of the plain ones."""
    program, entries = unit.program, storage.OpenEntries(unit)
    selecting, present = entries.contains(_LEDGER, (), [w.get("$account")])
    program.add(w.function("$ledger.load", [*selecting, present], [("$account", w.I32)], w.I32))
    program.add(w.function("$ledger.remove", entries.fork().remove(_LEDGER, (), [])))
    entries.change(_LEDGER)
    program.add(w.function("$ledger.save", entries.close()))
    constants: dict[str, Node] = {
        "$MOST_MEMO_BYTES": w.i32(_MOST_MEMO_BYTES),
        "$LEDGER_ENTRY": storage.entry_address(unit, _LEDGER),
        "$REGISTRATION": w.text(REGISTRATION.to_bytes(16, "little")),
        "$BALANCE_TOTAL": w.call("$registration.total_shown"),
    }
    program.constants |= constants
    program.exports |= {
        name: f"$registration.{name}" for name in BALANCE_METHODS if name != "storage_balance_bounds"
    }
