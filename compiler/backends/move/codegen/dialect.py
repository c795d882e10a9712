"""All that the core asks of a dialect."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Final

from proofforge.compiler.backends.move.planning.names import Namespace
from proofforge.compiler.backends.move.planning.plan import (
    INITIALIZED_FIELD,
    STATE,
    STATE_STRUCT,
    AddedState,
    AssetPlan,
    FunctionPlan,
    Plan,
)
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.operations.assets import Operation

INITIALIZED: Final = s.select(s.Name(STATE), INITIALIZED_FIELD)


@dataclass(frozen=True)
class ChainLimits:
    """Those on which the chains differ. Sizes are of BCS."""

    struct_fields: int
    structs: int
    layout_nodes: int
    state_bytes: int
    """Of the state's struct, and of one map entry."""
    argument_bytes: int
    transaction_bytes: int
    event_bytes: int
    events_per_call: int | None
    entries_per_call: int
    written_bytes_per_call: int
    """Of the state and of every map entry that a call stores."""
    event_bytes_per_call: int
    payments_per_call: int | None = None
    """Sends and mints, together with map entries: each can be a new object."""
    bound_assets: int | None = None
    """Where each is a type argument of a transaction."""


class Door(Enum):
    """How a function is reached."""

    TRANSACTION = auto()
    """An `entry fun`, whose caller is the sender. No package can call it, and so act as the sender."""
    PACKAGE = auto()
    """A public function, whose caller is an object that the calling package shows that it controls.

    An upgrade may not change its signature, so that must not depend on what the body uses.
    """
    VIEW = auto()
    INNER = auto()
    """The private function that holds an entry's body, behind the first two."""
    MIGRATION = auto()


@dataclass(frozen=True)
class Doorway:
    """How a function comes by the state, the caller and the clock."""

    before: tuple[s.Local, ...] = ()
    after: tuple[s.Local, ...] = ()
    """The chain's own parameters, before and after the contract's."""
    caller: s.Expr | None = None
    attribute: str = ""
    payer: s.Expr | None = None
    """The signer from whom a `Paid` is collected."""


class Dialect(ABC):
    edition_2024: bool
    limits: ChainLimits
    imports: ClassVar[Mapping[str, str]]
    """For each name that needs a `use`, its path."""
    environment_needs: ClassVar[Mapping[n.EnvKey, tuple[str, ...]]]
    asset_needs: ClassVar[Mapping[Operation, tuple[str, ...]]] = {}
    event_abilities: str
    event_attribute: str
    added_abilities: str
    string_bytes: str
    """The function that lends a string's bytes."""
    runtime_rewrites: tuple[tuple[str, str], ...]
    """Patterns and replacements that turn the run-time routines, which are in Sui's Move, into this."""
    lasting_modifiers: tuple[str, ...]
    """An upgrade must keep each function that has one of these, with its signature."""
    keeps_version_apart: bool = False
    """Whether `version` and `set_version` hold the hidden variable, which is then in no struct.

    Each upgrade then adds a struct even if it adds no variable.
    """
    recovery_abort: str | None = None
    """`ADDRESS::module::code`, if the framework aborts where no key fits a signature."""

    @abstractmethod
    def manifest(self, plan: Plan) -> str:
        """The text of Move.toml."""

    @abstractmethod
    def environment(self, plan: Plan, key: n.EnvKey) -> s.Expr: ...

    @abstractmethod
    def hash(self, algorithm: n.Algorithm, data: s.Expr) -> s.Expr: ...

    @abstractmethod
    def recover(self, operands: tuple[s.Expr, ...], abort_code: s.Expr) -> s.Apply:
        """`NativeRecover`. `abort_code` is that of BadSignature."""

    @abstractmethod
    def new_table(self) -> s.Expr: ...

    @abstractmethod
    def own_state(self, plan: Plan) -> tuple[tuple[s.Local, s.Expr], ...]:
        """The dialect's own fields of the state, with their first values."""

    @abstractmethod
    def on_publish(
        self, plan: Plan, state: s.Pack | None, added: tuple[s.Pack, ...]
    ) -> tuple[s.Function, ...]:
        """What the chain runs when the package is first published, to put the state, if any, in its place."""

    @abstractmethod
    def added_state(self, added: AddedState, writing: bool) -> s.Expr:
        """The place of the struct. Helpers are handed the local that it starts from."""

    @abstractmethod
    def migration(self, plan: Plan, function: s.Function, added: tuple[s.Pack, ...]) -> s.Function:
        """Makes `function` run only for whoever may upgrade, and first store the structs that are new."""

    def version(self, plan: Plan) -> s.Expr:
        raise CompilerFault("this dialect keeps the version with the other variables")

    def set_version(self, plan: Plan, tag: s.Expr) -> s.Expr:
        raise CompilerFault("this dialect keeps the version with the other variables")

    def is_initialized(self, plan: Plan) -> s.Expr:
        return INITIALIZED

    def migration_details(self, plan: Plan) -> dict[str, Json]:
        """What a deployer must know besides the function's name."""
        return {}

    def friends(self, plan: Plan, migration: s.Function) -> dict[str, list[str]]:
        """The lines of each further module that an upgrade has, by its name."""
        return {}

    @abstractmethod
    def is_publisher(self, plan: Plan) -> s.Expr:
        """Whether the caller may initialise."""

    @abstractmethod
    def doorway(self, plan: Plan, function: FunctionPlan, door: Door) -> Doorway: ...

    def move_asset(
        self, plan: Plan, operation: Operation, asset: AssetPlan, args: tuple[s.Expr, ...]
    ) -> s.Expr:
        """What performs the operation, and gives its result if it has one."""
        raise CompilerFault(f"`{operation}` reached a dialect that has no assets")

    def before_return(self, function: FunctionPlan) -> s.Apply | None:
        """What makes the payments that an entrypoint's body has left waiting."""
        return None

    def own_details(self, plan: Plan) -> dict[str, Json]:
        """What else a client must know of the package."""
        return {}

    def admit_payment(self, name: str, asset: AssetPlan, names: Namespace) -> tuple[s.Local, s.Block]:
        """The parameter that brings a `Paid`, and the statements that make the amount `name` of it."""
        return s.Local(name, "u128"), ()

    def generics(self, plan: Plan, assets: Collection[str]) -> str:
        """The type parameters of a function that moves these assets, which are also its type arguments."""
        return ""

    def own_structs(self, plan: Plan) -> tuple[s.Struct, ...]:
        """Those that only this dialect declares."""
        return ()

    def own_entries(self, plan: Plan) -> int:
        """How many stored values a call may touch beside the state and the entries of its maps."""
        return 0

    def find_state(self, plan: Plan, function: FunctionPlan) -> s.Block:
        """The statements that take the state from global storage, where it is not passed in."""
        return ()

    def acquired(self, plan: Plan, function: FunctionPlan) -> tuple[str, ...]:
        """The resources that `find_state` takes."""
        return ()

    @abstractmethod
    def call_details(self, function: FunctionPlan) -> dict[str, Json]:
        """What a client must pass besides the arguments."""

    def finish(self, function: s.Function) -> s.Function:
        """Steers a finished function round the faults of the dialect's compiler."""
        return function


def state_type(writes: bool, struct: str = STATE_STRUCT) -> str:
    return f"{s.BORROW_MUT if writes else s.BORROW}{struct}"
