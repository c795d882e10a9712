"""The Yul syntax tree. A literal is an `int` and a variable is its name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from proofforge.compiler.contract.diagnostics import Span


@dataclass(frozen=True, slots=True)
class Call:
    """A builtin or a function. `extent` and `gas` serve the gas bound and are never printed."""

    name: str
    args: tuple[Expr, ...] = ()
    extent: int | None = field(default=None, compare=False)
    """The most bytes that a size known only at run time can stand for."""
    gas: int | None = field(default=None, compare=False)
    """The most that an access to an account can cost, where that is less than its worst case."""
    span: Span | None = field(default=None, compare=False, repr=False)
    """The source that it was written for."""


@dataclass(frozen=True, slots=True)
class ObjectRef:
    """The size or the offset of a Yul object's bytecode."""

    builtin: Literal["datasize", "dataoffset"]
    name: str


Expr: TypeAlias = int | str | Call | ObjectRef
Trips: TypeAlias = int | Literal["pairs", "words"]
"""The most turns of a loop: a number, or one per two bytes or per word of its routine's extent."""


@dataclass(frozen=True, slots=True)
class Let:
    names: tuple[str, ...]
    value: Expr | None = None


@dataclass(frozen=True, slots=True)
class Assign:
    names: tuple[str, ...]
    value: Expr


@dataclass(frozen=True, slots=True)
class If:
    condition: Expr
    body: Block


@dataclass(frozen=True, slots=True)
class Switch:
    value: Expr
    cases: tuple[tuple[int, Block], ...]
    default: Block


@dataclass(frozen=True, slots=True)
class For:
    """A loop with an empty initialiser: its counter is declared just before it."""

    condition: Expr
    post: Block
    body: Block
    trips: Trips
    runs_once: bool = False
    """The condition is known to hold on entry."""


@dataclass(frozen=True, slots=True)
class Exit:
    keyword: Literal["break", "continue", "leave"]


Statement: TypeAlias = Let | Assign | Call | If | Switch | For | Exit
Block: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    params: tuple[str, ...]
    results: tuple[str, ...]
    body: Block


@dataclass(frozen=True, slots=True)
class Object:
    name: str
    body: Block
    functions: tuple[Function, ...]
    child: Object | None = None
    trailer: bytes = b""
    """Bytes that end the object's code, for other contracts to read."""


def call(name: str, *args: Expr) -> Call:
    return Call(name, args)


def turns(trips: Trips, extent: int) -> int:
    return trips if isinstance(trips, int) else -(-extent // (2 if trips == "pairs" else 32))


def operand(statement: Statement) -> Expr | None:
    """The one expression that a statement evaluates outside its nested blocks."""
    if isinstance(statement, Call):
        return statement
    if isinstance(statement, Let | Assign | Switch):
        return statement.value
    return None if isinstance(statement, Exit) else statement.condition


def nested(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, If):
        return (statement.body,)
    if isinstance(statement, Switch):
        return (*(body for _, body in statement.cases), statement.default)
    return (statement.body, statement.post) if isinstance(statement, For) else ()


def walk(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in nested(statement):
            yield from walk(inner)


def variables(expr: Expr | None) -> list[str]:
    """Every read of a variable, with repeats."""
    if isinstance(expr, Call):
        found: list[str] = []
        for arg in expr.args:
            if isinstance(arg, str):
                found.append(arg)
            elif isinstance(arg, Call):
                found += variables(arg)
        return found
    return [expr] if isinstance(expr, str) else []


def callees(expr: Expr | None) -> list[str]:
    """The name of every builtin and function that an expression calls."""
    if not isinstance(expr, Call):
        return []
    found = [expr.name]
    for arg in expr.args:
        if isinstance(arg, Call):
            found += callees(arg)
    return found


def substitute(expr: Expr, replace: Callable[[str], Expr]) -> Expr:
    if isinstance(expr, Call):
        args = tuple([substitute(arg, replace) for arg in expr.args])
        return Call(expr.name, args, expr.extent, expr.gas, expr.span)
    return replace(expr) if isinstance(expr, str) else expr


def rebuild(statement: Statement, expr: Callable[[Expr], Expr], block: Callable[[Block], Block]) -> Statement:
    """The statement with its operand, and then its nested blocks, passed through the two functions."""
    match statement:
        case Call():
            rebuilt = expr(statement)
            assert isinstance(rebuilt, Call)
            return rebuilt
        case Let(names, value):
            return Let(names, None if value is None else expr(value))
        case Assign(names, value):
            return Assign(names, expr(value))
        case If(condition, body):
            return If(expr(condition), block(body))
        case Switch(value, cases, default):
            return Switch(expr(value), tuple((key, block(body)) for key, body in cases), block(default))
        case For(condition, post, body, trips, runs_once):
            return For(expr(condition), block(post), block(body), trips, runs_once)
        case Exit():
            return statement


def renamed(block: Block, names: Mapping[str, str]) -> Block:
    """With the reads of some variables turned into reads of others."""

    def expr(node: Expr) -> Expr:
        return substitute(node, lambda name: names.get(name, name))

    return tuple(rebuild(statement, expr, lambda inner: renamed(inner, names)) for statement in block)
