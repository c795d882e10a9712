"""What an author claims about a contract. Claims are verified, and never compiled.

Terms are trees whose integer arithmetic is Python's: unbounded and signed.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Final, TypeAlias

from proofforge.compiler.ir.nodes import BinaryOp, CompareOp, Const, Env, Node, Var


@dataclass(frozen=True, slots=True)
class StateValue:
    name: str
    old: bool = False


HELD_VALUE: Final = StateValue(".funds")
"""What `send` may spend. No module declares it, and the reference and the ledger keep it under this name."""


@dataclass(frozen=True, slots=True)
class ResultValue:
    position: int = 0


@dataclass(frozen=True, slots=True)
class FieldOf:
    base: Term
    name: str


@dataclass(frozen=True, slots=True)
class ItemOf:
    """An item of an array or a list, a byte or a map's value."""

    base: Term
    key: Term


@dataclass(frozen=True, slots=True)
class HasKey:
    base: Term
    key: Term


@dataclass(frozen=True, slots=True)
class LengthOf:
    base: Term


@dataclass(frozen=True, slots=True)
class Arithmetic:
    op: BinaryOp
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Relation:
    op: CompareOp
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Negation:
    operand: Term


@dataclass(frozen=True, slots=True)
class Choice:
    """A conditional expression. `and` and `or` are written with it too."""

    condition: Term
    then: Term
    otherwise: Term


@dataclass(frozen=True, slots=True)
class Total:
    """The sum of `summand` over the entries of a map, with `item` bound to each value."""

    base: Term
    item: Var
    summand: Term


@dataclass(frozen=True, slots=True)
class HasValue:
    """`base is not None`."""

    base: Term


@dataclass(frozen=True, slots=True)
class ValueOf:
    """An optional value that is used as a value. It raises if that is `None`."""

    base: Term


class NumberFunction(StrEnum):
    ABS = "abs"
    ISQRT = "isqrt"
    BIT_LENGTH = "bit_length"


@dataclass(frozen=True, slots=True)
class Applied:
    function: NumberFunction
    operand: Term


class FoldKind(StrEnum):
    SUM = "sum"
    ALL = "all"
    ANY = "any"


@dataclass(frozen=True, slots=True)
class Fold:
    """`function(body for index, item in enumerate(base))`, over an array, a list or bytes."""

    function: FoldKind
    base: Term
    index: Var
    item: Var
    body: Term


Term: TypeAlias = (
    Const  # An integer constant has the type Nat.
    | Var  # A parameter as it was passed, or what a Total or a Fold binds.
    | Env
    | StateValue
    | ResultValue
    | FieldOf
    | ItemOf
    | HasKey
    | LengthOf
    | Arithmetic
    | Relation
    | Negation
    | Choice
    | Total
    | HasValue
    | ValueOf
    | Applied
    | Fold
)


class ConditionKind(StrEnum):
    INVARIANT = "invariant"
    REQUIRES = "requires"
    ENSURES = "ensures"
    SUCCEEDS = "succeeds"
    """Whenever the term holds before the call, the call does not fail."""


@dataclass(frozen=True, slots=True)
class Condition(Node):
    role: ConditionKind
    function: str | None
    """None for an invariant."""
    term: Term
    text: str
    inherited: int = 0
    """How many overrides lie between the function and the method that it was written on."""


@dataclass(frozen=True, slots=True)
class EffectBound(Node):
    function: str
    capabilities: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CostLimit(Node):
    function: str
    target: str
    """A short name, as the author wrote it."""
    limit: int


@dataclass(frozen=True, slots=True)
class Theorem(Node):
    """A statement that the front end's own proof checker accepted."""

    name: str
    statement: str
    axioms: tuple[str, ...]


Claim: TypeAlias = Condition | EffectBound | CostLimit | Theorem
