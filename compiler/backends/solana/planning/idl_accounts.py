"""Lists each instruction's accounts for the IDL, with all that a client needs to find them."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.aliases import CALLER, SELF
from proofforge.compiler.backends.solana.planning.names import Namespace
from proofforge.compiler.backends.solana.planning.plan import (
    DeclaredEntry,
    InstructionPlan,
    ProgramPlan,
    seeds,
)
from proofforge.compiler.backends.solana.planning.tokens import ASSOCIATED_TOKEN_PROGRAM, DeclaredAsset
from proofforge.compiler.contract import base58
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import FunctionKind
from proofforge.compiler.ir.operations.accounts import SYSTEM_PROGRAM, TOKEN_PROGRAM

_ACCOUNT_OF: Final = {CALLER: "caller", SELF: "state"}


class RecordNames(NamedTuple):
    """Of an asset's accounts, and of the state's fields that hold them, which Anchor matches by name."""

    token_program: str
    mint: str
    vault: str


class AccountLists:
    def __init__(self, plan: ProgramPlan, program_id: bytes, state_fields: Namespace) -> None:
        self._plan, self._program_id = plan, program_id
        self.records = {
            name: RecordNames(*(state_fields.claim(f"{name}_{part}") for part in RecordNames._fields))
            for name in plan.assets
        }

    def of(self, instruction: InstructionPlan) -> list[Json]:
        accounts = [_account("state", instruction.writes_state, pda={"seeds": [_constant(layout.STATE_TAG)]})]
        if instruction.takes_caller:
            accounts.append(_account("caller", instruction.caller_pays, signer=True))
        if instruction.is_for_authority:
            pda = {"seeds": [_constant(self._program_id)], "program": _key(layout.UPGRADEABLE_LOADER)}
            accounts.append(_account("program_data", False, pda=pda))
        of_assets = (name for record in self.records.values() for name in record)
        names = Namespace(["system_program", *of_assets, *(account["name"] for account in accounts)])
        accounts += [self._entry(entry, names) for entry in instruction.entries]
        if instruction.takes_system_program:
            accounts.append(_account("system_program", False, address=SYSTEM_PROGRAM))
        for declared in instruction.accounts:
            signs = {"signer": True} if declared.signer else {}
            name = names.claim(declared.name)
            accounts.append(_account(name, declared.writable, **_argument(declared.name), **signs))
        for asset in instruction.assets:
            accounts += self._asset(asset, instruction.role is FunctionKind.INIT, names)
        if instruction.opens_holdings:
            name = names.claim("associated_token_program")
            accounts.append(_account(name, False, address=ASSOCIATED_TOKEN_PROGRAM))
        return accounts

    def _entry(self, entry: DeclaredEntry, names: Namespace) -> Json:
        written = [_constant(self._plan.maps[entry.map].discriminator), *map(_seed, seeds(entry.keys))]
        name = "_".join([entry.map, *(_seed_name(key) for key in entry.keys if isinstance(key, n.Var))])
        return _account(names.claim(name), entry.writable, pda={"seeds": written})

    def _asset(self, asset: DeclaredAsset, binds: bool, names: Namespace) -> Iterator[Json]:
        record, bound_by = self.records[asset.name], self._plan.assets[asset.name].bound_by
        if bound_by is None:
            yield _account(record.mint, asset.changes_supply, pda={"seeds": [_constant(layout.MINT_LABEL)]})
            yield _account(record.token_program, False, address=TOKEN_PROGRAM)
        elif binds:
            yield _account(record.mint, False, **_argument(bound_by))
            yield _account(record.token_program, False, docs=[f"The owner of `{record.mint}`"])
        else:
            yield from (
                _account(name, False, relations=["state"]) for name in (record.mint, record.token_program)
            )
        token = [{"kind": "account", "path": name} for name in (record.token_program, record.mint)]
        for holder in (SELF, *asset.holders):
            name = record.vault if holder == SELF else names.claim(f"{asset.name}_of_{_seed_name(holder)}")
            pda = {"seeds": [_seed(holder), *token], "program": _key(ASSOCIATED_TOKEN_PROGRAM)}
            yield _account(name, True, pda=pda)


def _account(name: str, writable: bool, **details: Json) -> Json:
    return {"name": name, **({"writable": True} if writable else {}), **details}


def _argument(name: str) -> dict[str, Json]:
    return {"docs": [f"The argument `{name}`"]}


def _seed(seed: n.Var | bytes) -> Json:
    if isinstance(seed, bytes):
        return _constant(seed)
    return {"kind": "account" if seed in _ACCOUNT_OF else "arg", "path": _seed_name(seed)}


def _seed_name(key: n.Var) -> str:
    return _ACCOUNT_OF.get(key, key.name)


def _key(text: str) -> Json:
    return _constant(base58.decode_key(text) or b"")


def _constant(data: bytes) -> Json:
    return {"kind": "const", "value": list(data)}
