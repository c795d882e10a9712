"""Makes the plan of a Move package from the IR."""

from collections.abc import Iterable
from typing import Final

from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.heritage import Heritage, Kind
from proofforge.compiler.backends.move.planning.names import (
    Namespace,
    constant_name,
    lower_name,
    snake_case,
    type_name,
)
from proofforge.compiler.backends.move.planning.state import plan_state
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import effects, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import FunctionKind, Module
from proofforge.compiler.ir.operations.assets import asset_of, operation_of
from proofforge.compiler.lowering.versions import VERSION
from proofforge.compiler.targets.move import travels_natively

FIRST_OWN_CODE: Final = 100
BUILT_IN_CODES: Final = {
    name: p.AbortCode(f"E_{constant_name(name)}", code) for code, name in enumerate(failures.BUILT_IN, 1)
}

# Both dialects keep clear of each other's names, so that a contract has the same names on both.
_RESERVED_MEMBERS: Final = (
    *(p.STATE_STRUCT, p.RETURNED_EVENT, p.ZERO_HASH, *(code.constant for code in BUILT_IN_CODES.values())),
    *("Table", "String", "Option", "Clock", "ID", "UID", "TxContext"),
    *(f"{edge}_{sign}{bits}" for edge in ("MIN", "MAX") for sign in "UI" for bits in t.WIDTHS),
    *("init", "init_module", "init_for_testing", "unit_test_poison"),
)
_RESERVED_MODULES: Final = (
    *("std", "sui", "sui_system", "bridge", "deepbook", "aptos_std", "aptos_framework", "aptos_token"),
    *("aptos_fungible_asset", "core_resources", "vm", "vm_reserved", "runtime", "aptos_hash", "bcs", "block"),
    *("clock", "event", "from_bcs", "hash", "object", "option", "string", "table", "timestamp", "transfer"),
    *("tx_context", "internal"),
)


def make_plan(module: Module, context: BuildContext, dialect: Dialect, old: Heritage) -> p.Plan:
    """Whatever a client sees follows from the unoptimised module, and is named before any helper."""
    source = context.unoptimized
    name = old.module or Namespace(_RESERVED_MODULES).claim(snake_case(lower_name(source.name)))
    # On Sui a struct with the module's name in capitals would be taken for a one-time witness.
    members = Namespace((*_RESERVED_MEMBERS, name.upper(), *old.taken))

    def lasting(kind: Kind, key: str, wanted: str) -> str:
        return old.names.get((kind, key)) or members.claim(wanted)

    def struct(kind: Kind, key: str, wanted: str, fields: Iterable[str]) -> p.StructPlan:
        return p.StructPlan(lasting(kind, key, type_name(wanted)), Namespace().claim_all(fields, lower_name))

    methods = {f.name: f.public_name or f.name for f in source.entrypoints}
    public = {key: spelled for (kind, key), spelled in old.names.items() if kind is Kind.FUNCTION}
    public |= members.claim_all((method for method in methods.values() if method not in public), lower_name)
    names = {function: public[method] for function, method in methods.items()}
    if module.init:
        names[module.init.name] = lasting(Kind.INITIALIZER, "", "initialize")
    if module.migration:
        names[module.migration.name] = members.claim("migrate")
    named = walk.named_types(source)
    events = {e.name: struct(Kind.EVENT, e.name, e.name, (f.name for f in e.fields)) for e in source.events}
    structs = {
        type_.name: struct(Kind.STRUCT, type_.name, type_.name, (field.name for field in type_.fields))
        for type_ in own_structs(named)
    }
    keys = {
        each.name: struct(Kind.KEY, each.name, _key_struct_name(each.name), (f"k{at}" for at in range(depth)))
        for each in source.state
        if (depth := len(t.map_shape(each.type)[0])) > 1
    }
    state, state_parts, added = plan_state(source, old, dialect.keeps_version_apart, members.claim)
    # Public names come before private ones, which an upgrade is free to change.
    entries = [f.name for f in module.entrypoints if f.role is FunctionKind.ENTRY]
    public_forms = {each: lasting(Kind.PUBLIC_FORM, methods[each], f"call_{names[each]}") for each in entries}
    returned = {type_.name: structs[type_.name] for type_ in structs_returned(source)}
    getters = {
        key: {
            field: lasting(Kind.GETTER, f"{each.name}.{spelled}", f"{snake_case(each.name)}_{spelled}")
            for field, spelled in each.fields.items()
        }
        for key, each in returned.items()
    }
    helpers = (f.name for f in module.functions if f.role is FunctionKind.HELPER)
    # The prelude's helpers are numbered 0, and their names say all without it.
    names |= members.claim_all(helpers, lambda helper: lower_name(helper.removesuffix(".0")))
    own_failures = (failure for failure in context.interface.errors if failure not in BUILT_IN_CODES)
    return p.Plan(
        module=name,
        has_initializer=module.init is not None,
        reads_own_address=_reads_own_address(source),
        state=state,
        state_parts=state_parts,
        added=added,
        upgrade=_plan_upgrade(source, old),
        structs=structs,
        events=events,
        keys=keys,
        enums={
            type_.name: tuple(members.claim(constant_name(f"{type_.name}_{m}")) for m in type_.members)
            for type_ in named
            if isinstance(type_, t.EnumType)
        },
        abort_codes=BUILT_IN_CODES
        | {
            failure: p.AbortCode(members.claim(f"E_{constant_name(failure)}"), code)
            for code, failure in enumerate(own_failures, FIRST_OWN_CODE)
        },
        functions=_plan_functions(module, names, added, dialect),
        entries={
            entry: p.EntryPlan(public_forms[entry], members.claim(f"run_{names[entry]}")) for entry in entries
        },
        getters=getters,
        zeros={key: members.claim(f"zero_{snake_case(each.name)}") for key, each in structs.items()},
        readers=_named_by_type(members, "read", aggregates_read(source)),
        checkers=_named_by_type(members, "check", lists_checked(source)),
        assets={
            each.name: p.AssetPlan(
                each.name, name.upper() if each.issued else members.claim(type_name(each.name)), each.issued
            )
            for each in source.assets
        },
    )


def aggregates_read(module: Module) -> tuple[t.Type, ...]:
    """Those that arrive as BCS, each after those that it contains."""
    return tuple(filter(t.is_aggregate, _parts_taken(module, natively=False)))


def lists_checked(module: Module) -> tuple[t.BoundedListType, ...]:
    """Those that arrive natively, with items whose Move type holds more than the source's."""
    lists = (part for part in _parts_taken(module, natively=True) if isinstance(part, t.BoundedListType))
    return tuple(
        each for each in lists if not isinstance(each.element, t.BoolType | t.IntType | t.AddressType)
    )


def own_structs(types: Iterable[t.Type]) -> tuple[t.StructType, ...]:
    """Those that the package declares. The core's struct for an optional value is Move's `Option`."""
    structs = (type_ for type_ in types if isinstance(type_, t.StructType))
    return tuple(dict.fromkeys(struct for struct in structs if not t.optional_value(struct)))


def structs_returned(module: Module) -> tuple[t.StructType, ...]:
    return own_structs(part for f in module.entrypoints for result in f.results for part in t.parts(result))


def _parts_taken(module: Module, natively: bool) -> Iterable[t.Type]:
    types = (param.type for f in module.functions if f.role is not FunctionKind.HELPER for param in f.params)
    return dict.fromkeys(
        part for type_ in types if travels_natively(type_) == natively for part in t.parts(type_)
    )


def _named_by_type(members: Namespace, verb: str, types: Iterable[t.Type]) -> dict[str, str]:
    return {str(type_): members.claim(f"{verb}_{lower_name(str(type_)).rstrip('_')}") for type_ in types}


def _reads_own_address(module: Module) -> bool:
    statements = (statement for function in module.functions for statement in walk.statements(function.body))
    return any(isinstance(s, n.Assign) and s.value == n.Env(n.EnvKey.SELF_ADDRESS) for s in statements)


def _plan_upgrade(module: Module, old: Heritage) -> p.UpgradePlan | None:
    if module.migration is None:
        return None
    stores = (each for each in module.migration.body if isinstance(each, n.Store))
    tag = next(store.value for store in stores if store.place.root == VERSION)
    assert isinstance(tag, n.Const) and isinstance(tag.value, int)
    return p.UpgradePlan(old.version + 1, tag.value, tuple(old.sources))


def _key_struct_name(variable: str) -> str:
    return "".join(word.title() for word in variable.split("_")) + "Key"


def _plan_functions(
    module: Module, names: dict[str, str], added: Iterable[p.AddedState], dialect: Dialect
) -> dict[str, p.FunctionPlan]:
    graph = CallGraph(module)
    roots = {name: s.root_of(dialect.added_state(each, False)) for each in added for name in each.fields}
    plans: dict[str, p.FunctionPlan] = {}
    for name in graph.callees_first():
        callees = [plans[callee] for callee in graph.callees[name]]
        needs = {need for callee in callees for need in callee.needs}
        may_fail = {failure for callee in callees for failure in callee.failures}
        assets = {asset for callee in callees for asset in callee.assets}
        writes, emits = any(callee.writes for callee in callees), any(callee.emits for callee in callees)
        for statement in walk.statements(graph.functions[name].body):
            may_fail.update(effects.failures(statement))
            emits |= isinstance(statement, n.Emit)
            if (place := walk.place_of(statement)) and isinstance(place.root, n.State):
                needs.add(roots.get(place.root.name) or p.STATE)
                writes |= isinstance(statement, n.Store | n.Delete)
            elif isinstance(statement, n.Assign) and isinstance(statement.value, n.Env):
                needs.update(dialect.environment_needs.get(statement.value.key, ()))
            elif isinstance(statement, n.CapabilityCall) and (operation := operation_of(statement)):
                needs.update(dialect.asset_needs[operation])
                assets.add(asset_of(statement))
                writes = True
        plans[name] = p.FunctionPlan(
            names[name], frozenset(needs), writes, emits, frozenset(may_fail), frozenset(assets)
        )
    return plans
