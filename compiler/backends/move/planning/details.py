"""What the artifact tells clients about a Move package. docs/targets/aptos.md describes it."""

from collections.abc import Mapping

from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.codegen.functions import entrypoint_plan
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.planner import own_structs
from proofforge.compiler.backends.protocol import StorageEntry
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, Module


def describe(plan: p.Plan, dialect: Dialect, module: Module) -> dict[str, Json]:
    def callable_(function: Function) -> Json:
        own = entrypoint_plan(plan, function)
        public = {"publicName": entry.public} if (entry := plan.entries.get(function.name)) else {}
        return {"name": own.name, **public, **dialect.call_details(own)}

    values = (s.value for f in module.functions for s in walk.statements(f.body) if isinstance(s, n.Assign))
    aborts = dialect.recovery_abort and any(isinstance(value, n.NativeRecover) for value in values)
    upgrade: dict[str, Json] = {}
    if plan.upgrade and module.migration:
        migration = callable_(module.migration) | dialect.migration_details(plan)
        upgrade = {"version": plan.upgrade.version, "migration": migration}
    return {
        "module": plan.module,
        "runtimeModule": plan.runtime_module,
        "initializer": callable_(module.init) if module.init else None,
        "functions": {function.public_name: callable_(function) for function in module.entrypoints},
        "structs": _structs(plan.structs),
        "getters": {name: list(fields.values()) for name, fields in plan.getters.items()},
        "events": _structs(plan.events),
        "resultEvent": p.RETURNED_EVENT,
        "abortCodes": {str(each.code): name for name, each in plan.abort_codes.items()},
        "arithmeticError": failures.OVERFLOW,
        **({"frameworkAborts": {dialect.recovery_abort: failures.BAD_SIGNATURE}} if aborts else {}),
        **upgrade,
        **dialect.own_details(plan),
    }


def storage_layout(plan: p.Plan, module: Module) -> tuple[StorageEntry, ...]:
    """Neither chain lets an upgrade change a struct at all, so each location names the whole of it."""
    stored = [variable for variable in module.state if plan.stores(variable.name)]
    first = [name for struct in (plan.state, *plan.state_parts.values()) for name in struct.fields]
    entries = []
    for each in stored:
        added = plan.added_with(each.name)
        together = list(added.fields) if added else first
        location: dict[str, Json] = {
            "struct": f"{plan.module}::{(added or plan.state).name}",
            "variables": len(together),
            "field": ".".join(plan.state_path(each.name)),
            "position": together.index(each.name),
        }
        held = (plan.structs[part.name] for part in own_structs(t.parts(each.type)))
        if names := list(dict.fromkeys(struct.name for struct in held)):
            location["holds"] = names
        entries.append(StorageEntry(each.name, each.type, location))
    return tuple(entries)


def _structs(structs: Mapping[str, p.StructPlan]) -> Json:
    return {name: {"name": each.name, "fields": list(each.fields.values())} for name, each in structs.items()}
