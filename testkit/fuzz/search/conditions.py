"""Claims translated to Python, and checked round each function that the engine runs."""

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, Final, assert_never

from proofforge.compiler.claims.concrete.evaluation import Storage, TooLarge, Undefined, arithmetic
from proofforge.compiler.claims.concrete.watch import is_callers_refusal
from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.claims.term_types import Scope
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Invocation, Message
from proofforge.testkit.fuzz.search.probes import Probes, Unit
from proofforge.testkit.fuzz.search.translation import MESSAGE_FIELDS

Values = tuple[Value, ...]
_Map = tuple[Storage, Values]
"""A storage, and how the keys of the map's entries start."""

_PLAIN: Final = {"add": "+", "sub": "-", "mul": "*"}
_FUNCTIONS: Final = {"abs": abs, "isqrt": math.isqrt, "bit_length": int.bit_length}
_FOLDS: Final = {"sum": sum, "all": all, "any": any}


def checked(unit: Unit, placement: Placement, function: Function) -> Callable[..., Values]:
    """Makes `check(invocation, args, body)`, which runs the function's body between its conditions."""
    writer, constant, name = _Writer(unit), unit.constant, function.name
    names = {param.name: f"args[{at}]" for at, param in enumerate(function.params)}
    after = (*placement.ensures(name), *placement.kept_by(function))
    judged = (*filter(placement.is_demanded, placement.requires(name)), *placement.succeeds(name), *after)
    sites = {claim: unit.site(claim=(claim, placement.conditions[claim])) for claim in judged}

    def test(claim: int) -> list[str]:
        """None stands for numbers too large to tell."""
        term = writer.term(placement.conditions[claim].term, placement.scopes[claim], names)
        return [
            f"try: held{claim} = {term}",
            f"except {constant((Undefined, IndexError, ValueError))}: held{claim} = False",
            f"except {constant(TooLarge)}: held{claim} = None",
        ]

    def note(claim: int, held: bool) -> str:
        feature, alarm = sites[claim] + held, (unit.contract, placement.conditions[claim])
        raised = "" if held else f"; {constant(unit.probes.alarms.append)}({constant(alarm)})"
        return f"hit({feature}); log(({feature}, None, None)){raised}"

    def judge(claim: int) -> list[str]:
        return [*test(claim), f"if held{claim} is False: {note(claim, False)}", f"else: {note(claim, True)}"]

    lines = ["message, new = call.message, call.world.storage", "old = new.copy()"]
    for claim in placement.requires(name):
        lines += judge(claim) if claim in sites else test(claim)
    lines += (line for claim in placement.succeeds(name) for line in test(claim))
    lines += ["try: results = body()", f"except {constant(Failure)} as failure:"]
    blamed = f"not {constant(is_callers_refusal)}(call, failure)"
    lines += (f" if held{claim} and {blamed}: {note(claim, False)}" for claim in placement.succeeds(name))
    lines += [" raise", *(f"if held{claim}: {note(claim, True)}" for claim in placement.succeeds(name))]
    for claim in after:
        lines.append(
            "if " + " and ".join(["True", *(f"held{each}" for each in placement.premises(claim))]) + ":"
        )
        lines += (f" {line}" for line in judge(claim))
    unit.define("\n ".join(["def check(call, args, body):", *lines, "return results"]))
    check: Callable[..., Values] = unit.globals["check"]
    return check


class ClaimProbes:
    """The engine's watcher. The engine gives every contract an `__init__`, so it needs only `around`."""

    def __init__(self) -> None:
        self.checks: dict[tuple[str, int], Callable[..., Values]] = {}
        """By address and the id of the function."""

    def around(
        self, call: Invocation, function: Function, args: Values, body: Callable[[], Values]
    ) -> Values:
        checks = self.checks.get((call.name, id(function)))
        return checks(call, args, body) if checks else body()

    def changing(self, slot: Hashable, old: Any, new: Any) -> None:
        pass

    def created(self, name: str, message: Message) -> None:
        pass


class _Writer:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit

    def term(self, term: c.Term, scope: Scope, names: dict[str, str]) -> str:
        constant = self._unit.constant

        def of(part: c.Term) -> str:
            return self.term(part, scope, names)

        def call(function: object, *args: str) -> str:
            return f"{constant(function)}({', '.join(args)})"

        match term:
            case n.Const(value):
                return constant(value)
            case n.Var(name):
                return names[name]
            case n.Env(n.EnvKey.SELF_ADDRESS):
                return constant(self._unit.contract)
            case n.Env(key):
                return f"message.{MESSAGE_FIELDS[key]}"
            case c.StateValue(name, old):
                storage, slot, type_ = "old" if old else "new", (self._unit.contract, name), scope.state[name]
                if isinstance(type_, t.MapType):
                    return f"({storage}, {constant(slot)})"
                return f"{storage}.get({constant(slot)}, {constant(zero(type_))})"
            case c.ResultValue(position):
                return f"results[{position:d}]"
            case c.FieldOf(base, name):
                struct = scope.type_of(base)
                assert isinstance(struct, t.StructType)
                return f"({of(base)})[{struct.position(name)}]"
            case c.ItemOf(c.StateValue(name, old), key) if len(t.map_shape(scope.state[name])[0]) == 1:
                slot_text = f"({constant(self._unit.contract)}, {constant(name)}, {of(key)})"
                return f"{'old' if old else 'new'}.get({slot_text}, {constant(zero(scope.type_of(term)))})"
            case c.ItemOf(base, key):
                if isinstance(type_ := scope.type_of(base), t.MapType):
                    return call(_entry, of(base), of(key), constant(_absent(type_)))
                return f"({of(base)})[{of(key)}]"
            case c.HasKey(base, key):
                return call(_has, of(base), of(key))
            case c.LengthOf(base):
                return f"len({of(base)})"
            case c.Arithmetic(op, left, right) if op in _PLAIN:
                return f"({of(left)} {_PLAIN[op]} {of(right)})"
            case c.Arithmetic(op, left, right):
                return call(arithmetic, constant(op), of(left), of(right))
            case c.Relation(op, left, right):
                return call(_probed(self._unit.probes, self._unit.site(), op), of(left), of(right))
            case c.Negation(operand):
                return f"(not {of(operand)})"
            case c.Choice(condition, then, otherwise):
                return f"({of(then)} if {of(condition)} else {of(otherwise)})"
            case c.Total(base, item, summand):
                type_, each = scope.type_of(base), self._fresh()
                assert isinstance(type_, t.MapType)
                share = self.term(summand, scope.inside(term), {**names, item.name: each})
                return f"sum([{share} for {each} in {call(_values, of(base), constant(_absent(type_)))}])"
            case c.HasValue(base):
                return f"({of(base)} != ())"
            case c.ValueOf(base):
                return f"({of(base)})[0]"
            case c.Applied(function, operand):
                return call(_FUNCTIONS[function], of(operand))
            case c.Fold(function, base, index, item, body):
                at, each = self._fresh(), self._fresh()
                inner = self.term(body, scope.inside(term), {**names, index.name: at, item.name: each})
                return call(_FOLDS[function], f"{inner} for {at}, {each} in enumerate({of(base)})")
            case _:
                assert_never(term)

    def _fresh(self) -> str:
        return f"bound_{self._unit.constant(None)}"


def _probed(probes: Probes, site: int, op: n.CompareOp) -> Callable[[Any, Any], bool]:
    relation, hit, log = getattr(operator, op), probes.hits.add, probes.comparisons.append

    def compare(a: Any, b: Any) -> bool:
        outcome: bool = relation(a, b)
        hit(site + outcome)
        log((site + outcome, a, b))
        return outcome

    return compare


def _absent(type_: t.MapType) -> Value | None:
    """None if its values are maps."""
    return None if isinstance(type_.value, t.MapType) else zero(type_.value)


def _entry(entries: _Map, key: Value, absent: Value | None) -> Any:
    storage, slot = entries
    return (storage, (*slot, key)) if absent is None else storage.get((*slot, key), absent)


def _has(entries: _Map, key: Value) -> bool:
    return (*entries[1], key) in entries[0]


def _values(entries: _Map, absent: Value | None) -> list[Any]:
    (storage, slot), depth = entries, len(entries[1])
    if absent is not None:
        name = slot[1]  # Compared first, which spares most keys a slice.
        return [v for k, v in storage.items() if type(k) is tuple and k[1] == name and k[:depth] == slot]
    inner = {key[: depth + 1]: None for key in storage if type(key) is tuple and key[:depth] == slot}
    return [(storage, each) for each in inner]
