"""The shape of a registry entry: lowering table, runtime profile, allocator bindings and options."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final, TypeAlias

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import ALIGNED
from proofforge.compiler.contract.token_styles import AssetStyle

OptionValue: TypeAlias = bool | int | str
Options: TypeAlias = Mapping[str, OptionValue]

STORAGE_LAYOUT: Final = "storage.layout"
"""What a refused upgrade cites."""


class LoweringKind(StrEnum):
    EVM_OPCODE = "evmOpcode"
    HOST_IMPORT = "hostImport"
    SYSCALL = "syscall"
    GENERATED = "generated"


@dataclass(frozen=True)
class Lowering:
    """One supported capability. A row exists only while a scenario proves it."""

    capability: str
    how: LoweringKind
    primitives: tuple[str, ...]
    """The host's names for what the backend emits."""
    needs_metadata: bool = False


@dataclass(frozen=True)
class RuntimeProfile:
    mode: str
    host_bridge: str
    features: frozenset[str]
    max_stack_bytes: int | None
    """Of one frame."""
    max_artifact_bytes: int


class Strategy(StrEnum):
    BUMP = "bump"
    BUMP_RESET = "bumpReset"
    FREE_LIST = "freeList"
    HOST_IMPORT = "hostImport"
    NONE = "none"


class CodeSwap(StrEnum):
    """How an upgrade replaces a chain's code, which decides when code can meet another version's state."""

    ATOMIC = "atomic"
    """Always in one transaction with the migration."""
    SEPARATE = "separate"
    """The new code may be there before its migration has run."""
    ALONGSIDE = "alongside"
    """Likewise, and the old code stays callable."""


class ReleaseMode(StrEnum):
    NONE = "none"
    NOOP = "noop"
    REUSE = "reuse"


@dataclass(frozen=True)
class Region:
    base: int
    size: int | None
    """The most that heap locals may take, grown as far as the chain allows. None if only gas limits it."""
    growable: bool


@dataclass(frozen=True)
class AllocatorBinding:
    id: str
    strategy: Strategy
    region: Region | None
    release: ReleaseMode
    deployable: bool = True


@dataclass(frozen=True)
class Option:
    """A key for `--set` and `[options]`. Its values have the default's type."""

    key: str
    default: OptionValue
    help: str
    choices: tuple[OptionValue, ...] | range | None = None
    needed_to_deploy: str | None = None
    """A capability. A contract that uses it is built with the default only for tests."""


@dataclass(frozen=True)
class Target:
    id: str
    short_name: str
    family: str
    artifact_kind: str
    backend: str | None
    """`module:function` of a `backends.protocol.Backend`, imported on first use. None until one exists."""
    lowerings: tuple[Lowering, ...]
    profile: RuntimeProfile
    bind_allocator: Callable[[Options], AllocatorBinding]
    """Gets every option of the target, with defaults filled in."""
    allocator_choices: tuple[Options, ...] = ()
    """The options that select each binding other than the default."""
    heap_block_size: Callable[[t.Type], int] = ALIGNED.size
    """The bytes of the region that one heap local takes."""
    options: tuple[Option, ...] = ()
    hints: Mapping[str, str] = field(default_factory=dict)
    """For an absent capability or feature, the way there. For `STORAGE_LAYOUT`, what an upgrade may do."""
    stores_initialization: bool = False
    """Whether the stored data differs between a contract that has `__init__` and one that has none."""
    keeps_structure: bool = False
    """For source that people read: the passes leave helpers and local aggregates as they were written."""
    extra_passes: frozenset[str] = frozenset()
    """The passes that it wants to buy speed with size. A contract that they make too large goes without."""
    native_routines: frozenset[str] = frozenset()
    """The routines of the prelude that reach its backend at -O1 as calls of an `ir.native.NativeRoutine`."""
    cost_unit: str | None = None
    cost_model: str | None = None
    """`module:function` of a `backends.protocol.CostModel`."""
    rough_cost_model: str | None = None
    """A quicker one, whose bounds may be higher. It spares most builds the other."""
    max_transaction_cost: int | None = None
    assets: AssetStyle = field(default_factory=AssetStyle)
    code_swap: CodeSwap | None = None
    """None if its backend makes no upgrades. Then `--upgrade-from` only checks the storage layout."""

    def lowering(self, capability: str) -> Lowering | None:
        return next((row for row in self.lowerings if row.capability == capability), None)
