"""Values, calls and outcomes as people write and read them."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.values import BadValue, Json, Value, from_json, from_named, items, to_json
from proofforge.harnesses.protocol import MAIN, Emitted, Movement, Outcome, Payment
from proofforge.harnesses.wire import native

_LONGEST_TEXT = 600


def constructor(interface: Interface) -> Method:
    """The deployment as a method, under the contract's name."""
    return Method(interface.name, interface.init_params)


def migration(interface: Interface) -> Method:
    """The upgrade to a version as a method."""
    return Method("upgrade", interface.migrate.params if interface.migrate else ())


def read_arguments(method: Method, written: Mapping[str, Json] | Sequence[Json]) -> tuple[Value, ...]:
    """Arguments by name or in order. Optional ones may be left out. Raises `BadValue`."""
    if isinstance(written, Mapping):
        return from_named(method.params, written)
    left_out = method.params[len(written) :]
    if len(written) > len(method.params) or not all(isinstance(p.type, t.OptionalType) for p in left_out):
        params = ", ".join(f"{param.name}: {param.type}" for param in method.params)
        raise BadValue(f"it takes {len(method.params)} ({params}), and {len(written)} are given")
    given = [*written, *[None] * len(left_out)]
    return tuple(from_json(p.type, given[n], (n,)) for n, p in enumerate(method.params))


def to_python(type_: t.Type, value: Any) -> Json:
    """The form that Python tests see: as in JSON, but with integers and bytes left as they are."""
    match portable := t.portable(type_):
        case native.Variants() | native.Tuple():
            return _spell_native(portable, value, to_python)
        case t.EnumType(_, members):
            return members[value]
        case t.StructType(_, fields):
            return {f.name: to_python(f.type, item) for f, item in zip(fields, value, strict=True)}
        case t.ArrayType(element) | t.BoundedListType(element):
            return [to_python(element, item) for item in value]
        case t.OptionalType(inner):
            return to_python(inner, value[0]) if value else None
        case t.IntType() | t.SignedType():
            return value
        case t.BoolType() | t.AddressType() | t.HashType() | t.StringType() | t.BytesType():
            return value
        case _:
            assert_never(portable)


def to_report(type_: t.Type, value: Any) -> Json:
    """The JSON form, with native types as scenarios write them."""
    if isinstance(type_, native.Variants | native.Tuple):
        return _spell_native(type_, value, to_report)
    if not any(isinstance(part, native.Variants | native.Tuple) for part in t.parts(type_)):
        return to_json(type_, value)
    inside = [to_report(*item) for item in items(type_, value)]
    if isinstance(type_, t.StructType):
        return {field.name: item for field, item in zip(type_.fields, inside, strict=True)}
    return next(iter(inside), None) if isinstance(type_, t.OptionalType) else inside


def _spell_native(
    type_: native.Variants | native.Tuple, value: Value, spell: Callable[[t.Type, Value], Json]
) -> Json:
    if isinstance(type_, native.Tuple):
        return [spell(*item) for item in items(type_, value)]
    position, data = type_.chosen(value)
    name, held = type_.fields[position].name, type_.data_type(position)
    return name if held == native.UNIT else {name: spell(held, data)}


def to_toml(type_: t.Type, value: Value) -> Json:
    """The form for a scenario file: as in JSON, but TOML has no null."""
    return _without_null(to_report(type_, value))


def _without_null(written: Json) -> Json:
    if isinstance(written, dict):
        return {name: _without_null(item) for name, item in written.items()}
    if isinstance(written, list):
        return list(map(_without_null, written))
    return {} if written is None else written


@dataclass(frozen=True)
class Wording:
    """Spells what the contracts of one run gave. A broken build may give anything, so nothing here raises."""

    interfaces: Mapping[str, Interface]
    """By address."""
    convert: Callable[[t.Type, Value], Json] = to_report

    def value(self, type_: t.Type | None, value: Value | None) -> Json:
        if value is None:
            return None
        try:
            return self.convert(type_, value) if type_ else repr(value)
        except (IndexError, TypeError, ValueError):
            return repr(value)

    def event(self, emitted: Emitted) -> dict[str, Json]:
        interface = self.interfaces.get(emitted.emitter)
        signature = interface and interface.event(emitted.name)
        if not signature or len(signature.fields) != len(emitted.values):
            return {emitted.name: {"values": repr(emitted.values)}}
        pairs = zip(signature.fields, emitted.values, strict=True)
        return {emitted.name: {field.name: self.value(field.type, item) for field, item in pairs}}

    def payment(self, payment: Payment) -> dict[str, Json]:
        return {"to": payment.to, "amount": self.value(t.U128, payment.amount)}

    def movements(self, movements: Iterable[Movement]) -> dict[str, dict[str, Json]]:
        """As a scenario writes them."""
        own = self.interfaces[MAIN].issued if MAIN in self.interfaces else None
        tokens: dict[str, dict[str, Json]] = {}
        for each in movements:
            name = own.name if own and each.token == MAIN else each.token
            tokens.setdefault(name, {})[each.holder] = self.value(t.SignedType(256), each.change)
        return tokens

    def say_movements(self, movements: Iterable[Movement]) -> str:
        tokens = Wording(self.interfaces, to_python).movements(movements).items()
        said = (f"{token}: " + ", ".join(f"{who} {n:+}" for who, n in each.items()) for token, each in tokens)
        return "moves " + ("; ".join(said) or "nothing")

    def say_value(self, type_: t.Type | None, value: Value | None) -> str:
        said = Wording(self.interfaces, to_python).value(type_, value)
        return "nothing" if value is None else _text(said)

    def say_call(self, method: Method, args: Sequence[Value], caller: str, to: str = MAIN) -> str:
        pairs = zip(method.params, args, strict=False)
        listed = ", ".join(f"{param.name}={self.say_value(param.type, item)}" for param, item in pairs)
        return f"{'' if to == MAIN else to + '.'}{method.name}({_brief(listed)}) by {caller}"

    def say_events(self, events: Iterable[Emitted], *, emitters: bool = True) -> str:
        said = []
        for emitted in events:
            fields = Wording(self.interfaces, to_python).event(emitted)[emitted.name]
            prefix = f"{emitted.emitter}." if emitters and emitted.emitter != MAIN else ""
            said.append(f"{prefix}{emitted.name}({', '.join(f'{k}={_text(v)}' for k, v in fields.items())})")
        return "emits " + (", ".join(said) or "nothing")

    def say_payments(self, payments: Iterable[Payment]) -> str:
        return "pays " + (", ".join(f"{payment.amount} to {payment.to}" for payment in payments) or "nothing")

    def say_outcome(self, method: Method, outcome: Outcome | None) -> str:
        if outcome is None:
            return "did not get this far"
        if outcome.fault is not None:
            return f"FAULT: {outcome.fault}"
        parts = [] if outcome.failure is None else [f"fails with {_text(outcome.failure)}"]
        if outcome.returns is not None:
            parts.append(f"returns {self.say_value(method.result, outcome.returns)}")
        if outcome.events:
            parts.append(self.say_events(outcome.events))
        if outcome.payments:
            parts.append(self.say_payments(outcome.payments))
        if outcome.movements:
            parts.append(self.say_movements(outcome.movements))
        return "; ".join(map(_brief, parts)) or "succeeds"


def _text(value: Json) -> str:
    match value:
        case None:
            return "None"
        case bytes():
            return "0x" + value.hex()
        case dict():
            return "{" + ", ".join(f"{name} = {_text(item)}" for name, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(_text, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=repr)


def _brief(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


def around_difference(expected: str, actual: str) -> tuple[str, str]:
    """Two long texts cut down to the part where they first differ."""
    same = next((n for n, (a, b) in enumerate(zip(expected, actual, strict=False)) if a != b), None)
    start = min(len(expected), len(actual)) if same is None else same
    if start < _LONGEST_TEXT - 100:
        return _brief(expected), _brief(actual)
    return _brief("..." + expected[start - 100 :]), _brief("..." + actual[start - 100 :])
