"""The verifier: whether a module's declarations are well-formed IR. It trusts no front end or pass."""

from collections.abc import Iterator
from contextlib import contextmanager

from proofforge.compiler.checks.assets import check_asset, check_paid
from proofforge.compiler.checks.bodies import BodyChecker
from proofforge.compiler.checks.print_rules import check_print
from proofforge.compiler.checks.typing_rules import (
    Malformed,
    check_type,
    expect,
    expect_names,
    expect_public_names,
)
from proofforge.compiler.contract import limits
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.ir import claims, walk
from proofforge.compiler.ir.module import Event, Function, FunctionKind, Module

_INDEXABLE = t.IntType | t.SignedType | t.BoolType | t.EnumType | t.AddressType | t.HashType


def verify(module: Module, after_passes: bool = False) -> list[Diagnostic]:
    """`after_passes` asks for the core IR, which has its own nodes, names and unchecked forms."""
    found: list[Diagnostic] = []

    @contextmanager
    def at(span: Span) -> Iterator[None]:
        try:
            yield
        except Malformed as error:
            found.append(_malformed(error, span))

    with at(module.span):
        _check_names(module, after_passes)
    for variable in module.state:
        with at(variable.span):
            check_type(variable.type, lowered=after_passes)
            storable = isinstance(variable.type, t.MapType) or t.is_portable(variable.type)
            expect(storable, f"{variable.type} cannot be stored")
    for asset in () if after_passes else module.assets:
        with at(asset.span):
            check_asset(asset, module)
    for event in module.events:
        with at(event.span):
            _check_event(event, after_passes)
    bodies = BodyChecker(module, after_passes)
    for function in module.functions:
        try:
            bodies.span = function.span
            _check_signature(function, after_passes)
            check_paid(function, module)
            bodies.check(function)
        except Malformed as error:
            found.append(_malformed(error, bodies.span))
    for shown in () if found else module.prints:
        with at(shown.span):
            check_print(bodies, shown)
    for claim in module.claims:
        with at(claim.span):
            subject = None if isinstance(claim, claims.Theorem) else claim.function
            expect(subject is None or subject in bodies.functions, f"no function is named `{subject}`")
    if not found:
        with at(module.span):
            expect_names([type_.name for type_ in walk.named_types(module)], "a struct or an enum")
    return found


def _malformed(error: Malformed, span: Span) -> Diagnostic:
    return Diagnostic("PF0501", f"malformed IR: {error}", span if span.line else None)


def _check_names(module: Module, after_passes: bool) -> None:
    expect_public_names([module.name], "a contract")
    state_rule = expect_names if after_passes else expect_public_names
    counters = {counter.name for asset in module.assets for counter in asset.counters}
    names = [variable.name for variable in module.state]
    expect_names(names, "a state variable")
    own = [name for name in names if name not in counters]
    state_rule([*own, *(asset.name for asset in module.assets)], "a state variable")
    expect_public_names([event.name for event in module.events], "an event")
    expect_names([function.name for function in module.functions], "a function")
    expect_public_names([function.public_name or "" for function in module.entrypoints], "an entrypoint")
    expect(sum(f.role is FunctionKind.INIT for f in module.functions) <= 1, "there are two initialisers")
    expect(sum(f.role is FunctionKind.MIGRATE for f in module.functions) <= 1, "there are two migrations")
    expect(sum(asset.issued is not None for asset in module.assets) <= 1, "two assets are issued")


def _check_event(event: Event, lowered: bool) -> None:
    expect_public_names([field.name for field in event.fields], "an event's field")
    for field in event.fields:
        check_type(field.type, lowered=lowered)
        expect(t.is_portable(field.type), f"{field.type} cannot be an event's field")
        expect(not field.indexed or isinstance(field.type, _INDEXABLE), f"{field.type} cannot be indexed")
    expect(sum(field.indexed for field in event.fields) <= limits.MAX_INDEXED_FIELDS, "too many are indexed")


def _check_signature(function: Function, lowered: bool) -> None:
    types = [*(param.type for param in function.params), *function.results]
    for type_ in types:
        check_type(type_, lowered=lowered)
        expect(not isinstance(type_, t.MapType), "a map is not a value")
    names = [param.name for param in function.params]
    expect(not function.payable or function.role is FunctionKind.ENTRY, "only an entry is payable")
    if function.role is FunctionKind.HELPER:
        expect_names(names, "a parameter")
        return
    expect_public_names(names, "a parameter")
    expect(all(map(t.is_portable, types)), "an entrypoint takes and returns only portable types")
    expect(
        len(function.results) <= (function.role in (FunctionKind.ENTRY, FunctionKind.VIEW)),
        "there are too many results",
    )
