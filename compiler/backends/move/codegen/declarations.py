"""The parts of the main module that no function of the source stands behind."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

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
from proofforge.compiler.lowering.versions import VERSION

Field = tuple[s.Local, s.Expr]
"""A field of the state, with its first value."""

_VALUE_ABILITIES = "copy, drop, store"


def _own_state(plan: p.Plan, dialect: Dialect) -> tuple[Field, ...]:
    flag = (s.Local(p.INITIALIZED_FIELD, "bool"), s.Literal("false"))
    return (*dialect.own_state(plan), *([flag] if plan.has_initializer else []))


class StateDeclarations(NamedTuple):
    structs: list[s.Struct]
    """The state's, with those of its parts, its keys and what upgrades added."""
    on_publish: tuple[s.Function, ...]
    added_now: tuple[s.Pack, ...]


def state(plan: p.Plan, dialect: Dialect, module: Module) -> StateDeclarations:
    structs: list[s.Struct] = []
    variables: dict[str, Field] = {}
    for variable in (each for each in module.state if plan.stores(each.name)):
        keys, entry = t.map_shape(variable.type)
        type_, first_value = plan.type_of(entry), v.zero(plan, entry)
        if key := plan.keys.get(variable.name):
            structs.append(s.Struct(key.name, _VALUE_ABILITIES, _fields(plan, key, keys)))
        if keys:
            type_ = f"Table<{key.name if key else plan.type_of(keys[0])}, {type_}>"
            first_value = dialect.new_table()
        variables[variable.name] = (s.Local(plan.state_path(variable.name)[-1], type_), first_value)
    zeros = dict(variables)
    if plan.upgrade and VERSION.name in zeros:
        # A package that is published afresh has nothing to migrate.
        variables[VERSION.name] = zeros[VERSION.name][0], v.number(plan.upgrade.tag)
    fields = [*_own_state(plan, dialect), *(variables[name] for name in plan.state.fields)]
    for field, part in plan.state_parts.items():
        struct, created = _created(part.name, "store", [variables[name] for name in part.fields])
        structs.append(struct)
        fields.append((s.Local(field, part.name), created))
    whole = None
    if fields:
        struct, whole = _created(p.STATE_STRUCT, "key", fields)
        structs.insert(0, struct)
    added, added_now = list[s.Pack](), list[s.Pack]()
    for each in plan.added:
        struct, created = _created(
            each.name, dialect.added_abilities, [variables[name] for name in each.fields]
        )
        structs.append(struct)
        added.append(created)
        added_now += [_created(each.name, "", [zeros[name] for name in each.fields])[1]] * each.is_new
    return StateDeclarations(structs, dialect.on_publish(plan, whole, tuple(added)), tuple(added_now))


def _created(name: str, abilities: str, fields: list[Field]) -> tuple[s.Struct, s.Pack]:
    declared = tuple(local for local, _ in fields)
    made = s.Pack(name, tuple(f.name for f in declared), operands=tuple(value for _, value in fields))
    return s.Struct(name, abilities, declared), made


def structs(plan: p.Plan, dialect: Dialect, module: Module) -> Iterator[s.Struct]:
    yield from dialect.own_structs(plan)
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
