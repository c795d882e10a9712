"""Draws the values that a contract's callers are likely to send."""

import functools
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, Final, TypeVar, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Clock
from proofforge.harnesses.wire.native import FixedBytes, Variants
from proofforge.testkit.fuzz.edges import TEXTS, clipped, integer_edges, signatures

ACTORS: Final = (DEPLOYER, "alice", "bob")

# Mostly small and repeated, so that calls succeed and meet each other's keys.
SMALL: Final = (0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 10, 13, 25, 100)
_WAITS: Final = (0,) * 12 + (1, 1, 60, 3_600, 86_400, 40 * 86_400)
_PLANES: Final = (0x7F, 0x7F, 0x7FF, 0xD7FF, 0x10FFFF)
_MOST_DRAWN_ITEMS: Final = 8
_MOST_REMEMBERED: Final = 64

Item = TypeVar("Item")
Draw = Callable[[], Value]


class Dice:
    def __init__(
        self,
        random: Random,
        contracts: Sequence[str] = (MAIN,),
        numbers: Sequence[int] = (),
        actors: Sequence[str] = ACTORS,
        unset: bool = True,
    ) -> None:
        """`numbers` mean something to the contract. `unset` says that it can be sent the unset address."""
        self.random, self.actors = random, actors
        self.addresses = (*[*actors] * 3, *[""] * unset, *contracts)
        self._numbers = [n + step for n in numbers for step in (0, 0, -1, 1)]
        self._met: dict[type, list[Any]] = {int: [], bytes: []}
        self.drawer = functools.cache(self._drawer)
        """Making one takes far longer than a draw does."""

    def pick(self, items: Sequence[Item]) -> Item:
        """In a third of the time of `Random.choice`."""
        return items[int(self.random.random() * len(items))]

    def later(self, clock: Clock) -> Clock:
        wait = self.pick(_WAITS)
        return Clock(clock.time + wait, clock.height + (wait + 11) // 12) if wait else clock

    def remember(self, values: Iterable[object]) -> None:
        """Later draws may give these back, as a caller does with an id that the contract made."""
        for value in values:
            if isinstance(value, tuple):
                self.remember(value)
            elif (met := self._met.get(type(value))) is not None and value not in met:
                met[:] = [*met[1 - _MOST_REMEMBERED :], value]

    def _drawer(self, type_: t.Type) -> Draw:
        random, pick = self.random, self.pick
        match portable := t.portable(type_):
            case t.BoolType():
                return self._among((False, True))
            case t.IntType() | t.SignedType():
                return self._integers(portable)
            case t.AddressType():
                return self._among(self.addresses)
            case t.EnumType():
                return self._among(range(len(portable.members)))
            case t.HashType():
                plain = self._among([bytes(32), b"\xff" * 32, bytes(range(32))])
                known = self._remembered(bytes, lambda data: len(data) == 32, plain)
                return self._either(plain, known, lambda: random.randbytes(32))
            case t.StringType(capacity):
                texts = [clipped(each, capacity) for each in (*TEXTS, "x" * capacity, '"' * capacity)]
                return self._either(self._among(texts), lambda: self._text(capacity))
            case FixedBytes(size):
                return self._either(
                    self._among([bytes(size), b"\xff" * size]), lambda: random.randbytes(size)
                )
            case Variants():
                variants = [(at, self.drawer(portable.data_type(at))) for at in range(len(portable.fields))]
                return lambda: portable.of((chosen := pick(variants))[0], chosen[1]())
            case t.BytesType(capacity):
                edges = [b"", b"\0"[:capacity], b"\1\0"[:capacity], b"\xff" * capacity, bytes(capacity)]
                signed = [self._among(signatures())] * 8 if type_ == t.SIGNATURE else []
                return self._either(
                    self._among(edges), lambda: random.randbytes(self._length(capacity)), *signed
                )
            case t.StructType():
                fields = [self.drawer(field.type) for field in portable.fields]
                return lambda: tuple([draw() for draw in fields])
            case t.ArrayType(element, length):
                return self._items(element, (length,))
            case t.BoundedListType(element, most):
                return self._items(element, (0, 1, 1, min(2, most), min(3, most), most - 1, most, most))
            case t.OptionalType(inner):
                return self._items(inner, (0, 1, 1))
            case _:
                assert_never(portable)

    def _among(self, values: Sequence[Value]) -> Draw:
        chance, count = self.random.random, len(values)
        return lambda: values[int(chance() * count)]

    def _either(self, *draws: Draw) -> Draw:
        chance, count = self.random.random, len(draws)
        return lambda: draws[int(chance() * count)]()

    def _remembered(self, kind: type, suits: Callable[[Any], bool], otherwise: Draw) -> Draw:
        met = self._met[kind]
        return lambda: value if met and suits(value := self.pick(met)) else otherwise()

    def _length(self, capacity: int) -> int:
        return self.random.randint(0, self.pick((min(capacity, 8), capacity)))

    def _text(self, capacity: int) -> str:
        points = (self.random.randint(0, self.pick(_PLANES)) for _ in range(self._length(capacity)))
        return clipped("".join(chr(each) for each in points if not 0xD800 <= each <= 0xDFFF), capacity)

    def _items(self, element: t.Type, lengths: Sequence[int]) -> Draw:
        item = self.drawer(element)

        def draw() -> Value:
            length = self.pick(lengths)
            some = tuple([item() for _ in range(min(length, _MOST_DRAWN_ITEMS))])
            return (some * (length // _MOST_DRAWN_ITEMS + 1))[:length]

        return draw

    def _integers(self, type_: t.IntType | t.SignedType) -> Draw:
        low, high, bits, random = type_.min, type_.max, type_.bits, self.random
        likely = [*SMALL * (1 + len(self._numbers) // len(SMALL)), *self._numbers]
        likely += [-n for n in likely if low]
        ordinary = self._among([n for n in likely if low <= n <= high])
        return self._either(
            *[ordinary] * 6,
            self._remembered(int, lambda n: low <= n <= high, ordinary),
            self._among((*integer_edges(bits, low < 0), *(low, high) * 3)),
            lambda: low + random.getrandbits(bits) >> int(random.random() * bits),
            lambda: low + random.getrandbits(bits),
        )
