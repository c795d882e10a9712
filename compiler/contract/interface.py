"""A contract's published interface: all that a harness or a client knows about it."""

from dataclasses import dataclass

from proofforge.compiler.contract import types as t


@dataclass(frozen=True, slots=True)
class Paid:
    """A u128 parameter whose value is what the caller hands over of an asset."""

    param: str
    asset: str


@dataclass(frozen=True, slots=True)
class Issuance:
    name: str
    symbol: str
    decimals: int
    max_supply: int


@dataclass(frozen=True, slots=True)
class AssetSignature:
    """It has one of `bound_by` and `issued`."""

    name: str
    bound_by: str | None = None
    """The parameter of `__init__` that names the token. Its type here is `Address`, whatever the chain's."""
    issued: Issuance | None = None


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    """The name on chain."""
    params: tuple[t.Member, ...]
    result: t.Type | None = None
    view: bool = False
    payable: bool = False
    paid: tuple[Paid, ...] = ()


@dataclass(frozen=True, slots=True)
class EventField:
    name: str
    type: t.Type
    indexed: bool = False


@dataclass(frozen=True, slots=True)
class EventSignature:
    name: str
    fields: tuple[EventField, ...]


@dataclass(frozen=True, slots=True)
class Interface:
    """The same for every target and optimisation level."""

    name: str
    init: Method | None
    entrypoints: tuple[Method, ...]
    events: tuple[EventSignature, ...]
    errors: tuple[str, ...]
    """The contract's own failure names, in order of appearance. `failures.BUILT_IN` has the rest.

    In a build that upgrades another, that one's come first, so that their codes stay.
    """
    assets: tuple[AssetSignature, ...] = ()
    upgradeable: bool = False
    migrate: Method | None = None

    @property
    def issued(self) -> AssetSignature | None:
        return next((asset for asset in self.assets if asset.issued), None)

    @property
    def init_params(self) -> tuple[t.Member, ...]:
        return self.init.params if self.init else ()

    def method(self, name: str) -> Method | None:
        return next((method for method in self.entrypoints if method.name == name), None)

    def event(self, name: str) -> EventSignature | None:
        return next((event for event in self.events if event.name == name), None)
