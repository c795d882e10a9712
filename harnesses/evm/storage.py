"""Reads a contract's state from its slots, by Solidity's rules.

A map's keys cannot be had back from their hashes. So the predicted entries are read, every bit that is read
is ticked off, and whatever else the contract has written is a stray write.
"""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Final, assert_never

from eth_hash.auto import keccak

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.harnesses.evm.accounts import AddressBook
from proofforge.harnesses.evm.proxy import ADMIN_SLOT, IMPLEMENTATION_SLOT
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import Findings, Variable
from proofforge.harnesses.wire.binary import fitting
from proofforge.harnesses.wire.errors import Undecodable

_WORD: Final = 32
_SLOTS: Final = 2**256
_PROXY_SLOTS: Final = frozenset({IMPLEMENTATION_SLOT, ADMIN_SLOT})
_MOST_GUESSES: Final = 10_000
_UNLISTED: Final = "a node is asked for one slot at a time, and lists none"


def read_storage(
    load: Callable[[int], int],
    touched: Collection[int] | None,
    layout: list[Variable],
    predicted: Stored,
    book: AddressBook,
) -> Stored:
    """`touched` holds at least the slots that were ever written, if the VM can tell them."""
    found = Findings(layout)
    slots = _Slots(cache(load), touched, book)
    maps = [variable for variable in layout if variable.keys]
    for variable in layout:
        for keys in predicted.keys_of(variable.name) if variable.keys else [()]:
            _read_cell(found, slots, variable, keys)
    slots.tick_off_stale_words()
    # The prediction knows no entry of the compiler's own maps, nor one that was written by mistake.
    for variable in maps if slots.strays() else ():
        known = set(predicted.keys_of(variable.name))
        for keys in (each for each in _guesses(variable, book.names) if each not in known):
            _read_cell(found, slots, variable, keys)
    for slot, word in slots.strays().items():
        found.stray(f"the slot {slot:#x}", word.to_bytes(_WORD).lstrip(b"\0"))
    untracked = frozenset(each.name for each in maps if "presenceOffset" not in each.location)
    return found.stored(unlisted=_UNLISTED if touched is None else None, without_presence=untracked)


def _read_cell(found: Findings, slots: "_Slots", variable: Variable, keys: Sequence[Value]) -> None:
    slot = int(variable.at("slot"))
    for type_, key in zip(variable.keys, keys, strict=True):
        slot = _hashed(slots.key_bytes(type_, key), slot)
    with found.decoding(f"`{variable.name}` at the slot {slot:#x}"):
        value = slots.read(variable.value, slot, 0 if keys else variable.at("offset"))
        exists = not keys or value != zero(variable.value)
        if keys and "presenceOffset" in variable.location:
            present = slots.read(t.BOOL, slot + variable.at("presenceOffset"), 0)
            if exists and not present:
                raise Undecodable("the entry has a value, and is marked as absent")
            exists = bool(present)
        if exists:
            found.cells[variable.name, *keys] = value


def _guesses(variable: Variable, names: Sequence[str]) -> Iterator[tuple[Value, ...]]:
    """The keys of a map from addresses, as far as they have names."""
    if set(variable.keys) == {t.ADDRESS}:
        yield from itertools.islice(itertools.product(names, repeat=len(variable.keys)), _MOST_GUESSES)


class _Slots:
    def __init__(
        self, load: Callable[[int], int], touched: Collection[int] | None, book: AddressBook
    ) -> None:
        self._load = load
        self._touched = touched
        self._book = book
        self._read: defaultdict[int, int] = defaultdict(int)
        """For each slot, the bits that are accounted for."""
        self._spare: deque[tuple[range, t.Type | None, int]] = deque()
        """The room past the end of each list or long text: its slots, its items, and the next one's index."""

    def strays(self) -> dict[int, int]:
        slots = sorted(set(self._touched or ()).union(self._read) - _PROXY_SLOTS)
        return {slot: word for slot in slots if (word := self._load(slot) & ~self._read.get(slot, 0))}

    def key_bytes(self, type_: t.Type, key: Value) -> bytes:
        if type_ == t.ADDRESS:
            return self._book.address(str(key)).rjust(_WORD, b"\0")
        if isinstance(key, int):
            return (key % _SLOTS).to_bytes(_WORD)
        assert isinstance(key, str | bytes)
        return key.encode() if isinstance(key, str) else key

    def read(self, type_: t.Type, slot: int, offset: int) -> Value:
        """`offset` counts bytes from the slot's low end. Raises `Undecodable`."""
        match portable := t.portable(type_):
            case t.IntType() | t.SignedType() | t.EnumType():
                data = self._take(slot, offset, _width(portable))
                return fitting(portable, int.from_bytes(data, signed=isinstance(portable, t.SignedType)))
            case t.BoolType():
                if (flag := self._take(slot, offset, 1)[0]) > 1:
                    raise Undecodable(f"{flag} is too large for bool")
                return bool(flag)
            case t.AddressType():
                return self._book.name(self._take(slot, offset, 20))
            case t.HashType():
                return self._take(slot, 0, _WORD)
            case t.BytesType(capacity):
                return self._text(slot, capacity)
            case t.StringType(capacity):
                try:
                    return self._text(slot, capacity).decode()
                except UnicodeDecodeError as error:
                    raise Undecodable(f"a string is not UTF-8: {error.reason}") from None
            case t.StructType():
                return self._members(t.children(portable), slot)
            case t.OptionalType(inner):
                present, value = self._members((t.BOOL, inner), slot)
                if not present and value != zero(inner):
                    raise Undecodable("`None` has a value")
                return (value,) if present else ()
            case t.ArrayType(element, length):
                return tuple(self._item(element, slot, index) for index in range(length))
            case t.BoundedListType(element, capacity):
                if (length := int.from_bytes(self._take(slot, 0, _WORD))) > capacity:
                    raise Undecodable(f"{portable} cannot have the length {length}")
                first = _hashed(b"", slot)
                room = range(first, first + _slot_count(t.ArrayType(element, capacity)))
                self._spare.append((room, element, length))
                return tuple(self._item(element, first, index) for index in range(length))
            case _:
                assert_never(portable)

    def tick_off_stale_words(self) -> None:
        """Shortening a list or a long text leaves its old words, and those of the texts and lists in it."""
        if not self._spare or not self.strays():
            return
        touched = set(self._touched or ()).union(self._read)
        while self._spare:
            room, element, length = self._spare.pop()
            fewer = room if len(room) < len(touched) else touched
            used = [slot for slot in fewer if slot in room and slot in touched]
            if element and (t.holds_text(element) or t.holds_list(element)):
                for index in {(slot - room.start) // _slot_count(element) for slot in used}:
                    if index >= length:
                        with suppress(Undecodable):
                            self._item(element, room.start, index)
            self._read.update(dict.fromkeys(used, _SLOTS - 1))

    def _take(self, slot: int, offset: int, width: int) -> bytes:
        slot, mask = slot % _SLOTS, (1 << 8 * width) - 1
        self._read[slot] |= mask << 8 * offset
        return (self._load(slot) >> 8 * offset & mask).to_bytes(width)

    def _members(self, types: tuple[t.Type, ...], slot: int) -> tuple[Value, ...]:
        places = zip(types, _places(types)[0], strict=True)
        return tuple(self.read(type_, slot + distance, offset) for type_, (distance, offset) in places)

    def _item(self, element: t.Type, first: int, index: int) -> Value:
        row, column = divmod(index, _WORD // _width(element))
        return self.read(element, first + row * _slot_count(element), column * _width(element))

    def _text(self, slot: int, capacity: int) -> bytes:
        """Up to 31 bytes lie in the slot with twice their length. More lie at its hash, and it is odd."""
        head, first = self._take(slot, 0, _WORD), _hashed(b"", slot)
        is_long = bool(head[-1] & 1)
        length = (int.from_bytes(head) if is_long else head[-1]) // 2
        if length > capacity or is_long != (length >= _WORD):
            raise Undecodable(f"0x{head.hex()} is not the head of a text of at most {capacity} bytes")
        if capacity >= _WORD:
            self._spare.append((range(first, first + -(-capacity // _WORD)), None, 0))
        words = (self._take(first + at, 0, _WORD) for at in range(-(-length // _WORD)))
        data = b"".join(words) if is_long else head[:-1]
        if any(data[length:]):
            raise Undecodable("a text is not padded with zeros")
        return data[:length]


def _hashed(key: bytes, slot: int) -> int:
    return int.from_bytes(keccak(key + (slot % _SLOTS).to_bytes(_WORD)))


def _width(type_: t.Type) -> int:
    """In bytes. What has a whole word starts a slot, and shares none."""
    match portable := t.portable(type_):
        case t.IntType(bits) | t.SignedType(bits):
            return bits // 8
        case t.BoolType() | t.EnumType():
            return 1
        case t.AddressType():
            return 20
        case t.HashType() | t.StringType() | t.BytesType() | t.StructType():
            return _WORD
        case t.ArrayType() | t.BoundedListType() | t.OptionalType():
            return _WORD
        case _:
            assert_never(portable)


def _slot_count(type_: t.Type) -> int:
    match portable := t.portable(type_):
        case t.StructType():
            return _places(t.children(portable))[1]
        case t.OptionalType(inner):
            return _places((t.BOOL, inner))[1]
        case t.ArrayType(element, length):
            return -(-length // (_WORD // _width(element))) * _slot_count(element)
        case t.IntType() | t.SignedType() | t.BoolType() | t.EnumType() | t.AddressType() | t.HashType():
            return 1
        case t.StringType() | t.BytesType() | t.BoundedListType():
            return 1
        case _:
            assert_never(portable)


@lru_cache(maxsize=256)
def _places(members: tuple[t.Type, ...]) -> tuple[list[tuple[int, int]], int]:
    """The slot and the offset of each member of a struct, and how many slots they take."""
    places, count, free = [], 0, 0
    for member in members:
        if (width := _width(member)) <= free:
            places.append((count - 1, _WORD - free))
            free -= width
        else:
            places.append((count, 0))
            count, free = count + _slot_count(member), _WORD - width
    return places, count
