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


def read_storage(records: Mapping[bytes, bytes], layout: list[Variable], names: AccountNames) -> Stored:
    own = {key: value for key, value in records.items() if not _is_storage_balance(key, value)}
    return KeyValueStorage(layout, ACCOUNT_ID_BYTES, names.address_of, names.name_of).decode(own)


def _is_storage_balance(key: bytes, value: bytes) -> bool:
    """NEP-145's record of an account: two u128, which the runtime keeps for itself."""
    account = key.removeprefix(_STORAGE_BALANCE)
    return account != key and is_account_id(account.decode(errors="replace")) and len(value) == 32
