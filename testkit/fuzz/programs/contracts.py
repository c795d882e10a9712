"""Puts a random contract's file together."""

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random

import proofforge
from proofforge.compiler.contract import types as t
from proofforge.testkit.fuzz.programs.containers import copied
from proofforge.testkit.fuzz.programs.context import Local
from proofforge.testkit.fuzz.programs.expressions import Expressions
from proofforge.testkit.fuzz.programs.loops import random_loops
from proofforge.testkit.fuzz.programs.schema import (
    Flavour,
    Power,
    Schema,
    Signature,
    annotation,
    random_schema,
    subscript,
)
from proofforge.testkit.fuzz.programs.scopes import random_scopes
from proofforge.testkit.fuzz.programs.statements import Statements, suite

_STANDARD_NAMES = {"Callable": "collections.abc", "Enum": "enum", "Final": "typing", "Literal": "typing"}

_WITH_SCOPES = 0.25
_WITH_LOOPS = 0.5

_RECURSIVE_HELPER = """\
def descend(depth: u8, seed: u64) -> u64:
    if depth == 0:
        return seed
    trail = Array[u64, Literal[3]](seed, u64(1), u64(2))
    return descend(depth - 1, seed * 3 + 1) ^ trail[depth % 3]"""


def random_contract(rng: Random, flavour: Flavour) -> str:
    """With `Flavour.PEERS` it calls another copy of itself, whose address `__init__` takes."""
    schema = random_schema(rng, flavour)
    struct_methods = {
        struct: _struct_method(rng, schema, struct)
        for struct in schema.types
        if isinstance(struct, t.StructType) and rng.random() < 0.6
    }
    methods = []
    for number in range(rng.choice((0, 1, 1, 2, 3))):
        power = rng.choices(list(Power), (2, 2, 1))[0]
        helper = _signature(rng, schema, f"help{number}", power, rng.choice((0, 1, 1, 1, 2)))
        methods.append(_method(rng, schema, helper, ""))
        schema.helpers.append(helper)
    for number in range(rng.randint(2, 3)):
        is_view = number > 0 and rng.random() < 0.3
        power = Power.VIEW if is_view else Power.WRITE_ALL
        entrypoint = _signature(rng, schema, f"do{number}", power, int(is_view or rng.random() < 0.8))
        payable = flavour is Flavour.VALUE and rng.random() < 0.7
        methods.append(
            _method(rng, schema, entrypoint, "@view" if is_view else "@entry" + "(payable=True)" * payable)
        )
        schema.entrypoints.append(entrypoint)
    fields = [f"{variable.name}: {annotation(variable.type)}" for variable in schema.state]
    fields += ["peer: Address"] * (flavour is Flavour.PEERS)
    parts = ["\n".join(fields), *_initialiser(rng, schema), *methods, *map(_getter, schema.state)]
    declarations = _declarations(schema, struct_methods)
    if flavour is Flavour.PORTABLE and rng.random() < _WITH_SCOPES:
        before, members = random_scopes(rng)
        declarations, parts = declarations + before, parts + members
    if flavour is Flavour.PORTABLE and rng.random() < _WITH_LOOPS:
        parts.append(random_loops(rng))
    return with_imports("\n\n\n".join([*declarations, suite("class Fuzzed(Contract)", "\n\n".join(parts))]))


def with_imports(body: str) -> str:
    """The file, with an import of each name that it uses."""
    words = set(re.findall(r"\w+", body))
    lines = ["import math"] * ("math" in words)
    lines += [f"from {module} import {name}" for name, module in _STANDARD_NAMES.items() if name in words]
    lines.append(f"from proofforge import {', '.join(name for name in proofforge.__all__ if name in words)}")
    return "\n".join(lines) + f"\n\n\n{body}\n"


def _signature(rng: Random, schema: Schema, name: str, power: Power, results: int) -> Signature:
    params = tuple(t.Member(f"p{at}", schema.any_type(rng)) for at in range(rng.randint(0, 3)))
    return Signature(name, params, tuple(schema.any_type(rng) for _ in range(results)), power)


def _head(signature: Signature) -> str:
    params = "".join(f", {param.name}: {annotation(param.type)}" for param in signature.params)
    results = ", ".join(map(annotation, signature.results)) or "None"
    return (
        f"def {signature.name}(self{params}) -> {f'tuple[{results}]' if signature.results[1:] else results}"
    )


def _method(rng: Random, schema: Schema, signature: Signature, decorator: str) -> str:
    expressions = Expressions(rng, schema, signature.power, payable="payable" in decorator)
    body = Statements(expressions, signature, is_helper=not decorator).body()
    return f"{decorator}\n{suite(_head(signature), body)}".lstrip()


def _struct_method(rng: Random, schema: Schema, struct: t.StructType) -> str:
    """It names only what CPython has met by then, and the methods of earlier structs."""
    params = tuple(t.Member(f"p{at}", rng.choice(schema.integers)) for at in range(rng.randint(0, 1)))
    method = Signature("measure", params, (rng.choice((t.BOOL, *schema.integers)),), Power.VIEW)
    alone = replace(schema, flavour=Flavour.PORTABLE, state=[], helpers=[])
    body = Statements(
        Expressions(rng, alone, Power.VIEW, [Local("self", struct, False)]), method, True
    ).body()
    schema.methods[struct] = method
    return suite(_head(method), body)


def _initialiser(rng: Random, schema: Schema) -> list[str]:
    if schema.flavour is Flavour.PEERS:
        return [suite("def __init__(self, peer: Address) -> None", "self.peer = peer")]
    if rng.random() < 0.5:
        return []
    signature = _signature(rng, schema, "__init__", Power.WRITE_ALL, 0)
    statements = Statements(Expressions(rng, replace(schema, helpers=[]), signature.power), signature, False)
    lines = [statements.write_state(), statements.emit() or "pass"]
    return [suite(_head(signature), "\n".join(lines))]


def _getter(variable: t.Member) -> str:
    """So that what the entries wrote joins the trace."""
    place, type_, keys = f"self.{variable.name}", variable.type, list[t.Member]()
    while isinstance(type_, t.MapType):
        parts, type_ = subscript(type_)
        keys += [t.Member(f"k{len(keys) + at}", part) for at, part in enumerate(parts)]
        place += f"[{', '.join(key.name for key in keys[-len(parts) :])}]"
    head = _head(Signature(f"get_{variable.name}", tuple(keys), (type_,), Power.VIEW))
    found = copied(place, type_)
    return "@view\n" + suite(
        head, f"return {found}" if found else f"found = {place}\nreturn {copied('found', type_)}"
    )


def _declarations(schema: Schema, struct_methods: Mapping[t.StructType, str]) -> list[str]:
    found = [_RECURSIVE_HELPER] * (schema.flavour is Flavour.FULL_RUNTIME)
    for type_ in schema.types:
        if isinstance(type_, t.EnumType):
            members = "\n".join(f"{member} = {at + 1}" for at, member in enumerate(type_.members))
            found.append(suite(f"class {type_.name}(Enum)", members))
        elif isinstance(type_, t.StructType):
            fields = "\n".join(f"{field.name}: {annotation(field.type)}" for field in type_.fields)
            method = f"\n\n{struct_methods[type_]}" if type_ in struct_methods else ""
            found.append(suite(f"class {type_.name}(Struct)", fields + method))
    for event in schema.events:
        types = (
            (f"Indexed[{annotation(f.type)}]" if f.indexed else annotation(f.type)) for f in event.fields
        )
        fields = "\n".join(f"{f.name}: {type_}" for f, type_ in zip(event.fields, types, strict=True))
        found.append(suite(f"class {event.name}(Event)", fields or "pass"))
    if schema.flavour is Flavour.PEERS:
        methods = (
            ("@view\n" if method.power is Power.VIEW else "@entry\n")
            + suite(_head(method), "raise NotImplementedError")
            for method in schema.entrypoints
        )
        found.append(suite("class Peer(Interface)", "\n\n".join(methods)))
    return found
