"""Reads a contract's state from all the accounts that its program owns."""

import hashlib
from collections.abc import Mapping
from typing import Final

from solders.pubkey import Pubkey

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.solana_keys import STATE_SEED, AddressBook, contract_address, derive
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import Findings, Variable
from proofforge.harnesses.storage.padded import Padded
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.errors import Undecodable

_TAG_BYTES: Final = 8
_PAYER_BYTES: Final = 32
_SEED_BYTES: Final = 32
_MOST_SEED_BYTES: Final = 480


def read_storage(
    accounts: Mapping[Pubkey, bytes], program: Pubkey, layout: list[Variable], book: AddressBook
) -> Stored:
    """`accounts` holds the data of each one that the program owns."""

    def name_of(key: Value) -> str:
        assert isinstance(key, bytes)
        return book.name(Pubkey(key))

    found, values, home = Findings(layout), Padded(t.HASH, name_of, True), contract_address(program)
    fields = [each for each in layout if not each.keys]
    size = max((each.at("accountBytes") for each in fields), default=0)  # Each upgrade may add to it.
    for variable in fields:
        with found.decoding(f"`{variable.name}`"):
            data = accounts.get(home, b"")
            if not data.startswith(STATE_SEED) or len(data) != size:
                raise Undecodable(f"the state account is not one of {size:,} bytes")
            found.cells[variable.name,] = values.read(
                variable.type, bcs.Reader(data[variable.at("offset") :])
            )
    maps = {bytes.fromhex(each.at("discriminator")): each for each in layout if each.keys}
    for address, data in sorted(accounts.items(), key=lambda account: account[1]):
        if map_ := maps.get(data[:_TAG_BYTES]):
            with found.decoding(f"the entry of `{map_.name}` at {address}"):
                keys, value = _entry(values, map_, data)
                if address != _address_of(data[: map_.at("offset")], program):
                    raise Undecodable("its keys lead to another address")
                found.cells[map_.name, *keys] = value
        elif address != home and any(data):  # Anyone may hand a program an account of zeros.
            found.stray(f"the account {address}", data)
    return found.stored()


def _entry(values: Padded, variable: Variable, data: bytes) -> tuple[list[Value], Value]:
    # One that version 0.1.0 created does not say who paid its rent.
    if len(data) - variable.at("accountBytes") not in (0, _PAYER_BYTES):
        raise Undecodable(f"it has {len(data):,} bytes")
    header = bcs.Reader(data[_TAG_BYTES : variable.at("offset")])
    keys = [values.read(key, header) for key in variable.keys]
    return keys, values.read(variable.value, bcs.Reader(data[variable.at("offset") :]))


def _address_of(header: bytes, program: Pubkey) -> Pubkey:
    """Seeds are hashed joined, so where they are cut does not matter."""
    seeds = hashlib.sha256(header).digest() if len(header) > _MOST_SEED_BYTES else header
    return derive(tuple(seeds[at : at + _SEED_BYTES] for at in range(0, len(seeds), _SEED_BYTES)), program)
