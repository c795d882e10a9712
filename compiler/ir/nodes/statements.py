"""Statements, and the blocks that they form."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.nodes.expressions import Expr
from proofforge.compiler.ir.nodes.operands import Assigned, Atom, Node, Place, Var


@dataclass(frozen=True, slots=True)
class Assign(Node):
    target: Assigned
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

    targets: tuple[Assigned, ...]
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

    index: Assigned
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
    lowering/ledger.py spells the checks out, at every optimisation level.
    """

    to: Atom
    amount: Atom
    checked: bool = True


@dataclass(frozen=True, slots=True)
class Invoke(Node):
    """Calls the method of that public name on another contract. It has at most one result."""

    targets: tuple[Assigned, ...]
    address: Atom
    method: str
    args: tuple[Atom, ...]
    view: bool = False
    declared: tuple[t.Type, ...] = ()
    """In the core, the source's types of the arguments and then the targets, if they are not the core's."""


@dataclass(frozen=True, slots=True)
class CapabilityCall(Node):
    """An operation that only some chains have. Its backend and its model give it meaning.

    Passes keep it, in order. It may fail, and it touches no state variable.
    """

    targets: tuple[Assigned, ...]
    capability: str
    operation: str
    args: tuple[Atom, ...]
    metadata: tuple[tuple[str, str], ...] = ()
    view: bool = False
    """Whether a view may make it."""
    declared: tuple[t.Type, ...] = ()
    """In the core, the source's types of the arguments and then the targets, if they are not the core's."""


@dataclass(frozen=True, slots=True)
class CallClosure(Node):
    targets: tuple[Assigned, ...]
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

    target: Assigned
    items: Var


# The lowering stage replaces the rest.


@dataclass(frozen=True, slots=True)
class Push(Node):
    """Appends to the `List` at a place. Fails with OutOfBounds if it is full."""

    place: Place
    value: Atom


@dataclass(frozen=True, slots=True)
class Take(Node):
    """Takes the last item off the `List` at a place. Fails with OutOfBounds if it is empty."""

    target: Assigned
    place: Place


class AssetOp(StrEnum):
    SEND = "send"
    MINT = "mint"
    BURN = "burn"


@dataclass(frozen=True, slots=True)
class MoveAsset(Node):
    """Sends, mints or burns a u128 amount of one of the module's assets. A burn's `to` is the unset address.

    To send or mint to the unset address or to oneself is BadInput. To send or burn more than is held is
    InsufficientFunds, and to mint past the greatest supply is Overflow. The unchecked form, which only the
    lowering stage writes, is the bare movement of an amount that is not zero, and changes no counter.
    """

    op: AssetOp
    asset: str
    to: Atom
    amount: Atom
    checked: bool = True


CoreStmt: TypeAlias = (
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
"""What passes and backends meet. They match on `core_statement(statement)`."""

SurfaceStmt: TypeAlias = Push | Take | MoveAsset
Stmt: TypeAlias = CoreStmt | SurfaceStmt

Block: TypeAlias = tuple[Stmt, ...]
"""Nothing follows a statement that cannot fall through (`walk.falls_through`)."""


def core_statement(statement: Stmt) -> CoreStmt:
    if isinstance(statement, SurfaceStmt):
        raise TypeError(f"{type(statement).__name__} was not lowered")
    return statement


def declared_types(call: Invoke | CapabilityCall) -> tuple[tuple[t.Type, ...], tuple[t.Type, ...]]:
    """The types in which the arguments and the results travel."""
    types = call.declared or tuple(atom.type for atom in (*call.args, *call.targets))
    return types[: len(call.args)], types[len(call.args) :]
