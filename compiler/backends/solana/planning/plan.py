"""What a module becomes on Solana: its accounts, and the accounts that each instruction takes.

Its types are those of the source, which clients see.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.aliases import CALLER, SELF
from proofforge.compiler.backends.solana.planning.errors import failure_codes
from proofforge.compiler.backends.solana.planning.footprint import (
    ACCOUNTS,
    HOLDINGS,
    MINTS,
    PAYERS,
    PEERS,
    PURSES,
    SIGNERS,
    EntryKey,
    Footprint,
    Use,
    asset_key,
    footprints,
    is_known,
    key_count,
)
from proofforge.compiler.backends.solana.planning.names import Namespace
from proofforge.compiler.backends.solana.planning.tokens import AssetRecord, DeclaredAsset, asset_records
from proofforge.compiler.backends.solana.planning.upgrades import in_stored_order, state_bytes_of
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, FunctionKind, Module

_PAYS: Final = Use.WRITES_ENTRIES | Use.DELETES | Use.ACTS_OUTSIDE
_FOR_AUTHORITY: Final = (FunctionKind.INIT, FunctionKind.MIGRATE)
_NO_INITIALIZER: Final = "__init__"


@dataclass(frozen=True)
class StateField:
    name: str
    type: t.Type
    offset: int


@dataclass(frozen=True)
class MapAccounts:
    """One account for each entry: the discriminator, the keys, the value, and who paid its rent."""

    name: str
    discriminator: bytes
    keys: tuple[t.Type, ...]
    value: t.Type
    header_bytes: int
    size: int
    deletable: bool

    @property
    def value_end(self) -> int:
        return self.size - layout.PAYER_BYTES


@dataclass(frozen=True)
class DeclaredEntry:
    """An entry whose account the IDL derives. A key is a parameter, a constant or one of two accounts."""

    map: str
    keys: tuple[n.Atom, ...]
    writable: bool


@dataclass(frozen=True)
class DeclaredAccount:
    """The account whose address is the parameter of that name."""

    name: str
    writable: bool
    signer: bool


@dataclass(frozen=True)
class WorstCase:
    accounts: int
    """Of the whole transaction, with its programs."""
    passed_accounts: int
    """Of the instruction."""
    searches_accounts: bool
    calls_other_programs: bool
    peers: int
    entries: int
    entries_written: int
    entries_deleted: int
    inner_calls: int
    log_bytes: int
    """Of events and of calls to other programs."""


@dataclass(frozen=True)
class InstructionPlan:
    """The accounts are the state, the caller, the program's data, the entries, the System program, the
    declared accounts and those of assets, each only if it is needed. Any others follow, in any order."""

    name: str
    function: str
    role: FunctionKind
    discriminator: bytes
    params: tuple[t.Member, ...]
    result: t.Type | None
    writes_state: bool
    takes_caller: bool
    caller_pays: bool
    helpers_read_caller: bool
    entries: tuple[DeclaredEntry, ...]
    takes_system_program: bool
    accounts: tuple[DeclaredAccount, ...]
    assets: tuple[DeclaredAsset, ...]
    opens_holdings: bool
    closes_entries: bool
    worst_case: WorstCase

    @property
    def is_view(self) -> bool:
        return self.role is FunctionKind.VIEW

    @property
    def is_for_authority(self) -> bool:
        return self.role in _FOR_AUTHORITY


@dataclass(frozen=True)
class ProgramPlan:
    name: str
    state: dict[str, StateField]
    state_bytes: int
    old_state_bytes: int | None
    """Under the version that this one upgrades."""
    assets: dict[str, AssetRecord]
    maps: dict[str, MapAccounts]
    instructions: tuple[InstructionPlan, ...]
    """The initialiser comes first, and a migration last."""
    error_codes: dict[str, int]


def initializer(module: Module) -> Function:
    """Every program has one, because something must create the state account."""
    return module.init or Function(_NO_INITIALIZER, FunctionKind.INIT, (), (), (), span=module.span)


def public_functions(module: Module) -> tuple[Function, ...]:
    """One for each instruction."""
    return initializer(module), *module.entrypoints, *filter(None, [module.migration])


def make_plan(context: BuildContext) -> ProgramPlan:
    """Follows the unoptimised module, so that the layout and the IDL are the same at every level."""
    module, source, interface = context.unoptimized, context.source, context.interface
    deleted = {
        statement.place.root.name
        for function in module.functions
        for statement in walk.statements(function.body)
        if isinstance(statement, n.Delete)
    }
    state, maps = {}, {}
    assets = asset_records(source)
    offset = layout.STATE_HEADER_BYTES + layout.ASSET_BYTES * len(assets)
    bindings = {f".{name}.token": asset.offset + layout.ASSET_MINT for name, asset in assets.items()}
    declared = {variable.name: variable.type for variable in source.state}
    for variable in in_stored_order(context):
        keys, value = t.map_shape(declared.get(variable.name, variable.type))
        if keys:
            header = layout.TAG_BYTES + sum(map(layout.size_of, keys))
            tag = layout.tag("account", f"{variable.name}_entry")
            size = header + layout.size_of(value) + layout.PAYER_BYTES
            maps[variable.name] = MapAccounts(
                variable.name, tag, keys, value, header, size, variable.name in deleted
            )
        elif variable.name in bindings:
            state[variable.name] = StateField(variable.name, value, bindings[variable.name])
        else:
            state[variable.name] = StateField(variable.name, value, offset)
            offset += layout.size_of(value)
    measured = footprints(module)
    names = Namespace(method.name for method in interface.entrypoints)
    instructions = tuple(
        _instruction(
            function,
            function.public_name or names.claim("migrate" if function is source.migration else "initialize"),
            measured.get(function.name, Footprint()),
            maps,
            source,
        )
        for function in public_functions(source)
    )
    old_bytes = state_bytes_of(context.predecessor) if context.predecessor else None
    codes = failure_codes(interface.errors)
    return ProgramPlan(module.name, state, offset, old_bytes, assets, maps, instructions, codes)


def seeds(keys: tuple[n.Atom, ...]) -> list[n.Var | bytes]:
    """What follows the discriminator in an entry's PDA."""
    found: list[n.Var | bytes] = []
    for key in keys:
        if isinstance(key, n.Var):
            found.append(key)
        else:
            data = layout.packed(key)
            found += (data[start : start + 32] for start in range(0, len(data), 32))
    return found


def _instruction(
    function: Function, name: str, footprint: Footprint, maps: dict[str, MapAccounts], module: Module
) -> InstructionPlan:
    sets_up = function.role in _FOR_AUTHORITY
    # A program can ask for any account but these, and a client must not lack them under a later version.
    takes_all = sets_up or (module.upgradeable and function.role is FunctionKind.ENTRY)
    uses = footprint.uses
    pays = takes_all or bool(uses & _PAYS)
    entries = tuple(
        DeclaredEntry(key.map, key.keys, touches.written > 0)
        for key, touches in footprint.entries.items()
        if _derivable(key, function)
    )
    accounts = tuple(
        DeclaredAccount(param.name, touches.written > 0, EntryKey(SIGNERS, (param,)) in footprint.entries)
        for param in function.params
        if (touches := footprint.entries.get(EntryKey(ACCOUNTS, (param,))))
    )
    takes_caller = pays or Use.CALLER in uses
    takes_system_program = takes_all or bool(uses & (Use.WRITES_ENTRIES | Use.ACTS_OUTSIDE))
    return InstructionPlan(
        name,
        function.name,
        function.role,
        layout.tag("global", name),
        tuple(t.Member(param.name, param.type) for param in function.params),
        function.results[0] if function.results else None,
        writes_state=takes_all or Use.WRITES_STATE in uses,
        takes_caller=takes_caller,
        caller_pays=pays,
        helpers_read_caller=Use.CALLER_IN_HELPER in uses,
        entries=entries,
        takes_system_program=takes_system_program,
        accounts=accounts,
        assets=tuple(_declared_assets(footprint, function, (asset.name for asset in module.assets))),
        opens_holdings=Use.OPENS_HOLDINGS in uses,
        closes_entries=Use.DELETES in uses,
        worst_case=_worst_case(footprint, maps, sets_up, len(entries), takes_caller + takes_system_program),
    )


def _declared_assets(
    footprint: Footprint, function: Function, names: Iterable[str]
) -> Iterator[DeclaredAsset]:
    for name in names:
        if mint := footprint.entries.get(EntryKey(MINTS, (asset := asset_key(name),))):
            known = (CALLER, *function.params)
            holders = (each for each in known if EntryKey(HOLDINGS, (asset, each)) in footprint.entries)
            yield DeclaredAsset(name, mint.written > 0, tuple(holders))


def _derivable(key: EntryKey, function: Function) -> bool:
    """Anchor's clients make seeds of unsigned integers, keys and byte arrays.

    They make none of bools or padded text, and a wrong one of a negative number.
    """
    if key.map in (PEERS, PURSES, PAYERS, ACCOUNTS, SIGNERS, MINTS, HOLDINGS) or not is_known(key):
        return False
    plain = [
        param for param in function.params if isinstance(param.type, t.IntType | t.AddressType | t.HashType)
    ]
    return len(seeds(key.keys)) < layout.MAX_SEED_BYTES // 32 and all(
        isinstance(atom, n.Const) or atom in (CALLER, SELF, *plain) for atom in key.keys
    )


def _worst_case(
    footprint: Footprint, maps: dict[str, MapAccounts], sets_up: bool, declared: int, fixed: int
) -> WorstCase:
    read: Counter[str] = Counter()
    written: Counter[str] = Counter()
    for key, touches in footprint.entries.items():
        read[key.map] += touches.read
        written[key.map] += touches.written
    room = {name: key_count(maps[name].keys) for name in read if name in maps}
    entries = max(declared, sum(min(read[name], most) for name, most in room.items()))
    created = sum(min(written[name], most) for name, most in room.items())
    deleted = min(read[PAYERS], created)
    others = sets_up + entries + deleted + 2 * read[PEERS] + read[PURSES] + read[ACCOUNTS]
    others += len(("mint", "program", "vault")) * read[MINTS] + read[HOLDINGS]
    others += Use.OPENS_HOLDINGS in footprint.uses
    return WorstCase(
        accounts=len(("state", "fee payer", "this program", "System", "ComputeBudget")) + others,
        passed_accounts=1 + fixed + others,
        searches_accounts=bool(read),
        calls_other_programs=footprint.inner_calls > 0,
        peers=read[PEERS],
        entries=entries,
        entries_written=created,
        entries_deleted=deleted,
        inner_calls=footprint.inner_calls + created + sets_up,
        log_bytes=footprint.log_bytes,
    )
