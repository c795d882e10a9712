"""The CosmWasm bridge: `instantiate`, `execute`, `query` and `migrate`, and the JSON of their answers."""

import base64
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Final

from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.backends.wasm.assembler.hash_constants import hash_tables
from proofforge.compiler.backends.wasm.backend import Bridge
from proofforge.compiler.backends.wasm.chains import cosmwasm_assets, cosmwasm_token
from proofforge.compiler.backends.wasm.chains import cosmwasm_messages as messages
from proofforge.compiler.backends.wasm.chains.cosmwasm_schema import message_schema
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer
from proofforge.compiler.backends.wasm.codegen.json_reader import expect
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, longest_json, quote, write
from proofforge.compiler.backends.wasm.codegen.keccak import sponge
from proofforge.compiler.backends.wasm.codegen.memory import wasm_type
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.planning.limits import ChainLimits, public_functions, total_refusals
from proofforge.compiler.backends.wasm.planning.plan import ROOT
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, UsageError
from proofforge.compiler.contract.interface import EventField
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Event, Function, FunctionKind, Module
from proofforge.compiler.ir.operations.assets import Operation, operation_of
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.lowering.ledger import FUNDS
from proofforge.compiler.targets.cosmwasm import ADDRESS_BYTES, DENOM_PATTERN, TEST_DENOM
from proofforge.compiler.targets.model import STORAGE_LAYOUT

_SCHEMA_FILE: Final = "schema.json"
_MOST_ANSWER_BYTES: Final = 256 << 10
"""What cosmwasm-vm will deserialise. wasmvm takes more, at one unit of the SDK's gas a byte."""
_OPENING: Final = '{"ok":{"attributes":[],"events":['
_FRAMING_BYTES: Final = len(_OPENING + '],"messages":[],"data":null}}')
_RESULT_EVENT: Final = "proofforge.result"
"""A CW20 that brings a call drops the response's data, so this repeats it. No event can have this name."""

_PAYEE_QUERY: Final = "proofforge.payable"
"""Asked of each payee. No method can have this name."""
_REFUSAL: Final = base64.b64encode(b'"refused"').decode()


def generate(module: Module, context: BuildContext) -> BackendOutput:
    return CosmWasmBridge(module, context).generate()


class CosmWasmBridge(Bridge):
    library = ("cosmwasm", "hashes")
    address_bytes = ADDRESS_BYTES
    unwinds = True
    limits = ChainLimits(
        key_bytes=64 << 10,
        value_bytes=128 << 10,
        static_bytes=28 << 20,
        memory_bytes=31 << 20,
        functions=20_000,
        in_one_function={"params": 100, "locals": 100},
        in_all_functions={"params": 10_000, "locals": 10_000},
    )

    def __init__(self, module: Module, context: BuildContext) -> None:
        super().__init__(module, context)
        if module.assets:
            self.program.library += ("cosmwasm_assets", "cw20")
        self._denom = str(context.options["cosmwasm.denom"]) or TEST_DENOM
        if not re.fullmatch(DENOM_PATTERN, self._denom):
            raise UsageError(f"`cosmwasm.denom` must match {DENOM_PATTERN}, which {self._denom!r} does not")
        self.program.constants |= {name: w.text(table) for name, table in hash_tables().items()}
        self.program.add(sponge())
        self.program.constants["$ADDRESS_BYTES"] = w.i32(ADDRESS_BYTES)
        self.program.constants["$DENOM_NAME"] = json_reader.code_points(self._denom)
        self._assets = cosmwasm_assets.Assets(self.unit, self._denom, self._change)
        self.extension = cosmwasm_assets.perform
        if module.issued:
            cosmwasm_token.prepare(self.unit)

    def failure_text(self, name: str) -> bytes:
        return f'{{"error":{quote(name)}}}'.encode()

    def details(self) -> dict[str, Json]:
        return {"schema": _SCHEMA_FILE, "denom": self._denom}

    def files(self) -> dict[str, bytes]:
        return {_SCHEMA_FILE: json_file(message_schema(self.unit.context.interface, self.unit.spellings))}

    def emit(self, event: Event, values: list[Node]) -> Code:
        if cosmwasm_token.is_its_event(self.unit, event.name):
            return cosmwasm_token.emit(self.unit, event, values)
        fields = zip(self.unit.fields(event), values, strict=True)
        return self._event(event.name, [(field.name, field.type, value) for field, value in fields])

    def _event(self, name: str, fields: list[tuple[str, t.Type, Node]]) -> Code:
        end = w.call("$cosmwasm.end_attribute")
        written = [(key, ("@do", *self._aside(type_, value), end)) for key, type_, value in fields]
        return write(messages.event(name, written))

    def _aside(self, type_: t.Type, value: Node) -> Code:
        self.program.reserve("$text", longest_json(self.unit.layout, type_) + 2)
        return [w.call("$cosmwasm.step_aside"), json_writer.write_value(self.unit, type_, value)]

    def _payment_pieces(self) -> list[Piece]:
        to = json_writer.write_value(self.unit, t.ADDRESS, w.get("$to"))
        amount = json_writer.write_value(self.unit, t.U128, w.get("$amount"))
        return messages.bank_send(to, quote(self._denom), amount)

    def _define_payee_check(self) -> None:
        """The bank credits a contract without asking it, and ours could never spend what came that way.

        A deployed contract that predates the query is known by how it refuses an unknown one.
        """
        query = base64.b64encode(f'{{"{_PAYEE_QUERY}":{{}}}}'.encode()).decode()
        payee = json_writer.write_value(self.unit, t.ADDRESS, w.get("$to"))
        request = write(['{"wasm":{"smart":{"contract_addr":', payee, f',"msg":"{query}"}}}}}}'])
        self.program.add(w.function("$cosmwasm.write_payee_query", request, [("$to", w.I32)]))
        refusals = (f'{{"ok":{{"ok":"{_REFUSAL}"', f'{{"ok":{{"error":"{f.BAD_INPUT}: query wasm ')
        begins = [
            w.call("$cosmwasm.begins_with", w.get("$answer"), w.text(text.encode()), w.i32(len(text)))
            for text in refusals
        ]
        self.program.add(
            w.function("$cosmwasm.is_refusal", [("i32.or", *begins)], [("$answer", w.I32)], w.I32)
        )

    def define_exports(self) -> None:
        module, program = self.unit.module, self.program
        longest = int(max(self._answer_bytes.values(), default=_FRAMING_BYTES))
        if module.assets:
            longest = max(longest, self._assets.waiting_bytes)
            self._assets.define()
        for buffer in ("$response", "$payments", "$attributes"):
            program.reserve(buffer, longest)
        payment = write(self._payment_pieces())
        program.add(w.function("$cosmwasm.write_payment", payment, [("$to", w.I32), ("$amount", w.I32)]))
        self._define_payee_check()
        if any(asset.bound_by for asset in module.assets):
            self._export("reply", self._assets.replied(), ("$env", "$message"))
        elif any(needs.pays for needs in self.unit.plan.needs.values()):
            program.exports["reply"] = "$reply"
        init = module.init or Function("__init__", FunctionKind.INIT, (), (), ())
        self._export("instantiate", self._method(init), ("$env", "$info", "$message"))
        self._export("execute", self._dispatch(FunctionKind.ENTRY), ("$env", "$info", "$message"))
        self._export("query", self._dispatch(FunctionKind.VIEW), ("$env", "$message"))
        if migration := module.migration:
            # Only CosmWasm 2.2 and later can call one that asks who sent it.
            asks = n.EnvKey.CALLER in self.unit.plan.needs[migration.name].env
            self._export("migrate", self._method(migration), ("$env", "$message", *["$info"] * asks))
        program.exports |= {name: f"${name}" for name in ("interface_version_8", "allocate", "deallocate")}

    def _export(self, name: str, code: Code, params: tuple[str, ...]) -> None:
        run = self.program.add(w.function(f"$cosmwasm.{name}", code))
        info = w.get("$info") if "$info" in params else w.i32(0)
        body = [
            w.call("$cosmwasm.begin", w.get("$env"), info, w.get("$message")),
            ("@catch", w.call(run)),
            w.call("$cosmwasm.answer"),
        ]
        entry = w.function(f"${name}", body, [(param, w.I32) for param in params], w.I32)
        self.program.exports[name] = self.program.add(entry)

    def _dispatch(self, role: FunctionKind) -> Code:
        bodies = {
            function.public_name or "": self._method(function)
            for function in self.unit.module.entrypoints
            if function.role is role
        }
        if role is FunctionKind.ENTRY and self.unit.module.assets:
            otherwise = bodies.get(cosmwasm_assets.RECEIVE, [w.fail(f.BAD_INPUT)])
            bodies[cosmwasm_assets.RECEIVE] = [*self._assets.received(), *otherwise]
        elif any(asset.bound_by for asset in self.unit.module.assets):
            bodies[cosmwasm_assets.TOKENS_QUERY] = self._assets.tell_tokens()
        choices = [w.when(json_reader.matches(name), [*body, ("return",)]) for name, body in bodies.items()]
        if role is FunctionKind.VIEW:
            refuse = [*write([f'{{"ok":"{_REFUSAL}"}}']), ("return",)]
            choices.append(w.when(json_reader.matches(_PAYEE_QUERY), refuse))
        return [expect("{"), *choices, w.fail(f.BAD_INPUT)]

    def _method(self, function: Function) -> Code:
        unit = self.unit
        code = [json_reader.read_object(unit, unit.signature(function).params, arguments(unit, function))]
        if function.public_name is not None:
            code = [expect(":"), *code, expect("}")]
        code.append(w.call("$json.finish", ("global.get", "$cosmwasm.message_end")))
        if function.role is FunctionKind.VIEW:
            return [
                *code,
                *self.load_context(function),
                *self._run(function, '{"ok":"', '"}', '{"ok":"bnVsbA=="}'),
            ]
        if function.paid:
            return [*code, *self._assets.called(function)]
        if function.role is not FunctionKind.MIGRATE:
            code.append(w.call("$cosmwasm.accept_funds" if function.payable else "$cosmwasm.refuse_funds"))
        elif any(asset.bound_by for asset in unit.module.assets):
            code.append(w.call("$assets.refuse_under_way"))
        if function is not unit.module.init and function.role is FunctionKind.INIT:
            return [*code, *write([_OPENING]), *write(['],"messages":[],"data":null}}'])]
        if cosmwasm_token.notifies(function):
            code += cosmwasm_token.notify_receiver(unit, function)
        return [*code, *self._change(function)]

    def _change(self, function: Function) -> Code:
        """What follows the arguments and the funds, in a call that may change state."""
        return [
            *write(['{"ok":{"events":[' if self._announces[function.name] else _OPENING]),
            *self.load_context(function, frozenset([ROOT] if function.paid else [])),
            *self._run(function, '"', '"}}', "null}}"),
            *self.save_records(function),
        ]

    def _run(self, function: Function, before: str, after: str, without_result: str) -> Code:
        """Calls the body, and finishes the answer with the base64 of its result."""
        lists = () if function.role is FunctionKind.VIEW else tuple(self._lists(function))
        result, repeats = self.unit.signature(function).result, cosmwasm_assets.can_be_sent(function)

        def define(name: str) -> Node:
            if not result:
                return w.function(name, write([*lists, without_result]))
            data = [*self._aside(result, w.get("$result")), w.call("$cosmwasm.end_data")]
            body = write([*lists, before, *data, after])
            if repeats:
                repeated = self._event(_RESULT_EVENT, [("value", result, w.get("$result"))])
                body.insert(0, w.when(("global.get", "$assets.was_sent"), repeated))
            return w.function(name, body, [("$result", wasm_type(result))])

        answer = self.unit.shared(("answer", result, lists, repeats), ("answer",), define)
        return [w.call(answer, w.call(w.symbol("fn", function.name)))]

    def _lists(self, function: Function) -> Iterator[Piece]:
        """The response, from the end of its events to the start of its data."""
        close, pays = w.call("$out.close_list"), self.unit.plan.needs[function.name].pays
        if pays:
            yield w.call("$cosmwasm.check_payees")
        yield close
        if self._announces[function.name]:
            yield from (',"attributes":[', w.call("$cw20.write_attributes"))
        yield ',"messages":['
        if self._sends[function.name]:
            yield from (w.call("$assets.write_payments"), close)
        elif pays or cosmwasm_token.notifies(function):
            yield from (w.call("$out.bytes", w.address("$payments"), ("global.get", "$payments.size")), close)
        else:
            yield "]"
        yield ',"data":'

    @functools.cached_property
    def _announces(self) -> dict[str, float]:
        """How many events of its own token each function can emit."""
        return self._count(
            lambda s: isinstance(s, n.Emit) and cosmwasm_token.is_its_event(self.unit, s.event)
        )

    @functools.cached_property
    def _sends(self) -> dict[str, float]:
        """How often each function can send another's token."""
        return self._count(lambda statement: operation_of(statement) is Operation.SEND)

    def _count(self, counts: Callable[[n.Stmt], bool]) -> dict[str, float]:
        if not self.unit.module.assets:
            return dict.fromkeys(self.unit.graph.functions, 0)
        return worst_totals(self.unit.graph, counts)

    @functools.cached_property
    def _answer_bytes(self) -> dict[str, float]:
        """The longest answer of each entrypoint."""
        unit, module = self.unit, self.unit.context.unoptimized
        events = {event.name: self._event_bytes(event.name, unit.fields(event)) for event in module.events}
        payment = messages.literal_bytes(self._payment_pieces()) + 2 * ADDRESS_BYTES
        payment += longest_json(unit.layout, t.U128)

        def written(statement: n.Stmt) -> int:
            if isinstance(statement, n.Emit):
                return events[statement.event]
            if operation_of(statement) is Operation.SEND:
                return cosmwasm_assets.MESSAGE_BYTES
            return payment * isinstance(statement, n.Send)

        def around(function: Function) -> int:
            size = _FRAMING_BYTES + cosmwasm_token.NOTICE_BYTES * cosmwasm_token.notifies(function)
            if result := unit.signature(function).result:
                size += messages.base64_bytes(longest_json(unit.layout, result))
                if cosmwasm_assets.can_be_sent(function):
                    size += self._event_bytes(_RESULT_EVENT, [EventField("value", result)])
            return size

        totals = worst_totals(CallGraph(module), written)
        return {
            function.name: totals[function.name] + around(function) for function in public_functions(module)
        }

    def _event_bytes(self, name: str, fields: Sequence[EventField]) -> int:
        """Escaping JSON once more at most doubles it. That also covers the attributes of a token's event."""
        framing = messages.literal_bytes(messages.event(name, [(field.name, ()) for field in fields]))
        return framing + sum(2 * longest_json(self.unit.layout, field.type) + 2 for field in fields)

    def refusals(self) -> Iterator[Diagnostic]:
        hint = "emit fewer or smaller events, make fewer payments, or return less"
        yield from total_refusals(
            self.unit, "response_bytes", "bytes of response", self._answer_bytes, _MOST_ANSWER_BYTES, hint
        )
        yield from self._assets.refusals()
        yield from self._upgrade_refusals()
        context = self.unit.context
        for function in context.unoptimized.functions:
            for statement in walk.statements(function.body):
                if isinstance(statement, n.Assert | n.Fail) and not statement.failure:
                    message = "the VM takes an empty error for no error"
                    yield context.name_clash(message, statement.span, "give the failure a name")

    def _upgrade_refusals(self) -> Iterator[Diagnostic]:
        target, old = self.unit.context.target.id, self.unit.context.predecessor
        if old is None or (denom := old.details.get("denom", TEST_DENOM)) == self._denom:
            return
        is_paid = any(method.payable for method in old.interface.entrypoints)
        if is_paid or any(entry.name == FUNDS for entry in old.storage_layout):
            message = (
                f"target `{target}` cannot upgrade the old contract: "
                f"it counts its funds in `{denom}`, and this build in `{self._denom}`"
            )
            hint = f"build with `--set cosmwasm.denom={denom}`"
            yield Diagnostic("PF0310", message, self.unit.module.span, hint, target, STORAGE_LAYOUT)
