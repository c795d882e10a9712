"""Decodes the keys and values of a contract on NEAR or CosmWasm, which store alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.harnesses.storage.layout import Findings, Variable, spelled
from proofforge.harnesses.storage.padded import Padded
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BinaryValues, Rules
from proofforge.harnesses.wire.errors import Undecodable

_ROOT: Final = b"\0"
"""On NEAR it marks that `__init__` has run, and so may exist though it holds no variable."""


class _Record(bcs.Reader):
    """A value whose trailing zeros may have been left out."""

    def __init__(self, data: bytes, start: int = 0) -> None:
        super().__init__(data)
        self._at = start

    def take(self, count: int) -> bytes:
        start, self._at = self._at, self._at + count
        return self._data[start : self._at].ljust(count, b"\0")

    @property
    def position(self) -> int:
        return self._at


class KeyValueStorage:
    def __init__(
        self,
        layout: list[Variable],
        address_bytes: int,
        address_of: Callable[[str], str],
        name_of: Callable[[str], str],
    ) -> None:
        self._address = t.StringType(address_bytes)
        self._address_of = address_of
        self._values = Padded(self._address, lambda text: name_of(str(text)) if text else "", False)
        self._layout = layout
        self._maps = {_unhex(each.at("keyPrefix")): each for each in layout if each.keys}
        self._records: dict[bytes, list[Variable]] = {_ROOT: []}
        for variable in (each for each in layout if not each.keys):
            self._records.setdefault(_unhex(variable.at("key")), []).append(variable)

    def keys_for(self, predicted: Stored) -> Iterator[bytes]:
        """What to ask a chain that cannot list its keys for."""
        yield from self._records
        for prefix, variable in self._maps.items():
            for keys in predicted.keys_of(variable.name):
                parts = zip(variable.keys, self._key_codecs(variable), keys, strict=True)
                yield prefix + b"".join(self._encode_key(*part) for part in parts)

    def decode(self, records: Mapping[bytes, bytes], unlisted: str | None = None) -> Stored:
        found = Findings(self._layout)
        for key, variables in self._records.items():
            places = [((each.name,), each, each.at("offset")) for each in variables]
            self._read_record(found, key, records.get(key, b""), places)
        for key, data in records.items():
            if key in self._records:
                continue
            prefix = next((each for each in self._maps if key.startswith(each)), None)
            if prefix is None:
                found.stray(f"the key {spelled(key)}", data)
                continue
            variable = self._maps[prefix]
            with found.decoding(f"the key {spelled(key)} of `{variable.name}`"):
                cell = (variable.name, *self._decode_keys(variable, key[len(prefix) :]))
                self._read_record(found, key, data, [(cell, variable, 0)])
        return found.stored(unlisted=unlisted)

    def _read_record(
        self, found: Findings, key: bytes, data: bytes, places: Sequence[tuple[Cell, Variable, int]]
    ) -> None:
        rest = bytearray(data)
        for cell, variable, offset in places:
            record = _Record(data, offset)
            try:
                found.cells[cell] = self._values.read(variable.value, record)
            except Undecodable as error:
                found.problems.append(f"`{variable.name}` at {spelled(key)} cannot be decoded: {error}")
                return
            rest[offset : record.position] = bytes(len(rest[offset : record.position]))
        if start := len(rest.lstrip(b"\0")):
            found.stray(f"the value at {spelled(key)}, from byte {len(rest) - start},", bytes(rest[-start:]))

    def _decode_keys(self, variable: Variable, data: bytes) -> list[Value]:
        reader, keys = bcs.Reader(data), []
        for type_, codec in zip(variable.keys, self._key_codecs(variable), strict=True):
            is_address = type_ == t.ADDRESS
            key = codec.read(self._address if is_address else type_, reader)
            keys.append(self._values.name_of(key) if is_address else key)
        reader.end()
        return keys

    def _encode_key(self, type_: t.Type, codec: BinaryValues, key: Value) -> bytes:
        if type_ == t.ADDRESS:
            return codec.encode(self._address, self._address_of(str(key)) if key else "")
        return codec.encode(type_, key)

    def _key_codecs(self, variable: Variable) -> list[BinaryValues]:
        """The layout gives the width of the length of each string or bytes. An address's is one byte."""
        widths = iter(variable.at("keyLengthBytes"))
        return [
            _with_lengths_of(8 * next(widths) if isinstance(key, t.StringType | t.BytesType) else 8)
            for key in variable.keys
        ]


def _with_lengths_of(bits: int) -> BinaryValues:
    rules = Rules(lambda count: bcs.integer(count, bits), lambda reader: reader.integer(bits), False)
    return BinaryValues(rules, str.encode, bytes.hex)


def _unhex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))
