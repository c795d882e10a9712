"""The shape of a `*.scenario.toml` file, from which its JSON Schema is generated."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from proofforge.compiler.contract.limits import MAX_TOKEN_DECIMALS

FORMAT_VERSION = 1

MAX_FILE_BYTES = 1 << 20
MAX_REPEAT = 100_000
MAX_CALLS = 200_000
MAX_NESTING = 64
# NEAR and CosmWasm count nanoseconds in 64 bits, which run out soon after this second.
MAX_TIME = 18_000_000_000
MAX_HEIGHT = 2**63 - 1

_INTEGER_TEXT = r"^(0x[0-9a-fA-F](_?[0-9a-fA-F]){0,999}|[0-9](_?[0-9]){0,999})$"


def parse_integer(value: object) -> object:
    """The integer that a decimal or `0x` string spells. Anything else is handed back unchanged."""
    if isinstance(value, str) and re.fullmatch(_INTEGER_TEXT, value):
        return int(value, 16 if value.startswith("0x") else 10)
    return value


def _parse_signed(value: object) -> object:
    size = parse_integer(value[1:]) if isinstance(value, str) and value.startswith("-") else None
    return -size if isinstance(size, int) else parse_integer(value)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _flatten(table: object) -> object:
    """TOML reads `near.allocator = ...` as nested tables; options go by their dotted names."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, object] = {}
    for key, value in table.items():
        inner = _flatten(value)
        found = {f"{key}.{k}": v for k, v in inner.items()} if isinstance(inner, dict) else {key: inner}
        if repeated := flat.keys() & found.keys():
            raise ValueError(f"the option `{min(repeated)}` is set twice")
        flat |= found
    return flat


def _option_text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | str):
        return str(value)
    raise ValueError("an option is a string, an integer or a boolean")


def _arguments(value: object) -> object:
    if isinstance(value, dict | list):
        return value
    raise ValueError("`args` is a table of arguments by name, or a list of them in order")


_INTEGER_SCHEMA = {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "string", "pattern": _INTEGER_TEXT}]}
_NAME_SCHEMA = {"type": "string", "minLength": 1}

Integer = Annotated[int, Field(ge=0), BeforeValidator(parse_integer), WithJsonSchema(_INTEGER_SCHEMA)]
Change = Annotated[int, BeforeValidator(_parse_signed), WithJsonSchema({"type": ["integer", "string"]})]
Name = Annotated[str, Field(min_length=1)]
Arguments = Annotated[dict[str, Any] | list[Any], BeforeValidator(_arguments)]
Ids = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(_as_list),
    WithJsonSchema({"anyOf": [_NAME_SCHEMA, {"type": "array", "items": _NAME_SCHEMA, "minItems": 1}]}),
]
Options = Annotated[
    dict[str, Annotated[str, BeforeValidator(_option_text)]],
    BeforeValidator(_flatten),
    WithJsonSchema({"type": "object"}),
]
PortTables = dict[str, Any]
"""As written. Their keys differ by chain, and `ports.written` reads them."""


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class PaymentTable(Table):
    """A payment that the call must make."""

    to: str = Field(description="The actor who is paid.")
    amount: Integer


class AllocatorTable(Table):
    """What NEAR's reusing allocator must count during the call."""

    allocations: Integer | None = None
    reuses: Integer | None = None
    deallocations: Integer | None = None


class ActionTable(Table):
    """What a deployment and a step have in common."""

    caller: Name = Field(default="deployer", description="The actor who sends it.")
    args: Arguments = Field(default_factory=list, description="Arguments by name, or as a list in order.")
    time: Integer | None = Field(default=None, description="The block time in seconds, from here on.")
    height: Integer | None = Field(default=None, description="The block height, from here on.")
    fails: str | None = Field(
        default=None, description="The name of the failure. Without it, it must succeed."
    )
    events: list[dict[str, dict[str, Any]]] | None = Field(
        default=None, description="Every event in order, each as { Name = { field = value } }."
    )
    payments: list[PaymentTable] | None = Field(default=None, description="Every payment, in order.")
    movements: dict[str, dict[str, Change]] | None = Field(
        default=None, description="Every balance that changes, as { asset = { holder = change } }."
    )
    balances: dict[str, dict[str, Integer]] = Field(
        default_factory=dict,
        description="What the tokens themselves must then say, as { asset = { holder = amount } }.",
    )
    state: dict[str, Any] = Field(
        default_factory=dict,
        description="What the chain's storage must then hold. For a map, a table of some of its keys.",
    )
    budget: dict[str, Integer] = Field(
        default_factory=dict, description="A ceiling on the cost for each target named, in its own unit."
    )


class DeployTable(ActionTable):
    """How the contract is deployed."""

    value: Integer = Field(default=0, description="Funds for a port's constructor.")


class BindTable(Table):
    """The address that the step returns is a contract, which later steps reach with `to`."""

    name: Name = Field(description="Its address in this scenario.")
    artifact: Name = Field(description="The file that states its interface, relative to this file.")


class TransferTable(Table):
    """What a wallet would send to the token itself."""

    asset: Name
    to: Name
    amount: Integer


class StepTable(ActionTable):
    """One call, transfer or upgrade, and what it must do."""

    call: str = Field(default="", description="The method.")
    transfer: TransferTable | None = None
    upgrade: Name | None = Field(
        default=None, description="The source of the next version, relative to this file."
    )
    to: Name = Field(default="self", description="The peer to call in place of the main contract.")
    value: Integer = Field(default=0, description="The funds attached.")
    advance: Integer = Field(
        default=0, description="Seconds added to the block time before each run of the step."
    )
    repeat: int = Field(
        default=1, ge=1, le=MAX_REPEAT, description="How often it runs. The last run is checked."
    )
    returns: Any = Field(default=None, description="The result.")
    allocator: AllocatorTable | None = None
    bind: BindTable | None = None


class AssetTable(Table):
    """A token of each chain's own kind, made for this run."""

    name: Name = Field(description="What binds it to a contract, and names it in `balances` and `transfer`.")
    balances: dict[str, Integer] = Field(default_factory=dict, description="What each actor starts with.")
    decimals: int = Field(default=6, ge=0, le=MAX_TOKEN_DECIMALS)
    kind: Ids | None = Field(
        default=None, description="A chain's second kind of token: token-2022, cw20 or both."
    )
    port: PortTables = Field(default_factory=dict, description="Prebuilt token contracts, by target.")


class PeerTable(Table):
    """Another contract, deployed before the main one."""

    name: Name = Field(description="Its address in this scenario.")
    contract: Name | None = Field(default=None, description="Its source, relative to this file.")
    port: PortTables = Field(default_factory=dict, description="Prebuilt artifacts, by target.")
    caller: Name = Field(default="deployer", description="The actor who deploys it.")
    args: Arguments = Field(default_factory=list, description="Arguments by name, or as a list in order.")


class ScenarioTable(Table):
    """A contract, the calls made to it, and what every chain must answer."""

    model_config = ConfigDict(title="ProofForge scenario")

    version: int = Field(
        default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION, description="The version of this format."
    )
    description: str = Field(default="", description="What the scenario shows.")
    include: list[Name] = Field(
        default_factory=list, description="Files whose tables this one shares, relative to this file."
    )
    targets: Ids | None = Field(default=None, description="The only targets that this scenario is for.")
    contract: Name | None = Field(
        default=None,
        description="The contract's source, relative to this file, or @fungible. Only ports can do without.",
    )
    port: PortTables = Field(default_factory=dict, description="Prebuilt artifacts, by target.")
    rejects: dict[str, Ids] = Field(
        default_factory=dict, description="The targets that must refuse the contract, with the ids they cite."
    )
    options: Options = Field(default_factory=dict, description="Build options, such as near.allocator.")
    may_fail: bool = Field(
        default=False, description="A step without `fails` need not succeed, as in a claim's counterexample."
    )
    asset: list[AssetTable] = Field(default_factory=list)
    peer: list[PeerTable] = Field(default_factory=list)
    deploy: DeployTable = Field(default_factory=DeployTable)
    step: list[StepTable] = Field(default_factory=list)
