"""Reads a Solana program that somebody else built, with its Anchor IDL."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from solders.litesvm import LiteSVM
from solders.pubkey import Pubkey

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import EventField, EventSignature, Interface, Method
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.solana_keys import AddressBook, derive
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.contract.values import Json
from proofforge.harnesses import prebuilt
from proofforge.harnesses.prebuilt import BadArtifact, Prebuilt, Unsupported, expecting, name_in
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.solana import field_views, tokens
from proofforge.harnesses.solana.accounts import Sender, argument_named
from proofforge.harnesses.solana.idl_types import IdlTypes
from proofforge.harnesses.solana.layouts import Layouts
from proofforge.harnesses.solana.loader import UPGRADEABLE_LOADER
from proofforge.harnesses.solana.program import Program
from proofforge.harnesses.solana.wiring import CallPlan, Key, Wiring, reached

_ELF: Final = b"\x7fELF"
_EVENT_ACCOUNTS: Final = {"event_authority": {"seeds": ["__event_authority"]}, "program": "$program"}
"""What `#[event_cpi]` adds to an instruction."""


@dataclass(frozen=True)
class Plan:
    """The Solana keys of a port's table, as they are written there."""

    accounts: Mapping[str, Json] = field(default_factory=dict)
    calls: Mapping[str, CallPlan] = field(default_factory=dict)
    """By the name of the instruction, or of the view that a `read` adds."""
    mints: Mapping[str, Json] = field(default_factory=dict)
    token_accounts: Mapping[str, Json] = field(default_factory=dict)
    pays: Json = None
    program_id: str | None = None


@dataclass(frozen=True)
class Files:
    code: bytes
    idl: Json
    path: Path
    idl_path: Path

    @property
    def instructions(self) -> list[str]:
        with expecting("an Anchor IDL", self.idl_path, "idl"):
            return list(map(name_in, self.idl["instructions"]))


def read(path: Path, idl_path: Path | None) -> Files:
    """Either may be the name of a token program, for what we ship. Raises `BadArtifact`."""
    shipped = tokens.PROGRAMS.get(path.name)
    code = _shipped_code(shipped) if shipped else prebuilt.read_file(path)
    if not code.startswith(_ELF):
        raise BadArtifact(f"{path} is not an ELF file", "name the `.so` file that you would deploy")
    if (idl_path := idl_path or (path if shipped else None)) is None:
        raise BadArtifact("a Solana program needs its Anchor IDL", "name that file with `idl`")
    if idl_path.name in tokens.PROGRAMS:
        address = str(shipped or tokens.PROGRAMS[idl_path.name])
        return Files(code, {**tokens.idl(), "address": address}, path, idl_path)
    return Files(
        code, prebuilt.parse_json(prebuilt.read_text(idl_path, "idl"), idl_path, "idl"), path, idl_path
    )


def load(files: Files, plan: Plan) -> Prebuilt:
    """Raises `BadArtifact`."""
    idl = files.idl
    with expecting("an Anchor IDL", files.idl_path, "idl"):
        if idl["instructions"] and "address" not in idl:
            cause = f"{files.idl_path} has no `address`, like the IDLs before Anchor 0.30"
            raise BadArtifact(cause, "`anchor idl convert` brings it up to date", "idl")
        reader = _Reader(idl, plan)
        interface = reader.interface(files.path.stem)
        idl = {**idl, "instructions": reader.entries}
        program = Program(Pubkey.from_string(idl["address"]), idl, interface, None)
        interface = replace(interface, errors=tuple(map(str, program.errors.values())))
        details: dict[str, Json] = {"idl": "idl.json", "accounts": bool(plan.accounts), **reader.set_up()}
        if "allocator" not in idl.get("metadata", {}):  # Ours run under any id, and Anchor's check theirs.
            details |= {"foreign": True, "programId": idl["address"]}
        if plan.program_id:
            details["programId"] = plan.program_id
        contents = {"program.so": files.code, "idl.json": json_file(idl)}
    artifact = Artifact("solana-sbpf-asm", interface, contents, "program.so", details)
    return Prebuilt(artifact, "Anchor IDL", reader.unusable, initializer="initialize")


def check_accounts(artifact: Artifact, method: Method) -> None:
    """Raises `BadArtifact` unless every account of the instruction can be found."""
    args = [field_views.blank(param.type) for param in method.params]
    try:
        with expecting("a usable IDL", Path(f"the instruction `{method.name}`"), "idl"):
            program = Program.of(artifact, Pubkey.default())
            accounts = program.accounts(method, args, Sender(Pubkey.default(), AddressBook()))
            if read := program.instructions[method.name].get("read"):
                accounts.key(read["account"])
            else:
                accounts.instruction()
    except Inapplicable as error:
        hint = 'give it a name in `accounts`, as in `accounts = { vault = "the_vault" }`'
        raise BadArtifact(f"in `{method.name}`, {error}", hint, "accounts") from None


def _shipped_code(program: Pubkey) -> bytes:
    svm = LiteSVM()
    account = svm.get_account(derive((bytes(program),), UPGRADEABLE_LOADER)) or svm.get_account(program)
    assert account
    return account.data[account.data.index(_ELF) :]


def _flat(listed: list[Json]) -> Iterator[Json]:
    """Anchor nests groups of accounts."""
    for account in listed:
        yield from _flat(account["accounts"]) if "accounts" in account else [account]


def _check_names(given: Mapping[str, Json], accounts: list[Json], key: Key, lack: str) -> None:
    declared = sorted(set(map(name_in, accounts)))
    for name in given:
        if name.partition(".")[0] not in declared:
            raise BadArtifact(f"{lack} `{name}`; {nearest(name, declared)}", key=key)


class _Reader:
    def __init__(self, idl: Json, plan: Plan) -> None:
        self.entries: list[Json] = []
        """The instructions with their sources, and the views that read accounts."""
        self.unusable: dict[str, str] = {}
        self._idl = idl
        self._plan = plan
        self._types = IdlTypes(idl)
        self._instructions = [{**e, "accounts": list(_flat(e["accounts"]))} for e in idl["instructions"]]
        own = (name for name, key in tokens.PROGRAMS.items() if str(key) == idl["address"])
        usual = next(own, tokens.TOKEN)
        self._programs = {name: mint["program"] or usual for name, mint in plan.mints.items()}

    def interface(self, name: str) -> Interface:
        everyones = [account for entry in self._instructions for account in entry["accounts"]]
        _check_names(self._plan.accounts, everyones, ("accounts",), "no instruction has an account")
        views = {name: call for name, call in self._plan.calls.items() if call.read}
        methods, events = [self._view(*each) for each in views.items()], []
        for entry in (each for each in self._instructions if name_in(each) not in views):
            try:
                methods.append(self._method(entry, self._plan.calls.get(entry["name"], CallPlan())))
            except Unsupported as obstacle:
                self.unusable[entry["name"]] = str(obstacle)
        for event in map(name_in, self._idl.get("events", ())):
            try:
                fields = tuple(EventField(each.name, each.type) for each in self._types.fields(event))
                events.append(EventSignature(event, fields))
            except Unsupported as obstacle:
                self.unusable[event] = str(obstacle)
        return Interface(name, None, tuple(methods), tuple(events), ())

    def set_up(self) -> dict[str, Json]:
        """The details that the harness acts on as it deploys."""
        plan, wiring = self._plan, Wiring((), (), Method("", ()))
        for name, account in plan.token_accounts.items():
            if account["mint"] not in plan.mints:
                cause = f"`mints` does not list `{account['mint']}`"
                raise BadArtifact(cause, key=("token_accounts", name, "mint"))
        mints = {
            name: mint | {"program": self._programs[name], "authority": authority}
            for name, mint in plan.mints.items()
            for authority in [wiring.account(mint["authority"], ("mints", name, "authority"))]
        }
        held = {
            name: account | {"owner": wiring.account(account["owner"], ("token_accounts", name, "owner"))}
            for name, account in plan.token_accounts.items()
        }
        pays = None if plan.pays is None else wiring.account(plan.pays, ("deploy", "pays"))
        return {"mints": mints, "tokenAccounts": held, "pays": pays}

    def _method(self, entry: Json, call: CallPlan) -> Method:
        name, accounts = entry["name"], entry["accounts"]
        if len(set(map(name_in, accounts))) < len(accounts):
            raise BadArtifact(f"`{name}` has two accounts of one name", key="idl")
        _check_names(call.accounts, accounts, (*call.key, "accounts"), f"`{name}` has no account")
        params = self._types.members(entry["args"])
        result = self._types.of(entry["returns"]) if "returns" in entry else None
        wiring = Wiring(params, [each["name"] for each in accounts], call.model)
        sources = self._sources(entry, call, wiring)
        self.entries.append({**entry, "sources": sources, "unsent": list(wiring.unsent)})
        view = bool(result) and not any(account.get("writable") for account in accounts)
        return Method(name, (*params, *(t.Member(*each) for each in wiring.unsent.items())), result, view)

    def _view(self, name: str, call: CallPlan) -> Method:
        """It knows the accounts of the instruction that derives its own, and takes the arguments needed."""
        entry = self._deriving(call.read["account"])
        _check_names(call.accounts, entry["accounts"], (*call.key, "accounts"), "it is found by no account")
        params = self._types.members(entry["args"])
        wiring = Wiring(params, [each["name"] for each in entry["accounts"]], call.model)
        layouts = Layouts(self._idl, Pubkey.default())
        read, result = field_views.planned(call.read, (*call.key, "read"), wiring, layouts)
        entry = {**entry, "name": name, "read": read, "sources": self._sources(entry, call, wiring)}
        self.entries.append(entry)
        known = {param.name: param.type for param in params} | wiring.unsent
        used = {
            argument_named(each["path"].partition(".")[0], known)
            for source in (read["account"], *read["where"].values())
            for each in reached(source, entry)
            if each.get("kind") in ("arg", "integer")
        }
        return Method(name, tuple(t.Member(*each) for each in known.items() if each[0] in used), result, True)

    def _deriving(self, written: Json) -> Json:
        """The first instruction that has seeds for the account, or else the first that has it at all."""
        having = [
            (entry, "pda" in account)
            for entry in self._instructions
            for account in entry["accounts"]
            if written == f"${name_in(account)}"
        ]
        return max(having, key=lambda each: each[1])[0] if having else {"accounts": [], "args": []}

    def _sources(self, entry: Json, call: CallPlan, wiring: Wiring) -> dict[str, Json]:
        declared = {account["name"]: account for account in entry["accounts"]}
        given: dict[str, tuple[Json, Key]]
        given = {name: (each, ("accounts", name)) for name, each in self._plan.accounts.items()}
        given |= {name: (each, (*call.key, "accounts", name)) for name, each in call.accounts.items()}
        sources = {
            name: wiring.account(written, key, own) if name == own else wiring.field(written, key, own)
            for name, (written, key) in given.items()
            if (own := name.partition(".")[0]) in declared
        }
        arguments = {name_in(each) for each in entry["args"]}
        for name, account in declared.items():
            is_open = not (name in sources or "pda" in account or "address" in account)
            if is_open and (usual := self._usual(account, arguments, declared, wiring, bool(call.read))):
                sources[name] = usual
        return sources

    def _usual(self, account: Json, arguments: set[str], others: Json, wiring: Wiring, view: bool) -> Json:
        """The source of an account that the IDL leaves open, if its name says enough."""
        name, programs = account["name"], set(self._programs.values())
        if account.get("optional"):
            return {"kind": "program"}  # which Anchor reads as its absence
        if name in arguments or account.get("signer"):
            return wiring.namesake(name) if view else None
        if name in self._plan.mints or name in self._plan.token_accounts:
            return wiring.namesake(name) or wiring.account(name, ())
        if name == "token_program" and len(programs) == 1:
            return wiring.account(programs.pop(), ())
        if name in _EVENT_ACCOUNTS and "event_authority" in others:
            return wiring.account(_EVENT_ACCOUNTS[name], ())
        return wiring.namesake(name)
