"""The code of the portable IR: atoms, places, expressions and statements.

The IR is structured and flat. Operands are atoms and each statement does one thing, so the order of
evaluation is the order of statements. interpreter.py gives the meaning and the verifier the rules.

Locals belong to their function, keep one type, may be assigned many times and are assigned before
any use. Aggregates are values: assigning, loading and returning copy. An aggregate parameter is
never changed, and an aggregate target is never an operand of its own statement, so a backend may pass
aggregates by reference and build results in place.

Front ends leave `checked` true. A pass clears it only when the check cannot fail.
Spans take no part in equality, so equal nodes compute the same thing.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from proofforge.compiler import types as t
from proofforge.compiler.diagnostics import Span
from proofforge.compiler.values import Value

NO_SPAN = Span("", 0, 0, 0, 0)


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(default=NO_SPAN, kw_only=True, compare=False, repr=False)


# Atoms. Their place in the source is that of the node that uses them.


@dataclass(frozen=True, slots=True)
class Var:
    """A local or a parameter.

    A name that the compiler made holds a dot: `.7` is a temporary, and `amount.7` stems from `amount`.
    The same goes for the names of helpers and of state variables.
    """

    name: str
    type: t.Type = field(hash=False)


@dataclass(frozen=True, slots=True)
class Const:
    """Never an aggregate or a closure. The only constant address is the unset one."""

    value: Value
    type: t.Type


Atom: TypeAlias = Var | Const


# Places


@dataclass(frozen=True, slots=True)
class State:
    """A state variable."""

    name: str
    type: t.Type = field(hash=False)


@dataclass(frozen=True, slots=True)
class Field:
    name: str


@dataclass(frozen=True, slots=True)
class Index:
    """An element of an array or a list, by a u64. Fails with OutOfBounds, even if it is a constant."""

    index: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Key:
    """An entry of a map. Keys come before any field or index in a path."""

    key: Atom


Step: TypeAlias = Field | Index | Key


@dataclass(frozen=True, slots=True)
class Place:
    """A state variable, or a part of one or of a local aggregate. Never a whole local or a whole map."""

    root: Var | State
    path: tuple[Step, ...] = ()

    @property
    def type(self) -> t.Type:
        current = self.root.type
        for step in self.path:
            current = step_type(current, step)
        return current


def step_type(container: t.Type, step: Step) -> t.Type:
    match container, step:
        case t.StructType(), Field(name):
            return container.field_type(name)
        case t.ArrayType(element) | t.ListType(element), Index():
            return element
        case t.MapType(_, value), Key():
            return value
    raise TypeError(f"{container} has no {type(step).__name__.lower()}")


# Expressions. The type of each is that of the variable it is assigned to.


class BinaryOp(StrEnum):
    ADD = "add"
    SUB = "sub"
    MUL = "mul"
    DIV = "div"
    MOD = "mod"
    POW = "pow"
    SHL = "shl"
    SHR = "shr"
    AND = "and"
    OR = "or"
    XOR = "xor"
    MIN = "min"
    MAX = "max"
    WRAPPING_ADD = "wrapping_add"
    WRAPPING_SUB = "wrapping_sub"
    WRAPPING_MUL = "wrapping_mul"


class CompareOp(StrEnum):
    EQ = "eq"
    NE = "ne"
    LT = "lt"
    LE = "le"
    GT = "gt"
    GE = "ge"


class Algorithm(StrEnum):
    KECCAK256 = "keccak256"
    SHA256 = "sha256"


class EnvKey(StrEnum):
    CALLER = "caller"
    SELF_ADDRESS = "self_address"
    BLOCK_TIME = "block_time"
    BLOCK_HEIGHT = "block_height"
    ATTACHED_VALUE = "attached_value"


ENV_TYPES: dict[EnvKey, t.Type] = {
    EnvKey.CALLER: t.ADDRESS,
    EnvKey.SELF_ADDRESS: t.ADDRESS,
    EnvKey.BLOCK_TIME: t.U64,
    EnvKey.BLOCK_HEIGHT: t.U64,
    EnvKey.ATTACHED_VALUE: t.U128,
}


@dataclass(frozen=True, slots=True)
class Binary(Node):
    """Python's integer operator, failing with Overflow or DivisionByZero.

    Both operands have the result's type, but the right of POW, SHL and SHR is a u64 of any size, even
    when unchecked. AND, OR and XOR also take two bools. Nat has all but the wrapping operators, and
    fails with OutOfMemory where an integer would be too large.
    """

    op: BinaryOp
    left: Atom
    right: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Compare(Node):
    """Two values of one type. Integers and Nats have order; all but aggregates and closures equality."""

    op: CompareOp
    left: Atom
    right: Atom


@dataclass(frozen=True, slots=True)
class Not(Node):
    operand: Atom


@dataclass(frozen=True, slots=True)
class Convert(Node):
    """Between integers and Nat, failing with Overflow.

    Also, and never failing, to a String or Bytes of no smaller capacity, from the same or a String.
    """

    operand: Atom
    type: t.Type
    checked: bool = True


@dataclass(frozen=True, slots=True)
class MulDiv(Node):
    """`a * b / divisor` in one integer type, exact in the middle. DivisionByZero, then Overflow."""

    a: Atom
    b: Atom
    divisor: Atom
    round_up: bool = False
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Load(Node):
    """A copy of what is at a place. An absent map entry reads as zero, and stays absent."""

    place: Place


@dataclass(frozen=True, slots=True)
class Contains(Node):
    """Whether an entry of an innermost map is present. The place ends with its key."""

    place: Place


@dataclass(frozen=True, slots=True)
class Zero(Node):
    """An aggregate of zeros, or an empty list."""

    type: t.Type


@dataclass(frozen=True, slots=True)
class Build(Node):
    """An aggregate from all its fields or elements, in order."""

    type: t.Type
    items: tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class Length(Node):
    """The u64 length of Bytes or of a list."""

    operand: Atom


@dataclass(frozen=True, slots=True)
class ByteAt(Node):
    """The u8 at a u64 index of Bytes. Fails with OutOfBounds."""

    operand: Atom
    index: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Slice(Node):
    """`operand[start:stop]` of Bytes, with u64 bounds that clamp as Python's do.

    `type` has the operand's capacity, or with constant bounds any that holds the longest result.
    """

    operand: Atom
    start: Atom
    stop: Atom
    type: t.Type


@dataclass(frozen=True, slots=True)
class ToInt(Node):
    """Bytes or a Hash as a big-endian u256. Fails with Overflow if the number is too large."""

    operand: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class HashOf(Node):
    """The hash of integers, bools, hashes and at most one String or Bytes, joined."""

    algorithm: Algorithm
    items: tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class Env(Node):
    key: EnvKey


@dataclass(frozen=True, slots=True)
class MakeClosure(Node):
    """A helper with copies of `captures` bound to its first parameters."""

    function: str
    captures: tuple[Atom, ...]
    type: t.Type


Expr: TypeAlias = (
    Var
    | Const
    | Binary
    | Compare
    | Not
    | Convert
    | MulDiv
    | Load
    | Contains
    | Zero
    | Build
    | Length
    | ByteAt
    | Slice
    | ToInt
    | HashOf
    | Env
    | MakeClosure
)


# Statements


@dataclass(frozen=True, slots=True)
class Assign(Node):
    target: Var
    value: Expr


@dataclass(frozen=True, slots=True)
class Store(Node):
    """Any write into a map entry makes it present, with zeros in its other parts."""

    place: Place
    value: Atom


@dataclass(frozen=True, slots=True)
class Delete(Node):
    """Makes an entry of an innermost map absent, and so zero. The place ends with its key."""

    place: Place


@dataclass(frozen=True, slots=True)
class Call(Node):
    """Calls a helper, with one target for each result. Entrypoints are never called from within."""

    targets: tuple[Var, ...]
    function: str
    args: tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class If(Node):
    condition: Atom
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True, slots=True)
class Loop(Node):
    """Runs `body` with the u64 `index` from 0 up to but excluding `count`.

    Fails first with LoopBound if `count > limit`. The body assigns neither `index` nor `count`,
    and `index` is not read after the loop.
    """

    index: Var
    count: Atom
    limit: int
    body: Block
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Break(Node):
    pass


@dataclass(frozen=True, slots=True)
class Continue(Node):
    pass


@dataclass(frozen=True, slots=True)
class Return(Node):
    """A function without results may also run off its end. Returning a heap local releases it."""

    values: tuple[Atom, ...] = ()


@dataclass(frozen=True, slots=True)
class Assert(Node):
    """`failure` is a built-in name or the contract's own."""

    condition: Atom
    failure: str


@dataclass(frozen=True, slots=True)
class Fail(Node):
    failure: str


@dataclass(frozen=True, slots=True)
class Emit(Node):
    event: str
    args: tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class Release(Node):
    """Ends a local aggregate's life. It does nothing to one that is not a heap local."""

    var: Var


@dataclass(frozen=True, slots=True)
class Send(Node):
    """Queues a u128 payment, which goes out, in order, after the entrypoint's body.

    Backends see only the unchecked form, a non-zero and covered payment to another, set address:
    passes/ledger.py spells the checks out, at every optimisation level.
    """

    to: Atom
    amount: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Invoke(Node):
    """Calls the method of that public name on another contract. It has at most one result."""

    targets: tuple[Var, ...]
    address: Atom
    method: str
    args: tuple[Atom, ...]
    view: bool = False


@dataclass(frozen=True, slots=True)
class CapabilityCall(Node):
    """An operation that only some chains have. Its backend and its model give it meaning.

    Passes keep it, in order. It may fail, and it touches no state variable.
    """

    targets: tuple[Var, ...]
    capability: str
    operation: str
    args: tuple[Atom, ...]
    metadata: tuple[tuple[str, str], ...] = ()
    view: bool = False
    """Whether a view may make it."""


@dataclass(frozen=True, slots=True)
class CallClosure(Node):
    targets: tuple[Var, ...]
    closure: Var
    args: tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class Append(Node):
    """Fails with OutOfMemory on a list of the greatest length."""

    items: Var
    value: Atom


@dataclass(frozen=True, slots=True)
class Pop(Node):
    """Takes a list's last element. Fails with OutOfBounds on an empty list."""

    target: Var
    items: Var


Stmt: TypeAlias = (
    Assign
    | Store
    | Delete
    | Call
    | If
    | Loop
    | Break
    | Continue
    | Return
    | Assert
    | Fail
    | Emit
    | Release
    | Send
    | Invoke
    | CapabilityCall
    | CallClosure
    | Append
    | Pop
)

Block: TypeAlias = tuple[Stmt, ...]
"""Nothing follows a statement that cannot fall through (`walk.falls_through`)."""
