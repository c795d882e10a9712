"""Generate the contract's boundary: the constructor, the dispatcher, and each entrypoint's way in and out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from proofforge.compiler.backends.evm.codegen import peers, proxy
from proofforge.compiler.backends.evm.codegen.decoder import Decoder
from proofforge.compiler.backends.evm.codegen.encoder import encode, in_place
from proofforge.compiler.backends.evm.codegen.expressions import Locals
from proofforge.compiler.backends.evm.codegen.memory import Ref
from proofforge.compiler.backends.evm.codegen.unit import LOCK, Footprint, Source, Unit
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.planning.plan import Entrypoint, Migration, Plan
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.failures import BAD_INPUT, NOT_INITIALIZED, NOT_PAYABLE, REENTERED
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.heap import heap_locals, indexed_locals
from proofforge.compiler.ir.module import Function, FunctionKind, Module

DEPLOYMENT, RUNTIME = "deployment", "runtime"
_CALLVALUE = y.call("callvalue")
_SELECTOR = y.call("shr", 224, y.call("calldataload", 0))


@dataclass(frozen=True)
class Generated:
    code: y.Object
    names: Mapping[str, str]
    """The Yul name of each function of the IR that the deployed code holds."""
    failures: tuple[str, ...]
    deployed: Footprint
    deploying: Footprint
    proxy: y.Object | None
    """Its bytes end those of `code`."""


def generate_code(
    module: Module, plan: Plan, context: BuildContext, assemble: Callable[[y.Object], bytes]
) -> Generated:
    assert context.allocator.region is not None
    # Optimised code gives every aggregate a fixed place.
    on_heap = {} if context.optimize else _heap_locals(module)
    source = Source(plan, context.source, CallGraph(module), on_heap, context.allocator.region.base)
    deployed = Unit(source, [entry.function for entry in plan.dispatched])
    for each in zip(plan.entrypoints, module.entrypoints, context.source.entrypoints, strict=True):
        _entrypoint(deployed, *each)
    if plan.migration and module.migration and context.source.migration:
        _migration(deployed, plan.migration, module.migration, context.source.migration)
    runtime = deployed.finish(RUNTIME, _dispatcher(deployed, plan))
    if deployed.invokes:
        runtime = replace(runtime, trailer=peers.MARKER)

    # Callers see the proxy's code. It has the marker, since a later version may call peers.
    front = None
    if plan.has_proxy:
        front = replace(Unit(source, []).finish("proxy", proxy.BODY), trailer=peers.MARKER)
    trailer = assemble(front) if front else b""

    deploying = Unit(source, [module.init.name] if module.init else [])
    init = module.init or Function(".init", FunctionKind.INIT, (), (), ())
    _constructor(deploying, plan.constructor, init, context.source.init or init, len(trailer))
    code = deploying.finish(DEPLOYMENT, (y.call(deploying.names[init.name]),))
    code = replace(code, child=runtime, trailer=trailer)
    failures = tuple(dict.fromkeys((*deployed.failures, *deploying.failures)))
    return Generated(code, deployed.names, failures, deployed.footprint, deploying.footprint, front)


def _heap_locals(module: Module) -> dict[str, frozenset[str]]:
    named = heap_locals(module)
    return {
        function: named[function].intersection(var.name for var in indexed if layout.heap_size(var.type))
        for function, indexed in indexed_locals(module).items()
    }


def _is_plain(entry: Entrypoint) -> bool:
    return not entry.payable and entry.selector != 0


def _dispatcher(unit: Unit, plan: Plan) -> y.Block:
    """One comparison checks a plain entrypoint's selector and that no value came."""

    def cases(plain: bool) -> tuple[tuple[int, y.Block], ...]:
        chosen = (entry for entry in plan.dispatched if _is_plain(entry) == plain)
        return tuple((entry.selector, (y.call(unit.names[entry.function]),)) for entry in chosen)

    body: y.Block = (y.If(_CALLVALUE, (unit.failure(NOT_PAYABLE),)), unit.failure(BAD_INPUT))
    if others := cases(plain=False):
        body = (y.Switch(_SELECTOR, others, body),)
    if plain := cases(plain=True):
        # Any value that can exist moves this read past the calldata's end, and no plain selector is zero.
        selector = y.call("shr", 224, y.call("calldataload", y.call("sub", 0, _CALLVALUE)))
        body = (y.Switch(selector, plain, body),)
    if unit.invokes:
        body = (y.call("take_callers"), *body)
    if unit.invokes or any(entry.locks for entry in plan.dispatched):
        refusal: y.Statement = unit.failure(REENTERED)
        for entry in (each for each in plan.entrypoints if each.is_open):
            refusal = y.If(y.call("xor", _SELECTOR, entry.selector), (refusal,))
        body = (y.If(y.call("tload", LOCK), (refusal,)), *body)
    if plan.has_proxy:
        body = (y.If(proxy.IS_CALLED_DIRECTLY, (unit.failure(NOT_INITIALIZED),)), *body)
    return body


def _check_value(values: Locals, function: Function) -> None:
    if function.payable:
        values.b.fail_unless_fits(_CALLVALUE, 128, BAD_INPUT)
    else:
        values.b.fail_if(_CALLVALUE, NOT_PAYABLE)


def _arguments(values: Locals, function: Function, source: Ref, end: Word | None) -> list[Word | Ref]:
    """Decode and check the arguments, which must not reach past `end`. What follows them is ignored."""
    b = values.b
    decoder = Decoder(b, values.frame, BAD_INPUT)
    args, expected = decoder.decode(
        source, [p.type for p in function.params], [p.name for p in function.params]
    )
    if end is not None:
        b.fail_if(b.op("lt", end, expected), BAD_INPUT)
    b.settle_checks()
    return args


def _entrypoint(unit: Unit, entry: Entrypoint, function: Function, declared: Function) -> None:
    values = unit.start(function)
    values.runs_once = True
    b = values.b
    b.facts.scratch.update({0: 0, WORD: 0})
    if not _is_plain(entry):
        _check_value(values, function)
    # Calldata reads as zeros past its end, so a selector whose last byte is not zero has come whole.
    size = y.call("calldatasize") if function.params or not entry.selector & 0xFF else None
    args = _arguments(values, declared, Ref(4, in_calldata=True), size)
    if entry.locks:
        b.do("tstore", LOCK, 1)

    def finish(results: tuple[n.Atom, ...]) -> None:
        _conclude(values, entry)
        if function.role is FunctionKind.ENTRY and not (entry.locks or entry.is_open or b.facts.wrote):
            # A peer that takes this entry for a view must fail, even if the entry writes nothing this time.
            b.do("tstore", LOCK, 0)
        if results:
            b.do("return", *_encoded(values, results[0], declared.results[0]))
        else:
            b.do("stop")

    unit.generate_body(function, values, args, finish)
    name = unit.unique_name("entry", function.public_name or function.name)
    unit.add(function, values, y.Function(name, (), (), ()))


def _migration(unit: Unit, migration: Migration, function: Function, declared: Function) -> None:
    values = unit.start(function)
    proxy.check_succession(values.b, migration, bool(function.params))
    size = y.call("calldatasize") if function.params else None
    args = _arguments(values, declared, Ref(proxy.MIGRATION_ARGUMENTS, in_calldata=True), size)
    if migration.entry.locks:
        values.b.do("tstore", LOCK, 1)

    def finish(_: tuple[n.Atom, ...]) -> None:
        _conclude(values, migration.entry)
        proxy.confirm_migration(values.b, migration)

    unit.generate_body(function, values, args, finish)
    unit.add(function, values, y.Function(unit.unique_name("migration", function.name), (), (), ()))


def _conclude(values: Locals, entry: Entrypoint | None) -> None:
    values.b.settle()
    if entry is not None and entry.transfers:
        values.b.call("make_transfers", extent=WORD * entry.transfers)
    if entry is not None and entry.pays:
        values.b.call("make_payments", extent=WORD * entry.pays)
    if entry is not None and entry.locks:
        values.b.do("tstore", LOCK, 0)


def _encoded(values: Locals, result: n.Atom, declared: t.Type) -> tuple[Word, Word]:
    value, room = values.value(result), abi.longest_encoding(declared)
    if isinstance(value, Ref) and not value.in_calldata and abi.is_verbatim(declared):
        return value.address, room
    if isinstance(value, Ref) and not value.in_calldata and (whole := in_place(values.b, value, declared)):
        return whole
    start = values.frame.buffer(room)
    return start, values.b.op("sub", encode(values.b, [value], [declared], start), start)


def _constructor(
    unit: Unit, entry: Entrypoint | None, function: Function, declared: Function, proxy_size: int
) -> None:
    """The arguments follow the code, as Solidity's do."""
    values = unit.start(function)
    b = values.b
    room = sum(abi.longest_encoding(param.type) for param in declared.params)
    start = values.frame.reserve(room)
    code_end = y.ObjectRef("datasize", DEPLOYMENT)
    if room:
        b.do("codecopy", start, code_end, room)
    end = b.op("add", b.op("sub", y.call("codesize"), code_end), start)
    _check_value(values, function)
    args = _arguments(values, declared, Ref(start), end if room else None)

    def finish(_: tuple[n.Atom, ...]) -> None:
        _conclude(values, entry)
        size: Word = b.let(y.ObjectRef("datasize", RUNTIME), "size")
        offset: y.Expr = y.ObjectRef("dataoffset", RUNTIME)
        if proxy_size:
            proxy.deploy_implementation(b, offset, size)
            offset, size = y.call("sub", code_end, proxy_size), proxy_size
        b.do("codecopy", 0, offset, size)
        b.do("return", 0, size)

    unit.generate_body(function, values, args, finish)
    unit.add(function, values, y.Function(unit.unique_name("entry", "constructor"), (), (), ()))
