"""How values lie in linear memory, which is also how they lie in storage.

Nothing is padded. Integers are little-endian, a bool or enum takes one byte, and a text (string, bytes or
address) or a list is a u32 length followed by room for its capacity. A type of the source lies as its
type in the core does. Only a value that holds a `List` is stored otherwise: see codegen/lists.py.
"""

from dataclasses import dataclass, field

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import round_up
from proofforge.compiler.targets.wasm import LENGTH_BYTES, memory_encoding

Text = t.StringType | t.BytesType | t.AddressType


def is_scalar(type_: t.Type) -> bool:
    """Whether a value is held in an i64. Any other is handled by its address."""
    if isinstance(type_, t.IntType | t.SignedType):
        return type_.bits <= 64
    return isinstance(type_, t.BoolType | t.EnumType | t.ClosureType)


@dataclass
class Layout:
    address_bytes: int
    _offsets: dict[t.StructType, dict[str, tuple[int, t.Type]]] = field(default_factory=dict)
    _sizes: dict[t.Type, int] = field(default_factory=dict)

    def capacity(self, type_: Text) -> int:
        return self.address_bytes if isinstance(type_, t.AddressType) else type_.capacity

    def size(self, type_: t.Type) -> int:
        if type_ not in self._sizes:
            self._sizes[type_] = memory_encoding(self.address_bytes).size(type_)
        return self._sizes[type_]

    def least_packed(self, type_: t.Type) -> int:
        """The size in storage of a value whose lists are empty."""
        if not t.holds_list(type_):
            return self.size(type_)
        if isinstance(type_, t.BoundedListType):
            return LENGTH_BYTES
        count = type_.length if isinstance(type_, t.ArrayType) else 1
        return count * sum(map(self.least_packed, t.children(type_)))

    def offsets(self, types: list[t.Type]) -> list[int]:
        """Where each of several values starts when they lie end to end, and then where they end."""
        starts = [0]
        for type_ in types:
            starts.append(starts[-1] + self.size(type_))
        return starts

    def member(self, struct: t.StructType, name: str) -> tuple[int, t.Type]:
        """A struct of a token standard may have the name of one of the contract's."""
        if struct not in self._offsets:
            starts = self.offsets([member.type for member in struct.fields])
            self._offsets[struct] = {
                member.name: (start, member.type)
                for member, start in zip(struct.fields, starts, strict=False)
            }
        return self._offsets[struct][name]

    def block_size(self, type_: t.Type) -> int:
        """What is asked of the allocator for a heap local."""
        return round_up(self.size(type_), 8)
