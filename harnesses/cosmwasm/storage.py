"""Reads a contract's state from the keeper's store."""

from collections.abc import Callable
from typing import Final

from proofforge.compiler.targets.cosmwasm import ADDRESS_BYTES
from proofforge.harnesses.cosmwasm.app import App, binary
from proofforge.harnesses.protocol import Clock, Inapplicable
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import Variable
from proofforge.harnesses.wasm.storage import KeyValueStorage

_UNLISTED: Final = "wasmd is asked for one key at a time, and lists none"


def read_storage(
    app: App,
    contract: str,
    layout: list[Variable],
    predicted: Stored,
    address_of: Callable[[str], str],
    name_of: Callable[[str], str],
) -> Stored:
    storage = KeyValueStorage(layout, ADDRESS_BYTES, address_of, name_of)
    if (records := app.records(contract)) is not None:
        return storage.decode(records)
    # No stored value is empty, so that answer means that there is none.
    answers = {key: _raw(app, contract, key) for key in storage.keys_for(predicted)}
    return storage.decode({key: value for key, value in answers.items() if value}, _UNLISTED)


def _raw(app: App, contract: str, key: bytes) -> bytes:
    receipt = app.query({"wasm": {"raw": {"contract_addr": contract, "key": binary(key)}}}, Clock())
    if receipt.rejection:
        raise Inapplicable(f"the chain refused a raw query: {receipt.rejection.text}")
    return receipt.data
