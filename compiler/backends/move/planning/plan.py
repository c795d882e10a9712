"""The plan of a Move package: every name in it, its abort codes, and what each function needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, assert_never

from proofforge.compiler.backends.move.planning.names import snake_case
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Issuance

# What a function is handed besides its arguments. Each is a local of this name.
STATE: Final = "state"
CALLER: Final = "caller"
CLOCK: Final = "clock"
SENDER: Final = "sender"
PAYER: Final = "payer"
PACKAGE_SIGNER: Final = "package_signer"
CONTEXT: Final = "ctx"

STATE_STRUCT: Final = "State"
RETURNED_EVENT: Final = "Returned"
INITIALIZED_FIELD: Final = "initialized"
CUSTODY_FIELD: Final = "custody"
ISSUER_FIELD: Final = "issuer"
ZERO_HASH: Final = "ZERO_HASH"


@dataclass(frozen=True)
class StructPlan:
    name: str
    fields: Mapping[str, str]
    """The Move name of each field of the source, in order."""


@dataclass(frozen=True)
class AddedState(StructPlan):
    """The variables that one upgrade added. No struct may gain a field, so they lie beside the state."""

    is_new: bool
    """Whether this version adds them, so that its migration creates the struct."""

    @property
    def local(self) -> str:
        return snake_case(self.name)


@dataclass(frozen=True)
class UpgradePlan:
    version: int
    """This one's number, counted from 1."""
    tag: int
    """What the migration stores in the hidden variable for the version."""
    old_modules: tuple[str, ...]


@dataclass(frozen=True)
class AbortCode:
    constant: str
    code: int


@dataclass(frozen=True)
class AssetPlan:
    name: str
    """As in the source."""
    type: str
    """Where a token is a type: the type parameter that stands for it, or the issued token's witness."""
    issued: Issuance | None


@dataclass(frozen=True)
class FunctionPlan:
    """All of it takes in the helpers that the function calls."""

    name: str
    needs: frozenset[str]
    writes: bool
    emits: bool
    failures: frozenset[str]
    assets: frozenset[str]
    """Those that it binds or moves."""


@dataclass(frozen=True)
class EntryPlan:
    """An entry's functions besides the `entry fun` under its own name."""

    public: str
    """The one that other packages call."""
    inner: str
    """The one that holds the body."""


@dataclass(frozen=True)
class Plan:
    """Mappings are keyed by the source's names."""

    module: str
    """Also the name of the package and of its address."""
    has_initializer: bool
    reads_own_address: bool
    state: StructPlan
    state_parts: Mapping[str, StructPlan]
    """By their field of the state: the structs that hold the variables for which it has no room."""
    added: tuple[AddedState, ...]
    upgrade: UpgradePlan | None
    structs: Mapping[str, StructPlan]
    events: Mapping[str, StructPlan]
    keys: Mapping[str, StructPlan]
    """A nested map is one table, whose key is a struct of all the keys."""
    enums: Mapping[str, tuple[str, ...]]
    """The constants for the members."""
    abort_codes: Mapping[str, AbortCode]
    functions: Mapping[str, FunctionPlan]
    entries: Mapping[str, EntryPlan]
    getters: Mapping[str, Mapping[str, str]]
    """For each struct in a result, the public function that reads each field, as no other module can."""
    zeros: Mapping[str, str]
    """The function that makes each struct's zero."""
    readers: Mapping[str, str]
    """The function that reads and checks the BCS of each aggregate type that an entrypoint takes."""
    checkers: Mapping[str, str]
    """The function that checks the items of each type of list that travels natively, if they need it."""
    assets: Mapping[str, AssetPlan]

    @property
    def runtime_module(self) -> str:
        return f"{self.module}_runtime"

    @property
    def issued(self) -> AssetPlan | None:
        return next((asset for asset in self.assets.values() if asset.issued), None)

    def stores(self, variable: str) -> bool:
        """False only for the version, where the dialect keeps it apart."""
        return any(variable in each.fields for each in (self.state, *self.state_parts.values(), *self.added))

    def added_with(self, variable: str) -> AddedState | None:
        """None for a variable of the first version."""
        return next((added for added in self.added if variable in added.fields), None)

    def state_path(self, variable: str) -> tuple[str, ...]:
        """The fields that lead to a variable from the state, or from the struct that it was added with."""
        if variable in (direct := self.added_with(variable) or self.state).fields:
            return (direct.fields[variable],)
        field, part = next(pair for pair in self.state_parts.items() if variable in pair[1].fields)
        return field, part.fields[variable]

    def type_of(self, type_: t.Type) -> str:
        match type_ := t.fixed(type_):
            case t.BoolType() | t.IntType():
                return str(type_)
            case t.EnumType():
                return "u8"
            case t.AddressType():
                return "address"
            case t.HashType() | t.BytesType():
                return "vector<u8>"
            case t.StringType():
                return "String"
            case t.StructType():
                inner = t.optional_value(type_)
                return f"Option<{self.type_of(inner)}>" if inner else self.structs[type_.name].name
            case t.ArrayType() | t.BoundedListType():
                return f"vector<{self.type_of(type_.element)}>"
            case _:
                assert_never(type_)
