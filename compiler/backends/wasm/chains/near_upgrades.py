"""Upgrades on NEAR: who may replace the code, and what must hold across that. See near_upgrades.wat."""

from collections.abc import Iterable, Iterator

from proofforge.compiler.backends.wasm.chains import near_promises
from proofforge.compiler.backends.wasm.chains.near_methods import MIGRATE_METHOD, UPGRADE_METHOD
from proofforge.compiler.backends.wasm.chains.near_promises import FunctionCall
from proofforge.compiler.backends.wasm.codegen import storage
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.plan import ROOT
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations import promises
from proofforge.compiler.ir.operations.promises import PromiseCall
from proofforge.compiler.lowering.versions import VERSION
from proofforge.compiler.targets.model import STORAGE_LAYOUT


def define_upgrade(unit: Unit) -> None:
    migration = FunctionCall(MIGRATE_METHOD, near_promises.LEAST_CALL_TGAS, 1)
    body = [migration.add_written(w.get("$batch"), w.get("$start"))]
    unit.program.add(w.function("$upgrade.add_migration", body, [("$batch", w.I64), ("$start", w.I32)]))
    unit.program.exports[UPGRADE_METHOD] = f"${UPGRADE_METHOD}"


def shut_until_migrated(unit: Unit, methods: Iterable[str]) -> None:
    """Does for exported methods of the runtime what the lowering stage has done for the contract's."""
    migration, root = unit.context.unoptimized.migration, unit.plan.records[ROOT]
    assert migration
    stamp = next(each for each in migration.body if isinstance(each, n.Store) and each.place.root == VERSION)
    assert isinstance(stamp.value, n.Const) and isinstance(stamp.value.value, int)
    stored = w.offset(storage.record_address(unit, root), unit.plan.variables[VERSION.name].offset)
    differs = ("i64.ne", w.access("i64.load", stored), w.i64(stamp.value.value))
    check = [("drop", storage.load_record(unit, root)), w.fail_if(differs, f.WRONG_CODE_VERSION)]
    guard, exports = unit.program.add(w.function("$upgrade.require_migrated", check)), unit.program.exports
    for name in (each for each in methods if each in exports):
        body = [w.call(guard), w.call(exports[name])]
        exports[name] = unit.program.add(w.function(w.symbol("migrated", name), body))


def awaited_callbacks(module: Module) -> list[str]:
    calls = (
        PromiseCall.of(each)
        for function in module.functions
        for each in walk.statements(function.body)
        if isinstance(each, n.CapabilityCall) and each.operation == promises.CALL
    )
    return sorted({call.callback.method for call in calls if call.callback})


def callback_refusals(unit: Unit) -> Iterator[Diagnostic]:
    """A callback that the old code has asked for may run only after the upgrade."""
    context, old = unit.context, unit.context.predecessor
    for name in old.details.get("callbacks", ()) if old else ():
        assert old
        before, after = old.interface.method(name), context.interface.method(name)
        if before and not (after and _spelled(after.params) == _spelled(before.params)):
            message = (
                f"target `{context.target.id}` would lose a pending callback: the old code asks for "
                f"`{name}`, which {'has other parameters now' if after else 'is gone'}"
            )
            hint = "keep it as it was; once a version no longer asks for it, the next can drop it"
            span = next((e.span for e in unit.module.entrypoints if e.public_name == name), unit.module.span)
            yield Diagnostic("PF0310", message, span, hint, context.target.id, STORAGE_LAYOUT)


def _spelled(params: Iterable[t.Member]) -> dict[str, str]:
    return {param.name: str(param.type) for param in params}
