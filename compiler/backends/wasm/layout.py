"""How values lie in linear memory, which is also how they lie in storage.

Nothing is padded. Integers are little-endian, a bool or enum takes one byte, and a text (string, bytes or
address) is a u32 length followed by room for its capacity.
"""

from dataclasses import dataclass, field
from typing import Final, assert_never

from proofforge.compiler import types as t
from proofforge.compiler.limits import MAX_LIST_LENGTH, MAX_NAT_BITS

LENGTH_BYTES: Final = 4
NAT_BYTES: Final = MAX_NAT_BITS // 8
Text = t.StringType | t.BytesType | t.AddressType


def is_scalar(type_: t.Type) -> bool:
    """Whether a value is held in an i64. Any other is handled by its address."""
    if isinstance(type_, t.IntType):
        return type_.bits <= 64
    return isinstance(type_, t.BoolType | t.EnumType | t.ClosureType)


@dataclass
class Layout:
    address_bytes: int
    _offsets: dict[str, dict[str, tuple[int, t.Type]]] = field(default_factory=dict)
    _sizes: dict[str, int] = field(default_factory=dict)

    def capacity(self, type_: Text) -> int:
        return self.address_bytes if isinstance(type_, t.AddressType) else type_.capacity

    def size(self, type_: t.Type) -> int:
        match type_:
            case t.IntType():
                return type_.bits // 8
            case t.BoolType() | t.EnumType():
                return 1
            case t.HashType():
                return 32
            case t.StringType() | t.BytesType() | t.AddressType():
                return LENGTH_BYTES + self.capacity(type_)
            case t.StructType():
                if type_.name not in self._sizes:
                    self._sizes[type_.name] = sum(self.size(member.type) for member in type_.fields)
                return self._sizes[type_.name]
            case t.ArrayType():
                return type_.length * self.size(type_.element)
            case t.NatType():
                return LENGTH_BYTES + NAT_BYTES
            case t.ListType():
                return LENGTH_BYTES + MAX_LIST_LENGTH * self.size(type_.element)
            case t.ClosureType():
                return 4
            case t.MapType():
                raise TypeError("a map is never in memory")
            case _:
                assert_never(type_)

    def offsets(self, types: list[t.Type]) -> list[int]:
        """Where each of several values starts when they lie end to end, and then where they end."""
        starts = [0]
        for type_ in types:
            starts.append(starts[-1] + self.size(type_))
        return starts

    def member(self, struct: t.StructType, name: str) -> tuple[int, t.Type]:
        if struct.name not in self._offsets:
            starts = self.offsets([member.type for member in struct.fields])
            self._offsets[struct.name] = {
                member.name: (start, member.type)
                for member, start in zip(struct.fields, starts, strict=False)
            }
        return self._offsets[struct.name][name]

    def block_size(self, type_: t.Type) -> int:
        """What is asked of the allocator for a heap local."""
        return -(-self.size(type_) // 8) * 8


def heap_block_size(type_: t.Type, address_bytes: int) -> int:
    """The most of the heap that a heap local takes: the free list rounds up to a power of two."""
    return 1 << (Layout(address_bytes).block_size(type_) - 1).bit_length()
