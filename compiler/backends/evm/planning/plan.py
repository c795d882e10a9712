"""The semantic plan: what the contract looks like to the EVM, decided before any code is written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from eth_hash.auto import keccak

from proofforge.compiler.backends.evm.planning import abi, layout, proxy
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, Span
from proofforge.compiler.contract.interface import EventField
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.ir.operations.assets import Operation, operation_of
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.lowering.ledger import FUNDS
from proofforge.compiler.lowering.standards import open_transfer
from proofforge.compiler.lowering.versions import VERSION

PRESENCE_OFFSET = -1
"""An entry's presence flag lies just below its value, where a value that grows does not reach it."""
RUNTIME_FILE = "contract.bin-runtime"
_LAST_SLOTS = {FUNDS: 2**256 - 1, VERSION.name: 2**256 - 2}
"""Every version of a contract looks for these in one place, whatever it declares."""


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    type: t.Type
    """As the source declares it."""
    position: layout.Position
    presence: bool = False
    """Whether the entries of this map have presence slots."""


@dataclass(frozen=True, slots=True)
class Entrypoint:
    function: str
    signature: str
    selector: int
    longest_calldata: int
    """Without a suffix, which is ignored."""
    payable: bool
    returns: str | None
    pays: int
    """The most payments that one call makes."""
    transfers: int
    """Likewise, of other people's tokens."""
    invokes: bool
    calls_tokens: bool
    locks: bool
    """Whether it calls peers or tokens, and may write the transient flag that turns re-entry away."""
    is_open: bool
    """Whether it runs even while that flag is set."""


@dataclass(frozen=True, slots=True)
class Migration:
    entry: Entrypoint
    """It has the selector of the proxy's upgrade, which only that upgrade passes on."""
    signature: str
    """Of the call that the upgrade carries as its data."""
    old_code_hash: int


@dataclass(frozen=True, slots=True)
class Log:
    signature: str
    topic: int
    indexed: tuple[bool, ...]


@dataclass(frozen=True, slots=True)
class CrossCall:
    signature: str
    selector: int
    static: bool


@dataclass(frozen=True, slots=True)
class Plan:
    contract: str
    storage: Mapping[str, Variable]
    structs: Mapping[str, tuple[layout.Position, ...]]
    entrypoints: tuple[Entrypoint, ...]
    constructor: Entrypoint | None
    events: Mapping[str, Log]
    cross_calls: tuple[CrossCall, ...]
    has_proxy: bool
    migration: Migration | None
    helpers: tuple[str, ...] = ()
    """The contract's own helpers, callees first, and then the run-time routines that the code uses."""

    @property
    def dispatched(self) -> tuple[Entrypoint, ...]:
        return (*self.entrypoints, self.migration.entry) if self.migration else self.entrypoints


def make_plan(module: Module, context: BuildContext) -> Plan:
    graph = CallGraph(module)
    own = {
        f.name: [s for s in walk.statements(f.body) if isinstance(s, n.Invoke | n.CapabilityCall)]
        for f in module.functions
    }
    declared = {function.name: function for function in context.source.functions}
    payments = worst_totals(graph, lambda statement: isinstance(statement, n.Send))
    transfers = worst_totals(graph, lambda statement: operation_of(statement) is Operation.SEND)
    transfer = open_transfer(context.source)

    def entrypoint(function: Function) -> Entrypoint:
        reached = {type(statement) for name in graph.reachable([function.name]) for statement in own[name]}
        function = declared[function.name]
        types = [param.type for param in function.params]
        signature = abi.signature(function.public_name or "constructor", types)
        longest = 4 + sum(map(abi.longest_encoding, types))
        return Entrypoint(
            function.name,
            signature,
            abi.selector(signature),
            longest,
            function.payable,
            abi.type_name(function.results[0]) if function.results else None,
            pays=int(payments[function.name]),
            transfers=int(transfers[function.name]),
            invokes=n.Invoke in reached,
            calls_tokens=n.CapabilityCall in reached,
            locks=bool(reached) and function.role in (FunctionKind.ENTRY, FunctionKind.MIGRATE),
            is_open=function is transfer,
        )

    migration = None
    if module.migration and (old := context.predecessor) and old.interface.upgradeable:
        assert context.interface.migrate is not None
        upgrade = proxy.method_signature(proxy.UPGRADE)
        migration = Migration(
            replace(entrypoint(module.migration), signature=upgrade, selector=abi.selector(upgrade)),
            proxy.method_signature(context.interface.migrate),
            int.from_bytes(keccak(bytes.fromhex(old.files[RUNTIME_FILE].decode()))),
        )

    invokes = [s for name in graph.reachable() for s in own[name] if isinstance(s, n.Invoke)]
    stored = (part for variable in context.unoptimized.state for part in t.parts(variable.type))
    plan = Plan(
        module.name,
        {variable.name: variable for variable in _storage(context)},
        {part.name: layout.field_positions(part) for part in stored if isinstance(part, t.StructType)},
        tuple(map(entrypoint, module.entrypoints)),
        entrypoint(module.init) if module.init else None,
        {event.name: _log(event.name, event.fields) for event in context.source.events},
        tuple(dict.fromkeys(map(cross_call, invokes))),
        context.source.upgradeable,
        migration,
    )
    if refusals := [*_clashes(plan, module, context), *proxy.refusals(context)]:
        raise Refusal(refusals)
    return plan


def cross_call(invoke: n.Invoke) -> CrossCall:
    signature = abi.signature(invoke.method, n.declared_types(invoke)[0])
    return CrossCall(signature, abi.selector(signature), invoke.view)


def _log(name: str, fields: tuple[EventField, ...]) -> Log:
    signature = abi.signature(name, (field.type for field in fields))
    return Log(signature, abi.digest(signature), tuple(field.indexed for field in fields))


def _storage(context: BuildContext) -> Iterator[Variable]:
    """A map keeps its presence slots in a version that no longer asks for them."""
    state, old = context.unoptimized.state, context.predecessor.storage_layout if context.predecessor else ()
    marked = {entry.name for entry in old if "presenceOffset" in entry.location}
    marked.update(walk.maps_tested_for_presence(context.unoptimized))
    declared = {variable.name: variable.type for variable in context.source.state}
    packed = [variable for variable in state if variable.name not in _LAST_SLOTS]
    for variable, position in zip(packed, layout.pack(each.type for each in packed), strict=True):
        type_ = declared.get(variable.name, variable.type)
        yield Variable(variable.name, type_, position, variable.name in marked)
    for variable in (each for each in state if each.name in _LAST_SLOTS):
        position = layout.Position(_LAST_SLOTS[variable.name], 0, layout.stored_bits(variable.type))
        yield Variable(variable.name, variable.type, position)


def _clashes(plan: Plan, module: Module, context: BuildContext) -> Iterator[Diagnostic]:
    spans: dict[str, Span] = {}
    for function in context.unoptimized.functions:
        for statement in walk.statements(function.body):
            if isinstance(statement, n.Assert | n.Fail):
                spans.setdefault(statement.failure, statement.span)
    methods = [(e.signature, f.span) for e, f in zip(plan.entrypoints, module.entrypoints, strict=True)]
    errors = [(abi.ERROR, module.span)] + [
        (abi.failure_signature(name), spans.get(name, module.span))
        for name in (*failures.BUILT_IN, *context.interface.errors)
    ]
    of_proxy = {abi.selector(text): text for text in map(proxy.method_signature, proxy.METHODS)}
    for signature, span in methods if plan.has_proxy else ():
        if other := of_proxy.get(abi.selector(signature)):
            message = (
                f"`{signature}` has the selector of `{other}`, which the contract's proxy answers itself"
            )
            yield context.name_clash(message, span, "rename this method")
    for group in (methods, errors):
        first: dict[int, str] = {}
        for signature, span in group:
            selector = abi.selector(signature)
            if (other := first.setdefault(selector, signature)) != signature:
                message = f"`{signature}` and `{other}` have the same selector, 0x{selector:08x}"
                yield context.name_clash(message, span, "rename one of them")
