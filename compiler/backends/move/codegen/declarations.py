"""The parts of the main module that no function of the source stands behind."""

import json
from collections.abc import Iterable, Iterator, Mapping

from proofforge.compiler.backends.move.codegen import boundary
from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.planner import (
    aggregates_read,
    lists_checked,
    own_structs,
    structs_returned,
)
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import FunctionKind, Module

Field = tuple[s.Local, s.Expr]
"""A field of the state, with its first value."""

_VALUE_ABILITIES = "copy, drop, store"


def _own_state(plan: p.Plan, dialect: Dialect) -> tuple[Field, ...]:
    flag = (s.Local(p.INITIALIZED_FIELD, "bool"), s.Literal("false"))
    return (*dialect.own_state(plan), *([flag] if plan.has_initializer else []))


def state(plan: p.Plan, dialect: Dialect, module: Module) -> tuple[list[s.Struct], tuple[s.Function, ...]]:
    """The state's struct with those of its parts and keys, and the functions that create it."""
    structs: list[s.Struct] = []
    variables: dict[str, Field] = {}
    for variable in module.state:
        keys, entry = t.map_shape(variable.type)
        type_, first_value = plan.type_of(entry), v.zero(plan, entry)
        if key := plan.keys.get(variable.name):
            structs.append(s.Struct(key.name, _VALUE_ABILITIES, _fields(plan, key, keys)))
        if keys:
            type_ = f"Table<{key.name if key else plan.type_of(keys[0])}, {type_}>"
            first_value = dialect.new_table()
        variables[variable.name] = (s.Local(plan.state_path(variable.name)[-1], type_), first_value)
    fields = [*_own_state(plan, dialect), *(variables[name] for name in plan.state.fields)]
    for field, part in plan.state_parts.items():
        struct, created = _created(part.name, "store", [variables[name] for name in part.fields])
        structs.append(struct)
        fields.append((s.Local(field, part.name), created))
    if not fields:
        return [], dialect.on_publish(plan, None)
    struct, created = _created(p.STATE_STRUCT, "key", fields)
    return [struct, *structs], dialect.on_publish(plan, created)


def _created(name: str, abilities: str, fields: list[Field]) -> tuple[s.Struct, s.Pack]:
    declared, first_values = zip(*fields, strict=True)
    return s.Struct(name, abilities, declared), s.Pack(
        name, tuple(f.name for f in declared), operands=first_values
    )


def structs(plan: p.Plan, dialect: Dialect, module: Module) -> Iterator[s.Struct]:
    yield from dialect.asset_structs(plan)
    for type_ in own_structs(walk.named_types(module)):
        struct = plan.structs[type_.name]
        yield s.Struct(struct.name, _VALUE_ABILITIES, _fields(plan, struct, t.children(type_)))
    for event in module.events:
        struct = plan.events[event.name]
        fields = _fields(plan, struct, (field.type for field in event.fields))
        yield s.Struct(struct.name, dialect.event_abilities, fields, dialect.event_attribute)
    if any(function.role is FunctionKind.ENTRY and function.results for function in module.functions):
        doc = "A transaction has no result, so an entry function emits its result as its last event."
        fields = (s.Local("value", "T"),)
        yield s.Struct(
            f"{p.RETURNED_EVENT}<T>", dialect.event_abilities, fields, dialect.event_attribute, doc
        )


def getters(plan: p.Plan, module: Module) -> Iterator[s.Function]:
    for type_ in structs_returned(module):
        struct = plan.structs[type_.name]
        params = (s.Local("value", f"&{struct.name}"),)
        for field in type_.fields:
            body = (s.Jump("return", operands=(s.select(s.Name("value"), struct.fields[field.name]),)),)
            name = plan.getters[type_.name][field.name]
            yield s.Function(name, params, (plan.type_of(field.type),), body, "public")


def support_functions(plan: p.Plan, module: Module, users: Iterable[s.Function]) -> list[s.Function]:
    """The readers and the checkers, and those makers of zeros that `users` come to call."""
    needed = {term.function for term in _terms(users) if isinstance(term, s.Apply)}
    zeros: list[s.Function] = []
    for type_ in reversed(own_structs(walk.named_types(module))):
        if (name := plan.zeros[type_.name]) in needed:
            value = v.pack(plan.structs[type_.name], tuple(v.zero(plan, part) for part in t.children(type_)))
            zeros.append(s.Function(name, (), (value.struct,), (s.Jump("return", operands=(value,)),)))
            needed |= {term.function for term in s.terms((value,)) if isinstance(term, s.Apply)}
    readers = (boundary.reader(plan, type_) for type_ in aggregates_read(module))
    return [*zeros, *readers, *(boundary.checker(plan, type_) for type_ in lists_checked(module))]


def constants(plan: p.Plan, functions: list[s.Function]) -> list[s.Constant]:
    """Those that the functions use."""
    used = {term.text for term in _terms(functions) if isinstance(term, s.Literal)}
    used |= {each.constant for f in functions for each in s.statements(f.body) if isinstance(each, s.Abort)}
    members = [
        s.Constant(name, "u8", str(at)) for names in plan.enums.values() for at, name in enumerate(names)
    ]
    zero_hash = s.Constant(p.ZERO_HASH, "vector<u8>", f'x"{bytes(32).hex()}"')
    return [
        constant
        for constant in (*abort_constants(plan.abort_codes), *members, zero_hash)
        if constant.name in used
    ]


def abort_constants(codes: Mapping[str, p.AbortCode]) -> list[s.Constant]:
    """Aptos shows a constant's comment with the abort. Escaped, no name can break out of it."""
    return [
        s.Constant(each.constant, "u64", str(each.code), json.dumps(name)[1:-1])
        for name, each in codes.items()
    ]


def routines_called(functions: Iterable[s.Function]) -> set[str]:
    called = (term.function.partition("<")[0] for term in _terms(functions) if isinstance(term, s.Apply))
    return {name.removeprefix("runtime::") for name in called if name.startswith("runtime::")}


def _terms(functions: Iterable[s.Function]) -> Iterator[s.Expr]:
    return (term for f in functions for each in s.statements(f.body) for term in s.terms(each.operands))


def _fields(plan: p.Plan, struct: p.StructPlan, types: Iterable[t.Type]) -> tuple[s.Local, ...]:
    return tuple(map(s.Local, struct.fields.values(), map(plan.type_of, types)))
