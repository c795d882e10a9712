"""The type of a claim's term. IR may come from anywhere, so nothing about a term is taken on trust."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import assert_never

from proofforge.compiler.capabilities import CAPABILITIES
from proofforge.compiler.checks.typing_rules import Malformed, check_type, expect
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.contract.values import fits
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claim_terms import bound_by
from proofforge.compiler.ir.module import FunctionKind, Module

_NUMBER = t.IntType | t.SignedType | t.NatType
_SEQUENCE = t.ArrayType | t.BoundedListType | t.ListType | t.BytesType
_WRAPPING = (n.BinaryOp.WRAPPING_ADD, n.BinaryOp.WRAPPING_SUB, n.BinaryOp.WRAPPING_MUL)


@dataclass(frozen=True)
class Scope:
    """What a condition may name. Nat stands for any integer, of either sign."""

    state: Mapping[str, t.Type]
    names: Mapping[str, t.Type]
    results: tuple[t.Type, ...] = ()
    has_old: bool = False

    @staticmethod
    def of(module: Module, condition: c.Condition) -> "Scope":
        state = {variable.name: variable.type for variable in module.state} | {c.HELD_VALUE.name: t.U128}
        if condition.function is None:
            return Scope(state, {})
        function = module.functions_by_name()[condition.function]
        after = condition.role is c.ConditionKind.ENSURES
        names = {param.name: param.type for param in function.params}
        return Scope(state, names, function.results if after else (), after)

    def inside(self, term: c.Total | c.Fold) -> "Scope":
        return replace(self, names={**self.names, **{var.name: var.type for var in bound_by(term)}})

    def never_negative(self, term: c.Term) -> bool:
        """Of an integer. Only a signed value and a subtraction lead below zero."""
        if isinstance(term, c.Arithmetic):
            return term.op is not n.BinaryOp.SUB and all(map(self.never_negative, (term.left, term.right)))
        if isinstance(term, c.Choice):
            return self.never_negative(term.then) and self.never_negative(term.otherwise)
        if isinstance(term, c.Total | c.Fold):
            return self.inside(term).never_negative(term.summand if isinstance(term, c.Total) else term.body)
        return not isinstance(self.type_of(term), t.SignedType)

    def type_of(self, term: c.Term) -> t.Type:
        match term:
            case n.Const(value, type_):
                check_type(type_)
                expect(fits(type_, value) and not isinstance(value, tuple), f"a constant is no {type_}")
                expect(type_ != t.ADDRESS or value == "", "the only constant address is the unset one")
                return type_
            case n.Var(name, type_):
                expect(self.names.get(name) == type_, f"the claim has no `{name}` of type {type_}")
                return type_
            case n.Env(key):
                return n.ENV_TYPES[key]
            case c.StateValue(name, old):
                expect(name in self.state, f"no state variable is named `{name}`")
                expect(self.has_old or not old, "only `ensures` has `old`")
                return self.state[name]
            case c.ResultValue(position):
                expect(0 <= position < len(self.results), "the claim has no such result")
                return self.results[position]
            case c.FieldOf(base, name):
                struct = self.type_of(base)
                if isinstance(struct, t.StructType) and any(field.name == name for field in struct.fields):
                    return struct.field_type(name)
                raise Malformed(f"{struct} has no field `{name}`")
            case c.ItemOf(base, key):
                return self._item(self.type_of(base), key)
            case c.HasKey(base, key):
                entries = self.type_of(base)
                innermost = isinstance(entries, t.MapType) and not isinstance(entries.value, t.MapType)
                expect(innermost, "`in` takes an innermost map")
                self._item(entries, key)
                return t.BOOL
            case c.LengthOf(base):
                expect(isinstance(self.type_of(base), _SEQUENCE), "this has no length")
                return t.NAT
            case c.Arithmetic(op, left, right):
                expect(op not in _WRAPPING, "a claim's arithmetic is unbounded, and cannot wrap")
                return _joined(_joined(self.type_of(left), t.NAT), self.type_of(right))
            case c.Relation(op, left, right):
                compared = _joined(self.type_of(left), self.type_of(right))
                equality = op in (n.CompareOp.EQ, n.CompareOp.NE)
                comparable = equality and not isinstance(compared, t.MapType | t.ClosureType)
                expect(comparable or isinstance(compared, _NUMBER), f"{compared} cannot be compared so")
                return t.BOOL
            case c.Negation(operand):
                return _joined(self.type_of(operand), t.BOOL)
            case c.Choice(condition, then, otherwise):
                _joined(self.type_of(condition), t.BOOL)
                return _joined(self.type_of(then), self.type_of(otherwise))
            case c.Total(base, item, summand):
                summed = self.type_of(base)
                expect(isinstance(summed, t.MapType) and summed.value == item.type, "a total takes a map")
                return _joined(self.inside(term).type_of(summand), t.NAT)
            case c.HasValue(base) | c.ValueOf(base):
                if not isinstance(optional := self.type_of(base), t.OptionalType):
                    raise Malformed(f"{optional} is not optional")
                return t.BOOL if isinstance(term, c.HasValue) else optional.inner
            case c.Applied(_, operand):
                return _joined(self.type_of(operand), t.NAT)
            case c.Fold(function, base, index, item, body):
                expect(isinstance(items := self.type_of(base), _SEQUENCE), f"`{function}` takes a sequence")
                binds = (index.type, item.type) == (t.U64, self._item(items, n.Const(0, t.NAT)))
                expect(binds and index.name != item.name, f"`{function}` binds an index and an item")
                wanted = t.NAT if function is c.FoldKind.SUM else t.BOOL
                return _joined(self.inside(term).type_of(body), wanted)
            case _:
                assert_never(term)

    def _item(self, container: t.Type, key: c.Term) -> t.Type:
        _joined(self.type_of(key), container.key if isinstance(container, t.MapType) else t.NAT)
        match container:
            case t.MapType(_, item) | t.ArrayType(item) | t.BoundedListType(item) | t.ListType(item):
                return item
            case t.BytesType():
                return t.U8
            case t.BoolType() | t.IntType() | t.NatType() | t.EnumType() | t.AddressType() | t.HashType():
                raise Malformed(f"{container} cannot be indexed")
            case t.SignedType() | t.OptionalType() | t.StringType() | t.StructType() | t.ClosureType():
                raise Malformed(f"{container} cannot be indexed")
            case _:
                assert_never(container)


def _joined(a: t.Type, b: t.Type) -> t.Type:
    """A type that holds the values of both. Widths and capacities do not matter in a claim."""
    if a == b:
        return a
    if isinstance(a, _NUMBER) and isinstance(b, _NUMBER):
        return t.NAT
    if isinstance(a, t.StringType | t.BytesType) and isinstance(b, type(a)):
        return a if a.capacity >= b.capacity else b
    raise Malformed(f"a claim mixes {a} and {b}")


def check_claims(module: Module) -> list[Diagnostic]:
    found = []
    for claim in module.claims:
        try:
            _check(module, claim)
        except Malformed as error:
            found.append(
                Diagnostic("PF0501", f"malformed IR: {error}", claim.span if claim.span.line else None)
            )
    return found


def _check(module: Module, claim: c.Claim) -> None:
    match claim:
        case c.Condition(role, function, term):
            expect(
                (function is None) == (role is c.ConditionKind.INVARIANT), f"this is no place for `{role}`"
            )
            _joined(Scope.of(module, claim).type_of(term), t.BOOL)
        case c.EffectBound(_, capabilities):
            for capability in capabilities:
                expect(capability in CAPABILITIES, f"`{capability}` is not a capability")
        case c.CostLimit(name):
            expect(module.functions_by_name()[name].role is not FunctionKind.HELPER, "a helper has no cost")
        case c.Theorem():
            pass
        case _:
            assert_never(claim)
