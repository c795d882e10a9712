"""The instructions of the upgradeable loader, which takes a program through a buffer account."""

import struct
from enum import IntEnum
from typing import Final

from solders import system_program, sysvar
from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.contract.solana_keys import derive
from proofforge.harnesses.solana.cluster import Receipt

UPGRADEABLE_LOADER: Final = Pubkey.from_string("BPFLoaderUpgradeab1e11111111111111111111111")
BUFFER_HEADER_BYTES: Final = 37
PROGRAM_BYTES: Final = 36
PROGRAM_DATA_HEADER_BYTES: Final = 45

AUTHORITY_AT: Final = 12
"""In a program's data account, after its kind and the slot of its last change: a flag, and then the key."""

_LEAST_EXTENSION: Final = 10_240
_CHUNK_BYTES: Final = 900
"""What is left of a transaction when the payer and the authority both sign."""


class _Tag(IntEnum):
    INITIALIZE_BUFFER = 0
    WRITE = 1
    DEPLOY_WITH_MAX_DATA_LEN = 2
    UPGRADE = 3
    CLOSE = 5
    EXTEND_PROGRAM = 6


def data_address(program: Pubkey) -> Pubkey:
    return derive((bytes(program),), UPGRADEABLE_LOADER)


def create_account(payer: Pubkey, account: Pubkey, size: int, lamports: int) -> list[Instruction]:
    """In three steps, because `CreateAccount` refuses an address with lamports, which anyone can send."""
    return [
        system_program.transfer({"from_pubkey": payer, "to_pubkey": account, "lamports": lamports}),
        system_program.allocate({"pubkey": account, "space": size}),
        system_program.assign({"pubkey": account, "owner": UPGRADEABLE_LOADER}),
    ]


def initialize_buffer(buffer: Pubkey, authority: Pubkey) -> Instruction:
    return _instruction(_Tag.INITIALIZE_BUFFER, b"", _writable(buffer), _readable(authority))


def writes(buffer: Pubkey, authority: Pubkey, elf: bytes) -> list[Instruction]:
    chunks = ((at, elf[at : at + _CHUNK_BYTES]) for at in range(0, len(elf), _CHUNK_BYTES))
    accounts = _writable(buffer), _signer(authority)
    return [
        _instruction(_Tag.WRITE, struct.pack("<IQ", at, len(data)) + data, *accounts) for at, data in chunks
    ]


def deploy(payer: Pubkey, program: Pubkey, buffer: Pubkey, authority: Pubkey, size: int) -> Instruction:
    return _instruction(
        _Tag.DEPLOY_WITH_MAX_DATA_LEN,
        struct.pack("<Q", size),
        AccountMeta(payer, is_signer=True, is_writable=True),
        *map(_writable, (data_address(program), program, buffer)),
        *map(_readable, (sysvar.RENT, sysvar.CLOCK, system_program.ID)),
        _signer(authority),
    )


def extension(program: Pubkey, data: Account, size: int, payer: Pubkey) -> Instruction | None:
    """What makes room for code of that size in the program's data account, unless it has the room."""
    if (lacking := PROGRAM_DATA_HEADER_BYTES + size - len(data.data)) <= 0:
        return None
    return _instruction(
        _Tag.EXTEND_PROGRAM,
        struct.pack("<I", max(lacking, _LEAST_EXTENSION)),
        *map(_writable, (data_address(program), program)),
        _readable(system_program.ID),
        AccountMeta(payer, is_signer=True, is_writable=True),
    )


def upgrade(program: Pubkey, buffer: Pubkey, authority: Pubkey) -> Instruction:
    """The buffer's rent goes back to the authority."""
    return _instruction(
        _Tag.UPGRADE,
        b"",
        *map(_writable, (data_address(program), program, buffer, authority)),
        *map(_readable, (sysvar.RENT, sysvar.CLOCK)),
        _signer(authority),
    )


def close_buffer(buffer: Pubkey, recipient: Pubkey, authority: Pubkey) -> Instruction:
    return _instruction(_Tag.CLOSE, b"", _writable(buffer), _writable(recipient), _signer(authority))


def objection(receipt: Receipt) -> str:
    return " ".join([str(receipt.error), *(line for line in receipt.logs if not line.startswith("Program "))])


def _instruction(tag: _Tag, data: bytes, *accounts: AccountMeta) -> Instruction:
    return Instruction(UPGRADEABLE_LOADER, struct.pack("<I", tag) + data, accounts)


def _readable(key: Pubkey) -> AccountMeta:
    return AccountMeta(key, is_signer=False, is_writable=False)


def _writable(key: Pubkey) -> AccountMeta:
    return AccountMeta(key, is_signer=False, is_writable=True)


def _signer(key: Pubkey) -> AccountMeta:
    return AccountMeta(key, is_signer=True, is_writable=False)
