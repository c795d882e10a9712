"""Others' NEP-141 tokens: `ft_on_transfer`, and transfers that may fail later. See near_assets.wat."""

from collections.abc import Callable, Iterator
from typing import Final

from proofforge.compiler.backends.wasm.chains import near_promises
from proofforge.compiler.backends.wasm.chains.near_deposits import BYTE_PRICE, OWED_BYTES, Deposits
from proofforge.compiler.backends.wasm.chains.near_logs import Log
from proofforge.compiler.backends.wasm.chains.near_methods import RECEIVE_METHOD, Wire, method_name
from proofforge.compiler.backends.wasm.chains.near_promises import FunctionCall
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer, memory, storage
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.plan import ROOT
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.targets.wasm import LENGTH_BYTES

EVENT_STANDARD: Final = "proofforge-assets"
RESOLVE_METHOD: Final = "resolve_send"
METHODS: Final = (RECEIVE_METHOD, RESOLVE_METHOD, "claim_owed", "owed_balance_of", "asset_tokens")
RECEIVE: Final = f"${RECEIVE_METHOD}"
"""To the cost model, its subject's parts are an entry's other arguments, its result, and then for each paid
entry whether it is that one."""

_REGISTRATION: Final = 1_250 * BYTE_PRICE
"""The most that tokens in wide use ask for. They give back what they do not need."""
_SHORTEST_IMPLICIT_ACCOUNT: Final = 42
_SEND: Final = (
    t.Member("token_id", t.ADDRESS),
    t.Member("account_id", t.ADDRESS),
    t.Member("amount", t.U128),
    t.Member("payer_id", t.ADDRESS),
)


class HeldAssets:
    def __init__(self, unit: Unit, deposits: Deposits) -> None:
        self._unit, self._deposits = unit, deposits
        self.names = [asset.name for asset in unit.module.assets if asset.bound_by]
        self.paid_entries = [each for each in unit.module.entrypoints if self.paid_param(each)]

    def paid_param(self, entry: Function) -> str | None:
        """The one that another's token pays."""
        return next((paid.param for paid in entry.paid if paid.asset in self.names), None)

    def other_params(self, entry: Function) -> list[t.Member]:
        return [each for each in self._unit.signature(entry).params if each.name != self.paid_param(entry)]

    def result_log(self, entry: Function) -> Log | None:
        """The token takes the answer of `ft_on_transfer` for itself."""
        result = self._unit.signature(entry).result
        if result is None or not self.paid_param(entry):
            return None
        return Log(EVENT_STANDARD, "result", json_writer.longest_json(self._unit.layout, result))

    def envelope(self) -> list[t.Member]:
        """The message has room for white space and needless escapes."""
        sizes = (
            len(json_writer.quote(method_name(entry)).encode())
            + json_writer.longest_object(
                self._unit.layout, [(p.name, p.type) for p in self.other_params(entry)]
            )
            for entry in self.paid_entries
        )
        message = t.StringType(2 * max(sizes, default=0) + 256)
        return [t.Member("sender_id", t.ADDRESS), t.Member("amount", t.U128), t.Member("msg", message)]

    def perform(self, call: n.CapabilityCall, args: list[Node]) -> tuple[Code, list[Node]]:
        if call.operation == Operation.COLLECT:
            return [w.call("$assets.collect", *args)], [args[1]]
        return [w.call(f"$assets.{call.operation}", *args)], []

    def define(self, method: Callable[[Function, Wire], Code], prologue: Code) -> None:
        """`prologue` loads the root record."""
        self._define_receive(method)
        self._define_bind()
        self._define_owed()
        self._define_tokens(prologue)
        self._unit.program.exports |= {name: f"${name}" for name in METHODS}

    def _define_receive(self, method: Callable[[Function, Wire], Code]) -> None:
        unit, envelope = self._unit, self.envelope()
        types = [member.type for member in envelope]
        buffer = unit.program.reserve("$assets.envelope", unit.layout.offsets(types)[-1] + 8)
        sender, amount, message = memory.read_all(unit.layout, buffer, types)
        start = w.offset(message, LENGTH_BYTES)
        finish = [
            json_reader.expect("}"),
            w.call("$json.finish", ("i32.add", start, memory.length_of(message))),
        ]
        code = [
            w.call("$near.refuse_deposit"),
            w.call("$near.open_input"),
            json_reader.read_object(unit, envelope, buffer),
            w.call("$near.close_input"),
            w.call("$assets.accept", sender),
            ("global.set", "$json.cursor", start),
            json_reader.expect("{"),
        ]
        for at, entry in enumerate(self.paid_entries):
            body = method(entry, self._wire(entry, amount, finish))
            brought = unit.program.add(w.function(w.symbol("brought", method_name(entry)), body))
            run = [json_reader.expect(":"), w.about(w.SUBJECT, w.call(brought)), ("return",)]
            code.append(w.when(json_reader.matches(method_name(entry)), [("@only_if", w.part(2 + at)), *run]))
        unit.program.add(w.function(RECEIVE, [*code, w.call("$json.require", w.i32(0))]))

    def _wire(self, entry: Function, amount: Node, finish: Code) -> Wire:
        unit, others = self._unit, self.other_params(entry)
        types = [t.lowered(each.type) for each in others]
        read = unit.program.reserve("$assets.arguments", unit.layout.offsets(types)[-1])
        values = dict(zip(others, memory.read_all(unit.layout, read, types), strict=True))
        placed = [(t.lowered(each.type), values.get(each, amount)) for each in unit.signature(entry).params]
        opening = [
            *self._deposits.measuring(entry),
            w.about(w.part(0), json_reader.read_object(unit, others, read)),
            *finish,
            *memory.write_all(unit, arguments(unit, entry), placed),
        ]

        def answering(value: Node) -> Node:
            result, log = unit.signature(entry).result, self.result_log(entry)
            assert result and log

            def define(name: str) -> Node:
                body = log.keep([json_writer.write_value(unit, result, w.get("$value"))])
                return w.function(name, body, [("$value", memory.wasm_type(result))])

            return w.call(unit.shared(("log_result", result), ("log_result", result.tag), define), value)

        all_used = w.call("$balance.answer", w.text(b'"0"'), w.i32(3))
        return Wire(
            opening, answering, [*self._deposits.settling(entry), all_used], logs=bool(self.result_log(entry))
        )

    def _define_bind(self) -> None:
        promise = w.call("$promise.create", w.get("$token"))
        registration = FunctionCall("storage_deposit", near_promises.TOKEN_TGAS, 1, _REGISTRATION)
        code = [registration.add_text(promise, '{"registration_only":true}')]
        self._unit.program.add(w.function("$assets.bind", code, [("$token", w.I32)]))

    def _define_owed(self) -> None:
        unit, types = self._unit, [member.type for member in _SEND]
        buffer = unit.program.reserve("$owed.arguments", unit.layout.offsets(types)[-1])
        places = memory.read_all(unit.layout, buffer, types)
        names = ("$OWED_TOKEN", "$OWED_TO", "$OWED_SENT", "$OWED_PAYER")
        unit.program.constants |= {"$OWED_BYTES": w.i64(OWED_BYTES), **dict(zip(names, places, strict=True))}
        for name, members in (("$owed.read_send", _SEND), ("$owed.read_account", _SEND[:2])):
            read = json_reader.read_object(unit, members, buffer)
            unit.program.add(
                w.function(name, [w.call("$near.open_input"), read, w.call("$near.close_input")])
            )
        owed = [(member.name, member.type, place) for member, place in zip(_SEND[:3], places, strict=False)]
        log = Log(
            EVENT_STANDARD, "owed", json_writer.longest_object(unit.layout, [each[:2] for each in owed])
        )
        announce = [*log.keep(json_writer.object_pieces(unit, owed)), w.call("$events.publish")]
        unit.program.add(w.function("$owed.announce", announce))
        unit.program.add(self._deliver())

    def _deliver(self) -> Node:
        """The callback's gas is set aside whole, so that no caller can make it fail. Yields its promise."""
        unit, promise = self._unit, w.get("$promise")
        given = [(member.name, member.type, w.get(f"${member.name}")) for member in _SEND]
        token, to, amount, payer = (value for _, _, value in given)
        transfer = FunctionCall("ft_transfer", near_promises.TOKEN_TGAS, 1, 1)
        may_be_implicit = ("i32.ge_u", memory.length_of(payer), w.i32(_SHORTEST_IMPLICIT_ACCOUNT))
        least = near_promises.RESOLVE_TGAS
        gas = ("select", *map(near_promises.gas, (least + near_promises.REFUND_TGAS, least)), may_be_implicit)
        code = [
            w.put("$promise", w.call("$promise.create", token)),
            *transfer.add(unit, promise, [("receiver_id", t.ADDRESS, to), ("amount", t.U128, amount)]),
            w.put("$promise", w.call("$promise.then", promise)),
            *FunctionCall(RESOLVE_METHOD, gas, 0).add(unit, promise, given),
            promise,
        ]
        params = [(f"${member.name}", w.I32) for member in _SEND]
        return w.function("$owed.deliver", code, params, w.I64, [("$promise", w.I64)])

    def _define_tokens(self, prologue: Code) -> None:
        unit = self._unit
        root = storage.record_address(unit, unit.plan.records[ROOT])
        offsets = {name: unit.plan.variables[f".{name}.token"].offset for name in self.names}
        members = [(name, t.ADDRESS, w.offset(root, offset)) for name, offset in offsets.items()]
        text = unit.program.reserve(
            "$text", json_writer.longest_object(unit.layout, [m[:2] for m in members])
        )
        code = [
            *prologue,
            *map(w.call, ("$near.refuse_deposit", "$near.open_input", "$near.no_arguments")),
            ("global.set", "$out", text),
            *json_writer.write(json_writer.object_pieces(unit, members)),
            w.call("$balance.answer", text, ("i32.sub", ("global.get", "$out"), text)),
        ]
        unit.program.add(w.function("$asset_tokens", code))

    def refusals(self) -> Iterator[Diagnostic]:
        for entry in (each for each in self.paid_entries if each.payable):
            message = f"`{entry.name}` is payable and paid in another's token, whose call brings no NEAR"
            hint = "take the NEAR and the token in an entry each, and keep what has arrived in a map"
            yield self._unit.context.over_limit("paid", message, entry.span, hint)
