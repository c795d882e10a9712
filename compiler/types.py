"""The types of the portable language, shared by the IR and by a contract's published interface."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final, TypeAlias

WIDTHS: Final = (8, 16, 32, 64, 128, 256)


@dataclass(frozen=True, slots=True)
class BoolType:
    tag: ClassVar[str] = "bool"

    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True, slots=True)
class IntType:
    tag: ClassVar[str] = "uint"
    bits: int

    @property
    def max(self) -> int:
        return (1 << self.bits) - 1

    def __str__(self) -> str:
        return f"u{self.bits}"


@dataclass(frozen=True, slots=True)
class AddressType:
    tag: ClassVar[str] = "address"

    def __str__(self) -> str:
        return "Address"


@dataclass(frozen=True, slots=True)
class HashType:
    tag: ClassVar[str] = "hash"

    def __str__(self) -> str:
        return "Hash"


@dataclass(frozen=True, slots=True)
class StringType:
    """Valid UTF-8 of at most `capacity` bytes."""

    tag: ClassVar[str] = "string"
    capacity: int

    def __str__(self) -> str:
        return f"String[{self.capacity}]"


@dataclass(frozen=True, slots=True)
class BytesType:
    tag: ClassVar[str] = "bytes"
    capacity: int

    def __str__(self) -> str:
        return f"Bytes[{self.capacity}]"


@dataclass(frozen=True, slots=True)
class EnumType:
    """From 1 to 256 members, so that a position fits one byte."""

    tag: ClassVar[str] = "enum"
    name: str
    members: tuple[str, ...]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Member:
    """A named, typed slot: a struct's field or a method's parameter."""

    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class StructType:
    """At least one field. Within a module, a name stands for one struct or enum."""

    tag: ClassVar[str] = "struct"
    name: str
    fields: tuple[Member, ...]

    def position(self, name: str) -> int:
        return [field.name for field in self.fields].index(name)

    def field_type(self, name: str) -> Type:
        return self.fields[self.position(name)].type

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class ArrayType:
    """At least one element."""

    tag: ClassVar[str] = "array"
    element: Type
    length: int

    def __str__(self) -> str:
        return f"Array[{self.element}, {self.length}]"


@dataclass(frozen=True, slots=True)
class MapType:
    """Only the type of a state variable, or the value of another map."""

    tag: ClassVar[str] = "map"
    key: Type
    value: Type

    def __str__(self) -> str:
        return f"Map[{self.key}, {self.value}]"


@dataclass(frozen=True, slots=True)
class NatType:
    """Full runtime. Only a local, or a helper's parameter or result; never inside another type."""

    tag: ClassVar[str] = "nat"

    def __str__(self) -> str:
        return "Nat"


@dataclass(frozen=True, slots=True)
class ListType:
    """Full runtime: a growable aggregate of portable elements, allowed where `Nat` is."""

    tag: ClassVar[str] = "list"
    element: Type

    def __str__(self) -> str:
        return f"list[{self.element}]"


@dataclass(frozen=True, slots=True)
class ClosureType:
    """Full runtime: a function value, allowed where `Nat` is."""

    tag: ClassVar[str] = "closure"
    params: tuple[Type, ...]
    results: tuple[Type, ...]

    def __str__(self) -> str:
        return f"Callable[[{', '.join(map(str, self.params))}], {', '.join(map(str, self.results)) or None}]"


Type: TypeAlias = (
    BoolType
    | IntType
    | AddressType
    | HashType
    | StringType
    | BytesType
    | EnumType
    | StructType
    | ArrayType
    | MapType
    | NatType
    | ListType
    | ClosureType
)

BOOL: Final = BoolType()
U8, U16, U32, U64, U128, U256 = (IntType(bits) for bits in WIDTHS)
ADDRESS: Final = AddressType()
HASH: Final = HashType()
NAT: Final = NatType()


def is_aggregate(type_: Type) -> bool:
    """Whether a value can be changed in part, and so is copied and never aliased."""
    return isinstance(type_, StructType | ArrayType | ListType)


def is_portable(type_: Type) -> bool:
    """Whether a value can be a parameter, a result, an event field or state on every chain."""
    return not any(isinstance(part, MapType | NatType | ListType | ClosureType) for part in parts(type_))


def children(type_: Type) -> tuple[Type, ...]:
    match type_:
        case StructType():
            return tuple(field.type for field in type_.fields)
        case ArrayType() | ListType():
            return (type_.element,)
        case MapType():
            return (type_.key, type_.value)
        case ClosureType():
            return type_.params + type_.results
    return ()


def parts(type_: Type) -> Iterator[Type]:
    """Every type inside `type_`, innermost first, and then `type_` itself."""
    for child in children(type_):
        yield from parts(child)
    yield type_


def leaf_count(type_: Type) -> int:
    """How many values that are not structs or arrays make up one value."""
    match type_:
        case StructType():
            return sum(leaf_count(field.type) for field in type_.fields)
        case ArrayType():
            return type_.length * leaf_count(type_.element)
    return 1


def aligned_size(type_: Type) -> int:
    """A size that no layout with 8-byte alignment, 64-byte addresses and length prefixes exceeds."""
    match type_:
        case StructType():
            return sum(aligned_size(member.type) for member in type_.fields)
        case ArrayType():
            return type_.length * aligned_size(type_.element)
        case IntType():
            return max(8, type_.bits // 8)
        case StringType(capacity) | BytesType(capacity):
            return 8 + -(-capacity // 8) * 8
        case AddressType():
            return 72
        case HashType():
            return 32
    return 8
