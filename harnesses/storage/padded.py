"""The form in which Solana, NEAR and CosmWasm store values: Borsh, with room for each text's capacity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BORSH, BinaryValues
from proofforge.harnesses.wire.errors import Undecodable

_LENGTH_BYTES: Final = 4
_BORSH: Final = BinaryValues(BORSH, str.encode, bytes.hex)
"""For the types that leave no room unused, other than an address."""


@dataclass(frozen=True)
class Padded:
    address: t.HashType | t.StringType
    """The type as which an address is stored."""
    name_of: Callable[[Value], str]
    lists_have_room: bool
    """Whether a list takes its capacity, or only its length."""

    def size(self, type_: t.Type) -> int:
        """The most that a value takes."""
        match portable := t.portable(type_):
            case t.IntType(bits) | t.SignedType(bits):
                return bits // 8
            case t.BoolType() | t.EnumType():
                return 1
            case t.HashType():
                return 32
            case t.AddressType():
                return self.size(self.address)
            case t.StringType(capacity) | t.BytesType(capacity):
                return _LENGTH_BYTES + capacity
            case t.StructType():
                return sum(map(self.size, t.children(portable)))
            case t.ArrayType(element, length):
                return length * self.size(element)
            case t.BoundedListType(element, capacity):
                return _LENGTH_BYTES + capacity * self.size(element)
            case t.OptionalType(inner):
                return 1 + self.size(inner)
            case _:
                assert_never(portable)

    def read(self, type_: t.Type, reader: bcs.Reader) -> Value:
        """Raises `Undecodable`."""
        match portable := t.portable(type_):
            case t.IntType() | t.SignedType() | t.BoolType() | t.EnumType() | t.HashType():
                return _BORSH.read(portable, reader)
            case t.AddressType():
                return self.name_of(self.read(self.address, reader))
            case t.StringType() | t.BytesType():
                room = reader.take(self.size(portable))
                text = _BORSH.read(portable, bcs.Reader(room))
                # Contracts compare and hash the whole room.
                if any(room[len(_BORSH.encode(portable, text)) :]):
                    raise Undecodable(f"the room after a {portable} is not zeros")
                return text
            case t.StructType():
                return tuple(self.read(part, reader) for part in t.children(portable))
            case t.ArrayType(element, length):
                return tuple(self.read(element, reader) for _ in range(length))
            case t.BoundedListType(element, capacity):
                if (length := reader.integer(8 * _LENGTH_BYTES)) > capacity:
                    raise Undecodable(f"{portable} cannot have the length {length}")
                items = tuple(self.read(element, reader) for _ in range(length))
                if self.lists_have_room:
                    reader.take((capacity - length) * self.size(element))
                return items
            case t.OptionalType(inner):
                if _BORSH.read(t.BOOL, reader):
                    return (self.read(inner, reader),)
                if self.lists_have_room:
                    reader.take(self.size(inner))
                else:
                    self.read(inner, reader)
                return ()
            case _:
                assert_never(portable)
