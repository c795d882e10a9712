"""The declarations of the portable IR: a module of state, events and functions."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.interface import EventField
from proofforge.compiler.ir.claims import Claim
from proofforge.compiler.ir.nodes import Block, Node, Var
from proofforge.compiler.ir.prints import Print


@dataclass(frozen=True, slots=True)
class StateVariable(Node):
    name: str
    type: t.Type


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


@dataclass(frozen=True, slots=True)
class Function(Node):
    """Only a helper has more than one result, and the initialiser has none.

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
