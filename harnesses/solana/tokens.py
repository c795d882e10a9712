"""SPL Token and Token-2022: their addresses, and the instructions that make and move their tokens."""

import hashlib
import json
import struct
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey
from solders.system_program import ID as SYSTEM_PROGRAM
from solders.system_program import allocate, assign

from proofforge.compiler.contract.solana_keys import derive
from proofforge.compiler.contract.values import Json

TOKEN: Final = "@spl-token"
PROGRAMS: Final = {
    TOKEN: Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"),
    "@token-2022": Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"),
}
IDL_PATH: Final = Path(__file__).with_name("spl_token.json")
"""Ours, since SPL Token publishes none. Token-2022 takes the same instructions."""
ISSUED_SEED: Final = hashlib.sha256(b"account:Mint").digest()[:8]
"""Of the mint that a contract of ours issues."""
MINT_BYTES: Final = 82

_ASSOCIATED: Final = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
_ACCOUNT_BYTES, _DECIMALS_AT = 165, 44
_MINT_TO, _TRANSFER_CHECKED, _INITIALIZE_MINT2 = 7, 12, 20
_CREATE_IDEMPOTENT: Final = b"\1"
_EXTENDED_KINDS: Final = {b"\1": "Mint", b"\2": "TokenAccount"}


class Holding(NamedTuple):
    mint: Pubkey
    holder: Pubkey
    amount: int


@cache
def idl() -> Json:
    return json.loads(IDL_PATH.read_bytes())


def kind_of(data: bytes) -> str | None:
    """The name of the type that an account of a token program holds."""
    plain = {MINT_BYTES: "Mint", _ACCOUNT_BYTES: "TokenAccount"}
    return plain.get(len(data)) or _EXTENDED_KINDS.get(data[_ACCOUNT_BYTES : _ACCOUNT_BYTES + 1])


def holding_in(account: Account) -> Holding | None:
    if account.owner not in PROGRAMS.values() or kind_of(account.data) != "TokenAccount":
        return None
    mint, holder, amount = struct.unpack_from("<32s32sQ", account.data)
    return Holding(Pubkey(mint), Pubkey(holder), amount)


def associated_address(owner: Pubkey, mint: Pubkey, program: Pubkey) -> Pubkey:
    return derive((bytes(owner), bytes(program), bytes(mint)), _ASSOCIATED)


def create_associated(payer: Pubkey, owner: Pubkey, mint: Pubkey, program: Pubkey) -> Instruction:
    accounts = [
        AccountMeta(payer, True, True),
        AccountMeta(associated_address(owner, mint, program), False, True),
        *(AccountMeta(key, False, False) for key in (owner, mint, SYSTEM_PROGRAM, program)),
    ]
    return Instruction(_ASSOCIATED, _CREATE_IDEMPOTENT, accounts)


def create_mint(mint: Pubkey, decimals: int, authority: Pubkey, program: Pubkey) -> list[Instruction]:
    """In an account that holds its rent already."""
    return [
        allocate({"pubkey": mint, "space": MINT_BYTES}),
        assign({"pubkey": mint, "owner": program}),
        initialize_mint(mint, decimals, authority, program),
    ]


def initialize_mint(mint: Pubkey, decimals: int, authority: Pubkey, program: Pubkey) -> Instruction:
    data = struct.pack("<BB32s?", _INITIALIZE_MINT2, decimals, bytes(authority), False)
    return Instruction(program, data, [AccountMeta(mint, False, True)])


def give(
    payer: Pubkey, holder: Pubkey, mint: Pubkey, authority: Pubkey, amount: int, program: Pubkey
) -> list[Instruction]:
    """Mints to the holder's associated token account, which need not exist."""
    account = associated_address(holder, mint, program)
    return [
        create_associated(payer, holder, mint, program),
        mint_to(mint, account, authority, amount, program),
    ]


def transfer_checked(
    sender: Pubkey, to: Pubkey, mint: Pubkey, described: Account, amount: int
) -> Instruction:
    """Between associated token accounts. `described` is the mint's account."""
    source, target = (
        AccountMeta(associated_address(each, mint, described.owner), False, True) for each in (sender, to)
    )
    data = struct.pack("<BQB", _TRANSFER_CHECKED, amount, described.data[_DECIMALS_AT])
    accounts = [source, AccountMeta(mint, False, False), target, AccountMeta(sender, True, False)]
    return Instruction(described.owner, data, accounts)


def mint_to(mint: Pubkey, account: Pubkey, authority: Pubkey, amount: int, program: Pubkey) -> Instruction:
    accounts = [AccountMeta(key, False, True) for key in (mint, account)]
    data = struct.pack("<BQ", _MINT_TO, amount)
    return Instruction(program, data, [*accounts, AccountMeta(authority, True, False)])
