"""What a backend gets and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import AllocatorBinding, Lowering, Options, Target


@dataclass(frozen=True)
class CapabilityUse:
    """One entry of the capability plan."""

    lowering: Lowering
    function: str
    span: Span


@dataclass(frozen=True)
class Predecessor:
    """The build that this one upgrades, as its artifact describes it. An earlier release may have made it."""

    interface: Interface
    storage_layout: tuple["StorageEntry", ...]
    details: Mapping[str, Json]
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class BuildContext:
    target: Target
    options: Options
    """Every option of the target, with defaults filled in."""
    allocator: AllocatorBinding
    optimize: bool
    interface: Interface
    """Of `source`: the published one, with what assets and upgrades add or change on this chain."""
    capabilities: tuple[CapabilityUse, ...]
    unoptimized: Module
    """The module at -O0. The storage layout and refusals follow from it, so both levels agree on them."""
    source: Module
    """The module before its types are lowered. Its declarations have the types that clients see."""
    predecessor: Predecessor | None = None
    """With one, the module has a migration, and lists the old state variables first, in their old order."""

    def over_limit(self, limit: str, message: str, span: Span, hint: str | None = None) -> Diagnostic:
        """A refusal for one of the chain's own limits, cited as `limit.<limit>`."""
        subject = f"limit.{limit}"
        text = f"target `{self.target.id}` exceeds `{subject}`: {message}"
        return Diagnostic("PF0308", text, span, hint, self.target.id, subject)

    def name_clash(self, message: str, span: Span, hint: str | None = None) -> Diagnostic:
        """A refusal for a name that the chain cannot carry, or cannot tell from another."""
        text = f"target `{self.target.id}` cannot use this name: {message}"
        return Diagnostic("PF0309", text, span, hint, self.target.id, "limit.names")


@dataclass(frozen=True)
class StorageEntry:
    """Where one state variable lives.

    An upgrade reads it correctly if `location` is equal and the type is compatible, so `location`
    holds everything but the type that decides which bytes are read.
    """

    name: str
    type: t.Type
    location: Mapping[str, Json]


@dataclass(frozen=True)
class SourceMapping:
    """`position` is an offset in the code, or a line of the primary file if that is text."""

    function: str
    position: int
    span: Span
    end: int | None = None
    """One past the last offset that belongs to it, where the backend knows."""


@dataclass(frozen=True)
class Frame:
    function: str
    size: int
    span: Span


@dataclass(frozen=True)
class BackendOutput:
    files: Mapping[str, bytes]
    primary: str
    code_bytes: int | None
    """Checked against the profile's `max_artifact_bytes`. None for source that the chain's tools compile."""
    plan: object
    """Plain data that `records.encode` can write, for `--emit plan`."""
    assembly: Callable[[], str]
    """The text for `--emit asm`."""
    storage_layout: tuple[StorageEntry, ...]
    source_map: tuple[SourceMapping, ...] = ()
    frames: tuple[Frame, ...] = ()
    """Checked against the profile's `max_stack_bytes`."""
    details: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class CostBound:
    """A call costs at most `fixed`, and `unit * count` for each term, in the unit of `Outcome.cost`."""

    fixed: int | None
    """None if the code has no static bound."""
    assumptions: tuple[str, ...] = ()
    terms: tuple["CostTerm", ...] = ()
    calls_out: bool = False
    """It calls other contracts. What they spend, which is `Outcome.peer_cost`, comes on top."""

    @property
    def total(self) -> int | None:
        if self.fixed is None:
            return None
        return self.fixed + sum(term.unit * term.count for term in self.terms)


@dataclass(frozen=True)
class CostTerm:
    """A cost that the code does not decide, such as PDA tries, with the count that the bound assumes."""

    name: str
    unit: int
    count: int


Backend: TypeAlias = Callable[[Module, BuildContext], BackendOutput]
"""Gets a verified module of the core IR that has only what the target supports. May raise `Refusal`."""

DEPLOYMENT: Final = "__init__"

CostModel: TypeAlias = Callable[[Module, BuildContext], Mapping[str, CostBound]]
"""Gets what the backend gets, and bounds each entry and view, by its public name.

It may bound what a deployment costs too, as `DEPLOYMENT`.
"""
