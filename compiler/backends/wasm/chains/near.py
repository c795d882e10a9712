"""The NEAR bridge: one export for each method, JSON in and out, and NEP-297 events."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Final

from proofforge.compiler import capabilities as c
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.backends.wasm.backend import Bridge
from proofforge.compiler.backends.wasm.chains import near_assets, near_promises, near_token, near_upgrades
from proofforge.compiler.backends.wasm.chains.near_deposits import BALANCE_METHODS, Deposits
from proofforge.compiler.backends.wasm.chains.near_logs import MOST_LOG_BYTES, MOST_LOGS, Log, longest
from proofforge.compiler.backends.wasm.chains.near_methods import (
    INIT_METHOD,
    MIGRATE_METHOD,
    UPGRADE_METHOD,
    Wire,
    method_name,
    method_symbol,
)
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer, storage
from proofforge.compiler.backends.wasm.codegen.memory import wasm_type
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.limits import ChainLimits, public_functions, total_refusals
from proofforge.compiler.backends.wasm.planning.plan import ROOT
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Event, Function, FunctionKind, Module
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.lowering.standards import is_standard
from proofforge.compiler.targets.near import ACCOUNT_ID_BYTES

_COUNTERS: Final = ("allocations", "reuses", "deallocations", "peak_bytes")
_INITIAL_PAGES: Final = 1_024
_MOST_PROMISES: Final = 1_024
_MOST_RESULT_BYTES: Final = 4 << 20
_MOST_METHOD_NAME_BYTES: Final = 256


def generate(module: Module, context: BuildContext) -> BackendOutput:
    return NearBridge(module, context).generate()


class NearBridge(Bridge):
    library = ("near", "deposits", "storage_balances")
    address_bytes = ACCOUNT_ID_BYTES
    unwinds = False
    limits = ChainLimits(
        key_bytes=2_048,
        value_bytes=4 << 20,
        static_bytes=56 << 20,
        memory_bytes=128 << 20,
        functions=10_000,
        in_one_function={"bytes": 196_608, "params": 64, "blocks": 5_000},
        in_all_functions={"params": 50_000, "locals": 1_000_000, "blocks": 50_000},
        stack_bytes=256 << 10,
    )

    def __init__(self, module: Module, context: BuildContext) -> None:
        super().__init__(module, context)
        self.program.least_pages = _INITIAL_PAGES
        self.program.reserve("$events", MOST_LOG_BYTES + 4 * MOST_LOGS)
        self.deposits = Deposits(self.unit)
        self.assets = near_assets.HeldAssets(self.unit, self.deposits)
        self._makes_promises = any(
            use.lowering.capability in (c.PROMISE, c.HOLD, c.ISSUE) for use in context.capabilities
        )
        # Someone must be recorded as the deployer, even if the source has no `__init__`.
        self._has_new = bool(module.init) or (module.upgradeable and not context.predecessor)
        self.extension = self._capability
        if self._makes_promises or module.upgradeable:
            self.program.library += ("promises",)
        if self.assets.names:
            self.program.library += ("near_assets",)
        if module.issued:
            self.program.library += ("nep141", "nep145_token")
        if module.upgradeable or module.migration:
            self.program.library += ("near_upgrades",)
        if context.options["near.counters"]:
            self.program.aliases |= {f"$local.{name}": f"$counted.{name}" for name in ("allocate", "release")}
            self.program.exports |= {f"alloc.{name}": f"$alloc.{name}" for name in _COUNTERS}

    def failure_text(self, name: str) -> bytes:
        return name.encode()

    def details(self) -> dict[str, Json]:
        context = self.unit.context
        callbacks = near_upgrades.awaited_callbacks(context.unoptimized)
        return {
            "init": INIT_METHOD if self._has_new else None,
            "eventStandard": self._event_standard,
            "counters": context.options["near.counters"],
            "deployable": context.allocator.deployable,
            **self.deposits.details(),
            **({"callbacks": callbacks} if callbacks else {}),
        }

    @cached_property
    def _event_standard(self) -> str:
        """Indexers go on reading a contract's events, whatever its class is called later."""
        old, name = self.unit.context.predecessor, self.unit.module.name
        return str(old.details.get("eventStandard", name)) if old else name

    @cached_property
    def _onward_tgas(self) -> Mapping[str | None, int]:
        return near_promises.onward_tgas(self.unit.context.unoptimized, self.deposits)

    def _capability(self, unit: Unit, call: n.CapabilityCall, args: list[Node]) -> tuple[Code, list[Node]]:
        if call.capability == c.HOLD:
            return self.assets.perform(call, args)
        return near_promises.generate(self.deposits, self._onward_tgas, unit, call, args)

    def emit(self, event: Event, values: list[Node]) -> Code:
        fields = self.unit.fields(event)
        members = [(field.name, field.type, value) for field, value in zip(fields, values, strict=True)]
        data = json_writer.object_pieces(self.unit, members)
        return self._log(event).keep(near_token.listed(data) if self._is_tokens(event) else data)

    def _is_tokens(self, event: Event) -> bool:
        return self.unit.module.issued is not None and event.name in near_token.EVENTS

    def _log(self, event: Event) -> Log:
        fields = [(field.name, field.type) for field in self.unit.fields(event)]
        size = json_writer.longest_object(self.unit.layout, fields)
        if self._is_tokens(event):
            return near_token.log_of(event.name, size)
        return Log(self._event_standard, event.name, size)

    def define_exports(self) -> None:
        unit, module = self.unit, self.unit.module
        for function in public_functions(module):
            body = self._method(function, self._wire(function))
            self.program.exports[method_name(function)] = self.program.add(
                w.function(method_symbol(function), body)
            )
        if self._has_new and not module.init:
            checks = map(w.call, ("$near.refuse_deposit", "$near.open_input", "$near.no_arguments"))
            saved = storage.save_record(unit, unit.plan.records[ROOT])
            body = [*self._admission(FunctionKind.INIT), *checks, saved]
            self.program.exports[INIT_METHOD] = self.program.add(w.function("$near.new", body))
        self.deposits.define()
        if module.issued:
            near_token.define_registration(unit)
        if self.assets.names:
            self.assets.define(self._method, self._admission(FunctionKind.VIEW))
        if module.upgradeable:
            near_upgrades.define_upgrade(unit)
        if module.migration:
            own = {method_name(function) for function in module.entrypoints}
            # A transfer's callback has one chance to record what is owed, and no migration reads that.
            shut = {*BALANCE_METHODS, *near_assets.METHODS} - own - {near_assets.RESOLVE_METHOD}
            near_upgrades.shut_until_migrated(unit, sorted(shut))

    def _wire(self, function: Function) -> Wire:
        unit, signature = self.unit, self.unit.signature(function)
        opening = self.deposits.opening(function)
        if function.params:
            read = json_reader.read_object(unit, signature.params, arguments(unit, function))
            opening += [w.about(w.part(0), read), w.call("$near.close_input")]
        else:
            opening.append(w.call("$near.no_arguments"))

        def answering(value: Node) -> Node:
            assert signature.result
            return w.call(self._returner(signature.result), value)

        plain = Wire(opening, answering, self.deposits.closing(function))
        is_tokens = is_standard(function) and function.role is FunctionKind.ENTRY
        return near_token.wire(unit, function, plain) if is_tokens else plain

    def _admission(self, role: FunctionKind) -> Code:
        """Where there is a `new`, it leaves the root record in memory."""
        code = [w.call("$upgrade.require_self")] if role is FunctionKind.MIGRATE else []
        if not self._has_new:
            return code
        root = self.unit.plan.records[ROOT]
        if role is FunctionKind.INIT:
            code = [w.call("$near.require_uninitialized", w.text(root.key)), w.call("$near.require_deployer")]
            return code + [w.call("$upgrade.record_deployer")] * self.unit.module.upgradeable
        check = w.fail_if(w.negate(storage.load_record(self.unit, root)), f.NOT_INITIALIZED)
        return [*code, w.call(self.program.add(w.function("$near.require_initialized", [check])))]

    def _method(self, function: Function, wire: Wire) -> Code:
        """To the cost model, its subject's parts are the arguments and the result."""
        unit = self.unit
        root = frozenset([ROOT] if self._has_new else [])
        code = [*self._admission(function.role), *wire.opening, *self.load_context(function, loaded=root)]
        run = w.call(w.symbol("fn", function.name))
        code.append(w.about(w.part(1), wire.answering(run)) if function.results else run)
        code += self.save_records(function, root if function.role is FunctionKind.INIT else frozenset())
        code += wire.closing
        bodies = (unit.graph.functions[name].body for name in unit.graph.run_by(function.name))
        if wire.logs or any(isinstance(each, n.Emit) for body in bodies for each in walk.statements(body)):
            code.append(w.call("$events.publish"))
        return code

    def _returner(self, type_: t.Type) -> str:
        def define(name: str) -> Node:
            most = json_writer.longest_json(self.unit.layout, type_)
            text = self.program.reserve("$text", most)
            written = w.widen(("i32.sub", ("global.get", "$out"), text))
            body = [
                ("global.set", "$out", text),
                json_writer.write_value(self.unit, type_, w.get("$value")),
                w.call("$value_return", ("@at_most", longest(most), written), w.widen(text)),
            ]
            return w.function(name, body, [("$value", wasm_type(type_))])

        return self.unit.shared(("return", type_), ("return", type_.tag), define)

    def refusals(self) -> Iterator[Diagnostic]:
        context = self.unit.context
        module = context.unoptimized
        for function in module.entrypoints:
            yield from self._method_refusals(function)
        yield from self.deposits.refusals()
        yield from self.assets.refusals()
        yield from near_upgrades.callback_refusals(self.unit)
        sends = [s for f in module.functions for s in walk.statements(f.body) if isinstance(s, n.Send)]
        if sends and not context.options["near.unconfirmed_payments"]:
            message = f"target `{context.target.id}` cannot confirm a payment of capability `{c.VALUE}`"
            hint = (
                "a NEAR transfer runs after the call; accept that with `--set near.unconfirmed_payments=true`"
            )
            yield Diagnostic("PF0301", message, sends[0].span, hint, context.target.id, c.VALUE)
        graph = CallGraph(module)
        sizes = {event.name: self._log(event).most_bytes for event in module.events}
        hint = "emit fewer or smaller events, or lower a loop's bound"
        hint += "; the result of an entry that another's token pays is logged too" * bool(self.assets.names)
        logs = worst_totals(graph, lambda statement: isinstance(statement, n.Emit))
        logged = worst_totals(graph, lambda s: sizes[s.event] if isinstance(s, n.Emit) else 0)
        for function in module.entrypoints:
            if result := self.assets.result_log(function):
                logs[function.name] += 1
                logged[function.name] += result.most_bytes
        yield from total_refusals(self.unit, "log_count", "logs", logs, MOST_LOGS, hint)
        yield from total_refusals(self.unit, "log_bytes", "bytes of logs", logged, MOST_LOG_BYTES, hint)
        if sends or self._makes_promises:
            promises = worst_totals(graph, near_promises.promises_made)
            for function in module.entrypoints:
                promises[function.name] += self.deposits.refunds(function)
            hint = "make fewer payments and promises in one call"
            yield from total_refusals(self.unit, "promises", "promises", promises, _MOST_PROMISES, hint)

    @cached_property
    def _taken_names(self) -> dict[str, str]:
        module = self.unit.module
        added = (
            (("memory",), "the module's memory", True),
            ((INIT_METHOD,), "`__init__`", self._has_new),
            ((MIGRATE_METHOD,), "the migration", module.migration or module.upgradeable),
            ((UPGRADE_METHOD,), "the method that upgrades the contract", module.upgradeable),
            (near_assets.METHODS, "a method that a contract with an `Asset` has", self.assets.names),
        )
        return {name: holder for names, holder, is_there in added if is_there for name in names}

    def _method_refusals(self, function: Function) -> Iterator[Diagnostic]:
        context, name = self.unit.context, function.public_name or ""
        hint = 'give it another with `name="..."`'
        if holder := self._taken_names.get(name):
            yield context.name_clash(f"`{name}` is the exported name of {holder}", function.span, hint)
        if len(name.encode()) > _MOST_METHOD_NAME_BYTES:
            yield context.name_clash(f"it is over {_MOST_METHOD_NAME_BYTES} bytes long", function.span, hint)
        result = self.unit.signature(function).result
        if result and (size := json_writer.longest_json(self.unit.layout, result)) > _MOST_RESULT_BYTES:
            message = f"`{name}` can return {size:,} bytes of JSON, of {_MOST_RESULT_BYTES:,} allowed"
            yield context.over_limit("return_bytes", message, function.span, "return it in parts")
