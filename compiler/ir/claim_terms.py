"""The parts of a claim's term, and its text."""

from collections.abc import Iterator
from typing import assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n

_SPECIAL_NAMES = ("self", "old", "result")
_SIGNS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "//", "mod": "%", "pow": "**"},
    **{"shl": "<<", "shr": ">>", "and": "&", "or": "|", "xor": "^"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
}
_PARTIAL = (n.BinaryOp.DIV, n.BinaryOp.MOD, n.BinaryOp.POW, n.BinaryOp.SHL, n.BinaryOp.SHR)
_COMPOUND = c.Arithmetic | c.Relation | c.Negation | c.Choice | c.HasKey | c.HasValue
TRUE, FALSE = n.Const(True, t.BOOL), n.Const(False, t.BOOL)


def children(term: c.Term) -> tuple[c.Term, ...]:
    match term:
        case n.Const() | n.Var() | n.Env() | c.StateValue() | c.ResultValue():
            return ()
        case c.FieldOf(inner) | c.LengthOf(inner) | c.Negation(inner):
            return (inner,)
        case c.HasValue(inner) | c.ValueOf(inner) | c.Applied(_, inner):
            return (inner,)
        case c.ItemOf(base, key) | c.HasKey(base, key):
            return (base, key)
        case c.Arithmetic(_, left, right) | c.Relation(_, left, right):
            return (left, right)
        case c.Choice(condition, then, otherwise):
            return (condition, then, otherwise)
        case c.Total(base, _, body) | c.Fold(_, base, _, _, body):
            return (base, body)
        case _:
            assert_never(term)


def subterms(term: c.Term) -> Iterator[c.Term]:
    pending = [term]
    while pending:
        yield (part := pending.pop())
        pending += reversed(children(part))


def state_named(term: c.Term) -> list[str]:
    return list(dict.fromkeys(part.name for part in subterms(term) if isinstance(part, c.StateValue)))


def bound_by(term: c.Total | c.Fold) -> tuple[n.Var, ...]:
    return (term.item,) if isinstance(term, c.Total) else (term.index, term.item)


def implied(condition: c.Term, outcome: bool) -> frozenset[c.Term]:
    """Conditions that are true when this one has that outcome, as far as `not`, `and` and `or` show it."""
    if isinstance(condition, c.Negation):
        return implied(condition.operand, not outcome)
    found = frozenset([condition] * outcome)
    if isinstance(condition, c.Choice):
        unwanted = FALSE if outcome else TRUE
        if condition.otherwise == unwanted:
            return found | implied(condition.condition, True) | implied(condition.then, outcome)
        if condition.then == unwanted:
            return found | implied(condition.condition, False) | implied(condition.otherwise, outcome)
    return found


def may_raise(term: c.Term) -> bool:
    return any(map(_raises_itself, subterms(term)))


def _raises_itself(term: c.Term) -> bool:
    match term:
        case c.Arithmetic(op):
            return op in _PARTIAL
        case c.Applied(function):
            return function is c.NumberFunction.ISQRT
        case c.ItemOf() | c.ValueOf():
            return True
        case n.Const() | n.Var() | n.Env() | c.StateValue() | c.ResultValue() | c.FieldOf() | c.HasValue():
            return False
        case c.HasKey() | c.LengthOf() | c.Relation() | c.Negation() | c.Choice() | c.Total() | c.Fold():
            return False
        case _:
            assert_never(term)


def spelled(term: c.Term) -> str:
    """The term as Python."""
    match term:
        case n.Const(int(position), t.EnumType(name, members)) if 0 <= position < len(members):
            return f"{name}.{members[position]}"
        case n.Const(value, type_):
            return "Address()" if type_ == t.ADDRESS else repr(value)
        case n.Var(name):
            return f"<parameter {name}>" if name in _SPECIAL_NAMES else name.partition(".")[0] or name
        case n.Env(key):
            return f"{key}()"
        case c.StateValue(c.HELD_VALUE.name, old):
            return "old(held_value())" if old else "held_value()"
        case c.StateValue(name, old):
            return f"{'old' if old else 'self'}.{name}"
        case c.ResultValue(position):
            return f"result[{position}]" if position else "result"
        case c.FieldOf(base, name):
            return f"{_operand(base)}.{name}"
        case c.ItemOf(base, key):
            return f"{_operand(base)}[{spelled(key)}]"
        case c.HasKey(base, key):
            return f"{_operand(key)} in {_operand(base)}"
        case c.LengthOf(base):
            return f"len({spelled(base)})"
        case c.Arithmetic(op, left, right) | c.Relation(op, left, right):
            if op in _SIGNS:
                return f"{_operand(left)} {_SIGNS[op]} {_operand(right)}"
            return f"{op}({spelled(left)}, {spelled(right)})"
        case c.Negation(c.HasValue(base)):
            return f"{_operand(base)} is None"
        case c.Negation(operand):
            return f"not {_operand(operand)}"
        case c.Choice(condition, then, otherwise):
            if isinstance(otherwise, n.Const) and otherwise.value is False:
                return f"{_operand(condition)} and {_operand(then)}"
            if isinstance(then, n.Const) and then.value is True:
                return f"{_operand(condition)} or {_operand(otherwise)}"
            return f"{_operand(then)} if {_operand(condition)} else {_operand(otherwise)}"
        case c.Total(base, item, summand):
            field = "" if summand == item else f", lambda {spelled(item)}: {spelled(summand)}"
            return f"total({spelled(base)}{field})"
        case c.HasValue(base):
            return f"{_operand(base)} is not None"
        case c.ValueOf(base):
            return _operand(base)
        case c.Applied(function, operand):
            is_method = function is c.NumberFunction.BIT_LENGTH
            return f"{_operand(operand)}.{function}()" if is_method else f"{function}({spelled(operand)})"
        case c.Fold(function, base, index, item, body):
            over = f"{spelled(item)} in {_operand(base)}"
            if index in subterms(body):
                over = f"{spelled(index)}, {spelled(item)} in enumerate({spelled(base)})"
            return f"{function}({spelled(base) if body == item else f'{spelled(body)} for {over}'})"
        case _:
            assert_never(term)


def _operand(term: c.Term) -> str:
    return f"({spelled(term)})" if isinstance(term, _COMPOUND) else spelled(term)
