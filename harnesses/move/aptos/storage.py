"""Reads a contract's state from its resources, and from every entry of their tables."""

from collections import defaultdict
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos.vm import Space, Storage, resource_key
from proofforge.harnesses.move.state_struct import fields_of
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import Findings, layout_of, spelled
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BCS, BinaryValues

_ADDRESS_BYTES: Final = 32
_SIZES: Final = {
    "runtime::Custody": _ADDRESS_BYTES + 1,
    "runtime::Issuer": 2 * _ADDRESS_BYTES,
    "bool": 1,
    "address": _ADDRESS_BYTES,
    **{f"u{bits}": bits // 8 for bits in t.WIDTHS},
}
"""Of the fields that the runtime keeps for itself. The custody ends in an empty vector."""


def read_storage(storage: Storage, address: bytes, artifact: Artifact, accounts: Accounts) -> Stored:
    found = Findings(layout_of(artifact))
    values = BinaryValues(BCS, accounts.address, accounts.name)
    tables = _tables(storage) if any(variable.keys for variable in found.layout) else {}

    def read_struct(struct: str, path: str) -> None:
        for field, type_ in fields_of(artifact, struct).items():
            if not unread:
                return
            if (variable := unread.pop(path + field, None)) is None:
                skip(type_, path + field)
            elif not variable.keys:
                found.cells[variable.name,] = values.read(variable.type, resource)
            else:
                # A nested map's key is a struct of all the keys, whose BCS is theirs end to end.
                for key, data in tables.get(resource.take(_ADDRESS_BYTES), {}).items():
                    with found.decoding(f"the entry of `{variable.name}` at {spelled(key)}"):
                        [value] = values.decode([variable.value], data)
                        found.cells[variable.name, *values.decode(variable.keys, key)] = value

    def skip(type_: str, path: str) -> None:
        if type_ in _SIZES:
            resource.take(_SIZES[type_])
        elif type_.isidentifier():
            read_struct(type_, f"{path}.")
        else:
            raise Inapplicable(f"the state has a field `{path}: {type_}`, which is not in the layout")

    # The first version's variables are in `State`, and each upgrade's in a resource of their own.
    for place in dict.fromkeys(variable.at("struct") for variable in found.layout):
        module, _, holder = place.partition("::")
        unread = {each.at("field"): each for each in found.layout if each.at("struct") == place}
        resource = bcs.Reader(storage.get(resource_key(address, address, module, holder), b""))
        with found.decoding(f"the resource `{holder}`"):
            read_struct(holder, "")
    return found.stored()


def _tables(storage: Storage) -> dict[bytes, dict[bytes, bytes]]:
    """The entries of each, by its handle."""
    tables: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    for key, value in storage.items():
        handle, rest = key[:_ADDRESS_BYTES], key[_ADDRESS_BYTES:]
        if rest[:1] == bytes([Space.TABLE_ENTRY]):
            tables[handle][rest[1:]] = value
    return tables
