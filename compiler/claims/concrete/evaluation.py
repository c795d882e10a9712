"""The meaning of a claim's term on real values: Python's own."""

import math
import operator
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, assert_never

from proofforge.compiler.claims.results import SELF
from proofforge.compiler.claims.term_types import Scope
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.reference.world import Message

Storage = Mapping[Hashable, Any]
"""As the reference keeps it: by `(contract, variable, *keys)`."""

_MOST_BITS: Final = 1 << 16
_OPERATORS: Final[Mapping[str, Callable[[Any, Any], Any]]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "mod", "pow", "xor")},
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{"div": operator.floordiv, "shl": operator.lshift, "shr": operator.rshift},
    **{"and": operator.and_, "or": operator.or_, "min": min, "max": max},
}
_FUNCTIONS: Final[Mapping[str, Callable[[Any], Any]]] = {
    **{"abs": abs, "isqrt": math.isqrt, "bit_length": int.bit_length},
    **{"sum": sum, "all": all, "any": any},
}


class Undefined(Exception):
    """Python would raise. The claim then does not hold."""


class TooLarge(Exception):
    """A number would take too long to compute, so the run says nothing about the claim."""


@dataclass(frozen=True)
class StoredMap:
    storage: Storage
    slot: tuple[Value, ...]
    type: t.MapType

    def keys(self) -> list[Value]:
        depth = len(self.slot)
        slots = (slot for slot in self.storage if isinstance(slot, tuple) and slot[:depth] == self.slot)
        return list(dict.fromkeys(slot[depth] for slot in slots))

    def __getitem__(self, key: Value) -> Any:
        return _stored(self.storage, (*self.slot, key), self.type.value)

    def __contains__(self, key: Value) -> bool:
        return (*self.slot, key) in self.storage


def _stored(storage: Storage, slot: tuple[Value, ...], type_: t.Type) -> Any:
    if isinstance(type_, t.MapType):
        return StoredMap(storage, slot, type_)
    return storage[slot] if slot in storage else zero(type_)


def _summed_afresh(moment: "Moment", term: c.Total, entries: StoredMap) -> int:
    return sum(moment.share(term, entries[key]) for key in entries.keys())  # noqa: SIM118


@dataclass(frozen=True)
class Moment:
    """What the names of a condition stand for."""

    scope: Scope
    message: Message
    state: Storage
    old: Storage = field(default_factory=dict)
    names: Mapping[str, Any] = field(default_factory=dict)
    results: tuple[Value, ...] = ()
    contract: str = SELF
    total: Callable[["Moment", c.Total, StoredMap], int] = _summed_afresh

    def share(self, term: c.Total, item: Any) -> int:
        """What one entry of a map adds to the total."""
        if term.summand != term.item:
            names = {**self.names, term.item.name: item}
            item = replace(self, scope=self.scope.inside(term), names=names).value(term.summand)
        return int(item)

    def holds(self, term: c.Term) -> bool:
        try:
            return bool(self.value(term))
        except Undefined:
            return False

    def value(self, term: c.Term) -> Any:
        match term:
            case n.Const(value):
                return value
            case n.Var(name):
                return self.names[name]
            case n.Env(key):
                message = self.message
                given = (message.caller, self.contract, message.time, message.height, message.value)
                return dict(zip(n.EnvKey, given, strict=True))[key]
            case c.StateValue(name, old):
                return _stored(self.old if old else self.state, (self.contract, name), self.scope.state[name])
            case c.ResultValue(position):
                return self.results[position]
            case c.FieldOf(base, name):
                struct = self.scope.type_of(base)
                assert isinstance(struct, t.StructType)
                return self.value(base)[struct.position(name)]
            case c.ItemOf(base, key):
                try:
                    return self.value(base)[self.value(key)]
                except IndexError:
                    raise Undefined("an index is out of range") from None
            case c.HasKey(base, key):
                return self.value(key) in self.value(base)
            case c.LengthOf(base):
                return len(self.value(base))
            case c.Arithmetic(op, left, right):
                return arithmetic(op, self.value(left), self.value(right))
            case c.Relation(op, left, right):
                return _OPERATORS[op](self.value(left), self.value(right))
            case c.Negation(operand):
                return not self.value(operand)
            case c.Choice(condition, then, otherwise):
                return self.value(then if self.value(condition) else otherwise)
            case c.Total(base):
                return self.total(self, term, self.value(base))
            case c.HasValue(base):
                return self.value(base) != ()
            case c.ValueOf(base):
                if not (optional := self.value(base)):
                    raise Undefined("a value is None")
                return optional[0]
            case c.Applied(function, operand):
                if (number := self.value(operand)) < 0 and function is c.NumberFunction.ISQRT:
                    raise Undefined("it takes the root of a negative number")
                return _FUNCTIONS[function](number)
            case c.Fold(function, base, index, item, body):
                items, inner = enumerate(self.value(base)), replace(self, scope=self.scope.inside(term))
                bindings = ({**self.names, index.name: at, item.name: each} for at, each in items)
                return _FUNCTIONS[function](replace(inner, names=names).value(body) for names in bindings)
            case _:
                assert_never(term)


def arithmetic(op: n.BinaryOp, a: int, b: int) -> int:
    if op in (n.BinaryOp.DIV, n.BinaryOp.MOD) and b == 0:
        raise Undefined("it divides by zero")
    if op in (n.BinaryOp.POW, n.BinaryOp.SHL, n.BinaryOp.SHR) and b < 0:
        raise Undefined("an exponent or a shift is negative")
    growth = {n.BinaryOp.POW: b * a.bit_length() * (abs(a) > 1), n.BinaryOp.SHL: b * bool(a)}.get(op, 0)
    if max(growth, a.bit_length(), b.bit_length()) > _MOST_BITS:
        raise TooLarge
    result: int = _OPERATORS[op](a, b)
    return result
