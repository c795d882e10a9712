"""Reads a contract's state from its account's storage."""

from collections.abc import Mapping
from typing import Final

from proofforge.compiler.targets.near import ACCOUNT_ID_BYTES
from proofforge.harnesses.near.accounts import AccountNames
from proofforge.harnesses.near.vm import is_account_id
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import Variable
from proofforge.harnesses.wasm.storage import KeyValueStorage

_STORAGE_BALANCE: Final = b"\xff\0\0\0"
_OWED: Final = b"\xff\1\0\0"
_DEPLOYER: Final = b"\xff\2\0\0"


def read_storage(records: Mapping[bytes, bytes], layout: list[Variable], names: AccountNames) -> Stored:
    own = {key: value for key, value in records.items() if not _is_runtimes(key, value)}
    return KeyValueStorage(layout, ACCOUNT_ID_BYTES, names.address_of, names.name_of).decode(own)


def _is_runtimes(key: bytes, value: bytes) -> bool:
    """Whether it is NEP-145's record of an account, what a failed transfer left owed, or the deployer."""
    prefix, rest = key[:4], key[4:]
    if prefix == _OWED and rest:
        return _is_account(rest[1 : 1 + rest[0]]) and _is_account(rest[1 + rest[0] :]) and len(value) == 16
    if key == _DEPLOYER:
        return _is_account(value[4:])
    return prefix == _STORAGE_BALANCE and _is_account(rest) and len(value) == 32


def _is_account(name: bytes) -> bool:
    return is_account_id(name.decode(errors="replace"))
