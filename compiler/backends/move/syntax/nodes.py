"""The syntax tree of the Move that we write. Types are their Move spelling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from proofforge.compiler.contract.diagnostics import Span

BORROW: Final = "&"
BORROW_MUT: Final = "&mut "
SHORT_CIRCUITS: Final = ("&&", "||")


@dataclass(frozen=True, slots=True)
class Term:
    operands: tuple[Expr, ...] = field(default=(), kw_only=True)
    failures: frozenset[str] = field(default=frozenset(), kw_only=True)
    """What this node may fail with, once its operands have their values."""
    changes: frozenset[str] = field(default=frozenset(), kw_only=True)
    """What it writes, beyond what it borrows in plain sight: the state, or the list of events."""


@dataclass(frozen=True, slots=True)
class Name(Term):
    """A local or a parameter."""

    name: str


@dataclass(frozen=True, slots=True)
class Literal(Term):
    """A literal or a named constant."""

    text: str


@dataclass(frozen=True, slots=True)
class Prefix(Term):
    symbol: str


@dataclass(frozen=True, slots=True)
class Infix(Term):
    symbol: str


@dataclass(frozen=True, slots=True)
class Cast(Term):
    type: str


@dataclass(frozen=True, slots=True)
class Select(Term):
    field: str


@dataclass(frozen=True, slots=True)
class Apply(Term):
    function: str


@dataclass(frozen=True, slots=True)
class Pack(Term):
    struct: str
    fields: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Vector(Term):
    element: str


@dataclass(frozen=True, slots=True)
class Choice(Term):
    """`if (first) second else third`."""


Expr: TypeAlias = Name | Literal | Prefix | Infix | Cast | Select | Apply | Pack | Vector | Choice


@dataclass(frozen=True, slots=True)
class Statement:
    operands: tuple[Expr, ...] = field(default=(), kw_only=True)
    blocks: tuple[Block, ...] = field(default=(), kw_only=True)
    span: Span | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Assign(Statement):
    targets: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Let(Statement):
    """Declares locals, with a value if it has an operand."""

    locals: tuple[Local, ...]
    typed: bool = False
    """Whether to state the type even where the value tells it."""


@dataclass(frozen=True, slots=True)
class Store(Statement):
    """Writes its second operand to its first. Move evaluates the second first."""


@dataclass(frozen=True, slots=True)
class Do(Statement):
    pass


@dataclass(frozen=True, slots=True)
class Abort(Statement):
    """With an operand, `assert!`: it aborts unless that is true."""

    failure: str
    constant: str


@dataclass(frozen=True, slots=True)
class If(Statement):
    pass


@dataclass(frozen=True, slots=True)
class While(Statement):
    pass


@dataclass(frozen=True, slots=True)
class Jump(Statement):
    """`return`, `break` or `continue`."""

    keyword: str


Stmt: TypeAlias = Assign | Let | Store | Do | Abort | If | While | Jump
Block: TypeAlias = tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class Local:
    name: str
    type: str
    mutable: bool = False


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    params: tuple[Local, ...]
    results: tuple[str, ...]
    body: Block
    modifier: str = ""
    attribute: str = ""
    acquires: str = ""
    doc: str = ""
    generics: str = ""
    """Its type parameters, in their brackets."""


@dataclass(frozen=True, slots=True)
class Struct:
    name: str
    abilities: str
    fields: tuple[Local, ...]
    attribute: str = ""
    doc: str = ""


@dataclass(frozen=True, slots=True)
class Constant:
    name: str
    type: str
    value: str
    doc: str = ""


def apply(function: str, *args: Expr) -> Apply:
    return Apply(function, operands=args)


def infix(left: Expr, symbol: str, right: Expr) -> Infix:
    return Infix(symbol, operands=(left, right))


def negate(operand: Expr) -> Expr:
    if isinstance(operand, Prefix) and operand.symbol == "!":
        return operand.operands[0]
    return Prefix("!", operands=(operand,))


def dereference(reference: Expr) -> Prefix:
    return Prefix("*", operands=(reference,))


def borrow(place: Expr, symbol: str = BORROW) -> Expr:
    """`&*reference` is the reference itself, which the caller has made with the right mutability."""
    if isinstance(place, Prefix) and place.symbol == "*":
        return place.operands[0]
    return Prefix(symbol, operands=(place,))


def select(place: Expr, name: str) -> Expr:
    """Selects through a reference where there is one, since `(*reference).field` would copy."""
    through = isinstance(place, Prefix) and place.symbol == "*"
    return Select(name, operands=place.operands if through else (place,))


def with_operands(node: Expr, operands: tuple[Expr, ...]) -> Expr:
    """The node over other operands, tidied as the builders above would."""
    match node:
        case Select():
            return select(operands[0], node.field)
        case Prefix("!"):
            return negate(operands[0])
        case Prefix("&"):
            return borrow(operands[0])
    return replace(node, operands=operands)


def root_of(place: Expr) -> str | None:
    """The local that a place or a reference leads into. Calls that lend take their lender first."""
    while place.operands:
        place = place.operands[0]
    return place.name if isinstance(place, Name) else None


def terms(roots: tuple[Expr, ...]) -> Iterator[Expr]:
    pending = list(roots)
    while pending:
        yield (term := pending.pop())
        pending += term.operands


def statements(block: Block) -> Iterator[Stmt]:
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements(inner)


def names_read(statement: Stmt) -> list[str]:
    """Once for each mention in the statement's own operands."""
    return [term.name for term in terms(statement.operands) if isinstance(term, Name)]


def branches(node: Expr) -> bool:
    return isinstance(node, Choice) or (isinstance(node, Infix) and node.symbol in SHORT_CIRCUITS)


def needs_hidden_local(node: Expr) -> bool:
    """Whether Move's compilers put the node's value, or the temporary that it borrows, in a local."""
    lends = isinstance(node, Select) or (isinstance(node, Prefix) and node.symbol == BORROW)
    return branches(node) or (lends and not isinstance(node.operands[0], Name | Select))


def names_changed_in_part(statement: Stmt) -> list[str]:
    """The locals that the statement itself stores into or lends for writing."""
    places = [t for t in terms(statement.operands) if isinstance(t, Prefix) and t.symbol == BORROW_MUT]
    stored = statement.operands[:1] if isinstance(statement, Store) else ()
    return [root for place in (*places, *stored) if (root := root_of(place))]
