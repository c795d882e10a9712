"""The CosmWasm bridge: `instantiate`, `execute` and `query`, and the JSON of their answers."""

import base64
import functools
import re
from collections.abc import Iterator
from typing import Final

from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.backends.wasm.assembler.hash_constants import hash_tables
from proofforge.compiler.backends.wasm.backend import Bridge
from proofforge.compiler.backends.wasm.chains.cosmwasm_schema import message_schema
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer
from proofforge.compiler.backends.wasm.codegen.json_reader import expect
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, longest_json, quote, write
from proofforge.compiler.backends.wasm.codegen.keccak import sponge
from proofforge.compiler.backends.wasm.codegen.memory import wasm_type
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.planning.limits import ChainLimits, public_functions, total_refusals
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, UsageError
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Event, Function, FunctionKind, Module
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.targets.cosmwasm import ADDRESS_BYTES, TEST_DENOM

_SCHEMA_FILE: Final = "schema.json"
_MOST_ANSWER_BYTES: Final = 256 << 10
"""What cosmwasm-vm will deserialise. wasmvm takes more, at one unit of the SDK's gas a byte."""
_DENOM: Final = re.compile(r"[a-zA-Z][a-zA-Z0-9/:._-]{2,127}")
_OPENING: Final = '{"ok":{"attributes":[],"events":['
_FRAMING_BYTES: Final = len(_OPENING + '],"messages":[],"data":null}}')
_CHAINS_KEYS: Final = ("msg_index", "authz_msg_index")
"""The SDK adds attributes of these names to every event."""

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
        self._denom = str(context.options["cosmwasm.denom"]) or TEST_DENOM
        if not _DENOM.fullmatch(self._denom):
            raise UsageError(f"`cosmwasm.denom` must match {_DENOM.pattern}, which {self._denom!r} does not")
        self.program.constants |= {name: w.text(table) for name, table in hash_tables().items()}
        self.program.add(sponge())
        self.program.constants["$ADDRESS_BYTES"] = w.i32(ADDRESS_BYTES)
        self.program.constants["$DENOM_NAME"] = json_reader.code_points(self._denom)

    def failure_text(self, name: str) -> bytes:
        return f'{{"error":{quote(name)}}}'.encode()

    def details(self) -> dict[str, Json]:
        return {"schema": _SCHEMA_FILE, "denom": self._denom}

    def files(self) -> dict[str, bytes]:
        return {_SCHEMA_FILE: json_file(message_schema(self.unit.context.interface, ADDRESS_BYTES))}

    def emit(self, event: Event, values: list[Node]) -> Code:
        written = [
            ("@do", *self._aside(field.type, value), w.call("$cosmwasm.end_attribute"))
            for field, value in zip(self.unit.fields(event), values, strict=True)
        ]
        return write(_event_pieces(event, written))

    def _aside(self, type_: t.Type, value: Node) -> Code:
        self.program.reserve("$text", longest_json(self.unit.layout, type_) + 2)
        return [w.call("$cosmwasm.step_aside"), json_writer.write_value(self.unit, type_, value)]

    def _payment_pieces(self) -> list[Piece]:
        return [
            '{"id":0,"msg":{"bank":{"send":{"to_address":',
            json_writer.write_value(self.unit, t.ADDRESS, w.get("$to")),
            f',"amount":[{{"denom":{quote(self._denom)},"amount":',
            json_writer.write_value(self.unit, t.U128, w.get("$amount")),
            '}]}}},"gas_limit":null,"reply_on":"error"},',
        ]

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
        for buffer in ("$response", "$payments"):
            program.reserve(buffer, longest)
        payment = write(self._payment_pieces())
        program.add(w.function("$cosmwasm.write_payment", payment, [("$to", w.I32), ("$amount", w.I32)]))
        self._define_payee_check()
        if any(needs.pays for needs in self.unit.plan.needs.values()):
            program.exports["reply"] = "$reply"
        init = module.init or Function("__init__", FunctionKind.INIT, (), (), ())
        self._export("instantiate", self._method(init), ("$env", "$info", "$message"))
        self._export("execute", self._dispatch(FunctionKind.ENTRY), ("$env", "$info", "$message"))
        self._export("query", self._dispatch(FunctionKind.VIEW), ("$env", "$message"))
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
        choices = [
            w.when(json_reader.matches(function.public_name or ""), [*self._method(function), ("return",)])
            for function in self.unit.module.entrypoints
            if function.role is role
        ]
        if role is FunctionKind.VIEW:
            refuse = [*write([f'{{"ok":"{_REFUSAL}"}}']), ("return",)]
            choices.append(w.when(json_reader.matches(_PAYEE_QUERY), refuse))
        return [expect("{"), *choices, w.fail(f.BAD_INPUT)]

    def _method(self, function: Function) -> Code:
        unit = self.unit
        code = [json_reader.read_object(unit, unit.signature(function).params, arguments(unit, function))]
        if function.role is not FunctionKind.INIT:
            code = [expect(":"), *code, expect("}")]
        code.append(w.call("$json.finish", ("global.get", "$cosmwasm.message_end")))
        if function.role is FunctionKind.VIEW:
            return [
                *code,
                *self.load_context(function),
                *self._run(function, '{"ok":"', '"}', '{"ok":"bnVsbA=="}'),
            ]
        code += [
            w.call("$cosmwasm.accept_funds" if function.payable else "$cosmwasm.refuse_funds"),
            *write([_OPENING]),
        ]
        if function is not unit.module.init and function.role is FunctionKind.INIT:
            return [*code, *write(['],"messages":[],"data":null}}'])]
        code += self.load_context(function)
        return [*code, *self._run(function, '"', '"}}', "null}}"), *self.save_records(function)]

    def _run(self, function: Function, before: str, after: str, without_result: str) -> Code:
        """Calls the body, and finishes the answer with the base64 of its result."""
        lists: list[Piece] = []
        pays = self.unit.plan.needs[function.name].pays
        if function.role is not FunctionKind.VIEW:
            close = w.call("$out.close_list")
            payments = w.call("$out.bytes", w.address("$payments"), ("global.get", "$payments.size"))
            lists = [close, ',"messages":[', *([payments, close] if pays else ["]"]), ',"data":']
            if pays:
                lists.insert(0, w.call("$cosmwasm.check_payees"))
        result = self.unit.signature(function).result
        key = ("answer", result, before, pays)

        def define(name: str) -> Node:
            if not result:
                return w.function(name, write([*lists, without_result]))
            data = [*self._aside(result, w.get("$result")), w.call("$cosmwasm.end_data")]
            return w.function(name, write([*lists, before, *data, after]), [("$result", wasm_type(result))])

        return [w.call(self.unit.shared(key, ("answer",), define), w.call(w.symbol("fn", function.name)))]

    @functools.cached_property
    def _answer_bytes(self) -> dict[str, float]:
        """The longest answer of each entrypoint. Escaping JSON once more at most doubles it."""
        layout, module = self.unit.layout, self.unit.context.unoptimized
        events = {
            event.name: _literal_bytes(_event_pieces(event, [()] * len(event.fields)))
            + sum(2 * longest_json(layout, field.type) + 2 for field in self.unit.fields(event))
            for event in module.events
        }
        payment = _literal_bytes(self._payment_pieces()) + 2 * ADDRESS_BYTES + longest_json(layout, t.U128)

        def written(statement: n.Stmt) -> int:
            return (
                events[statement.event]
                if isinstance(statement, n.Emit)
                else payment * isinstance(statement, n.Send)
            )

        def data(result: t.Type | None) -> int:
            return 4 * (longest_json(layout, result) // 3 + 1) if result else 0

        totals = worst_totals(CallGraph(module), written)
        return {
            function.name: _FRAMING_BYTES + totals[function.name] + data(self.unit.signature(function).result)
            for function in public_functions(module)
        }

    def refusals(self) -> Iterator[Diagnostic]:
        hint = "emit fewer or smaller events, make fewer payments, or return less"
        yield from total_refusals(
            self.unit, "response_bytes", "bytes of response", self._answer_bytes, _MOST_ANSWER_BYTES, hint
        )
        context = self.unit.context
        for function in context.unoptimized.functions:
            for statement in walk.statements(function.body):
                if isinstance(statement, n.Assert | n.Fail) and not statement.failure:
                    message = "the VM takes an empty error for no error"
                    yield context.name_clash(message, statement.span, "give the failure a name")


def _event_pieces(event: Event, values: list[Node]) -> list[Piece]:
    """wasmd refuses a type of one or two bytes, and a key that starts with an underscore."""
    type_ = event.name if len(event.name.encode()) > 2 else f"event.{event.name}"
    pieces: list[Piece] = [f'{{"type":{quote(type_)},"attributes":[']
    for at, (field, value) in enumerate(zip(event.fields, values, strict=True)):
        key = (
            f"field.{field.name}" if field.name.startswith("_") or field.name in _CHAINS_KEYS else field.name
        )
        pieces += ["," * (at > 0) + f'{{"key":{quote(key)},"value":', value, "}"]
    return [*pieces, "]},"]


def _literal_bytes(pieces: list[Piece]) -> int:
    return sum(len(piece.encode()) for piece in pieces if isinstance(piece, str))
