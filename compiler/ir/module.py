"""The declarations of the portable IR: a module of state, events and functions."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.interface import EventField, Issuance, Paid
from proofforge.compiler.ir.claims import Claim
from proofforge.compiler.ir.nodes import Block, Node, State, Var
from proofforge.compiler.ir.prints import Print


@dataclass(frozen=True, slots=True)
class StateVariable(Node):
    name: str
    type: t.Type


@dataclass(frozen=True, slots=True)
class Asset(Node):
    """A token that the contract holds: another's, which a parameter of the initialiser names, or its own.

    The initialiser's body does not use that parameter. `held` and `supply` are state variables of the
    module, which code may load and only `Paid` and `MoveAsset` change.
    """

    name: str
    bound_by: str | None = None
    issued: Issuance | None = None

    @property
    def held(self) -> State:
        return State(f"{self.name}.held", t.U128)

    @property
    def supply(self) -> State:
        return State(f"{self.name}.supply", t.U128)

    @property
    def counters(self) -> tuple[State, ...]:
        return (self.held, self.supply) if self.issued else (self.held,)


@dataclass(frozen=True, slots=True)
class Event(Node):
    name: str
    fields: tuple[EventField, ...]


@dataclass(frozen=True, slots=True)
class Declaration(Node):
    """Where a struct, an enum or an event was written, or one of its members. Only messages use it."""

    owner: str
    member: str = ""


class FunctionKind(StrEnum):
    INIT = "init"
    ENTRY = "entry"
    VIEW = "view"
    HELPER = "helper"
    MIGRATE = "migrate"


@dataclass(frozen=True, slots=True)
class Function(Node):
    """Only a helper has more than one result, and the initialiser and the migration have none.

    Parameters that are not aggregates may be assigned. Where the source calls an entrypoint from
    within, its body becomes a helper that the entrypoint calls too.
    """

    name: str
    role: FunctionKind
    params: tuple[Var, ...]
    results: tuple[t.Type, ...]
    body: Block
    public_name: str | None = None
    """The name on chain, which every entry and view has."""
    payable: bool = False
    confirm: bool = True
    """Whether an entry that reads its caller refuses a key that signs without asking, where those exist."""
    paid: tuple[Paid, ...] = ()
    """What an entry collects before its body, in the order of its parameters."""


@dataclass(frozen=True, slots=True)
class Module(Node):
    name: str
    state: tuple[StateVariable, ...]
    events: tuple[Event, ...]
    functions: tuple[Function, ...]
    demands_reuse: bool = False
    claims: tuple[Claim, ...] = ()
    declarations: tuple[Declaration, ...] = field(default=(), compare=False)
    prints: tuple[Print, ...] = field(default=(), compare=False)
    assets: tuple[Asset, ...] = ()
    upgradeable: bool = False

    @property
    def migration(self) -> Function | None:
        """What runs once when this version replaces another, and never in a fresh deployment."""
        return next((f for f in self.functions if f.role is FunctionKind.MIGRATE), None)

    @property
    def issued(self) -> Asset | None:
        return next((asset for asset in self.assets if asset.issued), None)

    def asset(self, name: str) -> Asset:
        return next(asset for asset in self.assets if asset.name == name)

    @property
    def init(self) -> Function | None:
        return next((f for f in self.functions if f.role is FunctionKind.INIT), None)

    @property
    def entrypoints(self) -> tuple[Function, ...]:
        """The entries and views."""
        return tuple(f for f in self.functions if f.role in (FunctionKind.ENTRY, FunctionKind.VIEW))

    def spans_by_name(self) -> dict[tuple[str, str], Span]:
        """By owner and member. Not every front end gives them."""
        return {(each.owner, each.member): each.span for each in self.declarations}

    def functions_by_name(self) -> dict[str, Function]:
        return {function.name: function for function in self.functions}

    def events_by_name(self) -> dict[str, Event]:
        return {event.name: event for event in self.events}
