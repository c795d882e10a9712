"""The slips that a contract's author could make, as edits of the source.

Nothing here knows types. The compiler refuses the edits that make no sense, and those are left out.
"""

import ast
import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final, TypeVar

Syntax = ast.expr | ast.stmt
Edited = TypeVar("Edited", bound=Syntax)

_BOUNDARIES: Final[dict[type, Any]] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES: Final[dict[type, Any]] = {
    **{ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot},
    **{ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is},
}
_OPERATORS: Final[dict[type, Any]] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv},
    **{ast.LShift: ast.RShift, ast.RShift: ast.LShift, ast.Pow: ast.Mult},
    **{ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.BitXor: ast.BitOr},
}
_BUILT_IN_TWINS: Final = {"min": "max", "max": "min", "any": "all", "all": "any"}
_IMPORTED_TWINS: Final = {"mul_div": "mul_div_up", "mul_div_up": "mul_div"}
_COMMUTATIVE: Final = ("min", "max", "mul_div", "mul_div_up", "wrapping_add", "wrapping_mul")
_CONTEXTS: Final = (ast.Compare, ast.BinOp, ast.Call, ast.Subscript, ast.Assign, ast.AugAssign, ast.Return)
_WITHOUT_EFFECT: Final = ("print", "release")


@dataclass(frozen=True)
class Fault:
    node: Syntax
    replacements: tuple[Syntax, ...]
    """The first that compiles is taken."""


def faults_in(tree: ast.Module) -> list[Fault]:
    """In the bodies of functions, in the order of the source. Claims and types stay as they are."""
    members = (each for owner in tree.body if isinstance(owner, ast.ClassDef) for each in owner.body)
    functions = (each for each in (*tree.body, *members) if isinstance(each, ast.FunctionDef))
    found = (fault for function in functions for fault in _within(function, function))
    return sorted(found, key=lambda fault: (fault.node.lineno, fault.node.col_offset))


def edited(text: str, node: Syntax, replacement: Syntax) -> str:
    assert node.end_lineno is not None
    lines, new = text.encode().split(b"\n"), ast.unparse(replacement)
    new = f"({new})" if isinstance(node, ast.expr) else new
    joined = lines[node.lineno - 1][: node.col_offset] + new.encode()
    lines[node.lineno - 1 : node.end_lineno] = [joined + lines[node.end_lineno - 1][node.end_col_offset :]]
    if (twin := _called(replacement)) in _IMPORTED_TWINS and not _imports(text, twin):
        lines.append(f"from proofforge import {twin}\n".encode())
    return b"\n".join(lines).decode()


def _imports(text: str, name: str) -> bool:
    imports = (each for each in ast.parse(text).body if isinstance(each, ast.ImportFrom))
    return any(alias.name == name for each in imports for alias in each.names)


def _within(parent: ast.AST, function: ast.FunctionDef) -> Iterator[Fault]:
    for field, value in ast.iter_fields(parent):
        is_heading = isinstance(parent, ast.FunctionDef) and field != "body"
        if is_heading or field in ("annotation", "msg"):
            continue
        for node in value if isinstance(value, list) else [value]:
            if not isinstance(node, ast.AST) or _is_inert(node):
                continue
            if isinstance(node, ast.stmt):
                yield from (Fault(node, (new,)) for new in _of_statement(node, function))
            elif isinstance(node, ast.expr):
                # Turning a whole condition round is caught by almost any test, and would flatter the score.
                if (is_condition := field == "test") and not isinstance(parent, ast.Assert):
                    yield from (Fault(node, (ast.Constant(fixed),)) for fixed in (True, False))
                yield from (Fault(node, (new,)) for new in _of_expression(node, is_condition))
                if others := _other_constants(node):
                    yield _in_context(parent, field, node, others)
            yield from _within(node, function)


def _is_inert(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        return isinstance(node.value, ast.Name) and node.value.id == "Literal"
    return isinstance(node, ast.Expr) and _called(node.value) in _WITHOUT_EFFECT


def _of_statement(node: ast.stmt, function: ast.FunctionDef) -> Iterator[ast.stmt]:
    match node:
        case ast.AugAssign(target, op, value):
            yield ast.Pass()
            if type(op) in _OPERATORS:
                yield _with(node, op=_OPERATORS[type(op)]())
            if isinstance(op, ast.Add | ast.BitOr):
                yield ast.Assign([target], value, lineno=node.lineno)
        case ast.Assign([ast.Name(name)]):
            bound = (each for each in ast.walk(function) if isinstance(each, ast.Name | ast.arg))
            if any(_name_of(each) == name and each.lineno < node.lineno for each in bound):
                yield ast.Pass()
        case ast.Assign() | ast.Assert() | ast.Raise() | ast.Delete() | ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Return(None) | ast.Continue():
            yield ast.Pass()
        case ast.Break():
            yield ast.Continue()


def _of_expression(node: ast.expr, is_condition: bool) -> Iterator[ast.expr]:
    match node:
        case ast.Compare(_, ops):
            changes = _BOUNDARIES if is_condition else _BOUNDARIES | _OPPOSITES
            for at, op in enumerate(ops):
                if type(op) in changes:
                    yield _with(node, ops=[*ops[:at], changes[type(op)](), *ops[at + 1 :]])
        case ast.BoolOp(_, values):
            for rest in itertools.combinations(values, len(values) - 1):
                yield _with(node, values=list(rest)) if rest[1:] else rest[0]
        case ast.BinOp(_, op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
        case ast.UnaryOp(op, operand) if not (is_condition and isinstance(op, ast.Not)):
            yield operand
        case ast.Call():
            yield from _of_call(node)


def _of_call(call: ast.Call) -> Iterator[ast.expr]:
    name, args = _called(call), call.args
    if twin := (_BUILT_IN_TWINS | _IMPORTED_TWINS).get(name):
        yield _with(call, func=ast.Name(twin))
    for at in range(name in _COMMUTATIVE, len(args) - 1):
        if not any(isinstance(each, ast.Constant) for each in args[at : at + 2]):
            yield _with(call, args=[*args[:at], args[at + 1], args[at], *args[at + 2 :]])


def _other_constants(node: ast.expr) -> tuple[ast.expr, ...]:
    """A named constant is changed where it is used, so that the claims keep its true value."""
    match node:
        case ast.Constant(bool(value)):
            return (ast.Constant(not value),)
        case ast.Constant(int(value)):
            return ast.Constant(value + 1), ast.Constant(value - 1)
        case ast.Name(name, ast.Load()) if name.isupper():
            return tuple(ast.BinOp(node, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub()))
    return ()


def _in_context(parent: ast.AST, field: str, node: ast.expr, others: tuple[ast.expr, ...]) -> Fault:
    """`0` -> `1` says less than `amount > 0` -> `amount > 1`."""
    if not isinstance(parent, _CONTEXTS) or parent.lineno != parent.end_lineno:
        return Fault(node, others)
    old = getattr(parent, field)
    parts = (
        [new if each is node else each for each in old] if isinstance(old, list) else new for new in others
    )
    return Fault(parent, tuple(_with(parent, **{field: part}) for part in parts))


def _with(node: Edited, **parts: object) -> Edited:
    vars(new := copy.copy(node)).update(parts)
    return new


def _called(node: Syntax) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _name_of(node: ast.Name | ast.arg) -> str:
    return node.id if isinstance(node, ast.Name) else node.arg
