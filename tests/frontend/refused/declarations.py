"""Imports, constants, types, classes and signatures."""

import os  # error: PF0103
from enum import Enum, auto
from typing import Final, Literal

from proofforge import *
from proofforge import i63  # error: PF0103
from proofforge.elsewhere import thing  # error: PF0103

print("never run")  # error: PF0106
EARLY = LATE  # error: PF0104
LATE: Final = 1
LATE: Final = 2  # error: PF0105
Small = i8
i8 = u8  # error: PF0105
NOW: Final = block_time()  # error: PF0110
SMALL: Final[u8] = 256  # error: PF0204
TYPED: Final[u8] = 255
OVER: Final = TYPED + 1  # error: PF0204
HUGE: Final = 2**2**99  # error: PF0102
Empty = Array[u8, Literal[0]]  # error: PF0102
Vast = Array[Array[u8, Literal[1000]], Literal[1000]]  # error: PF0102
Bare = Array[u8, 3]  # error: PF0201
Maps = Array[Map[u8, u8], Literal[2]]  # error: PF0202


def helper() -> u64:
    return 1


CALLED: Final = helper()  # error: PF0110


class Twins(Enum):
    A = auto()
    B = 1  # error: PF0108


class Nothing(Struct):  # error: PF0108
    pass


class Node(Struct):  # error: PF0108
    next: "Node"


class Pair(Struct):
    a: u64


class Triple(Pair):  # error: PF0108
    c: u64


class WithMethod(Struct):
    a: u64

    def __init__(self) -> None: ...  # error: PF0109


class Defaults(Struct):
    a: u64 = 1
    b: u64  # error: PF0108


class Crowded(Event):
    a: Indexed[u8]
    b: Indexed[u8]
    c: Indexed[u8]
    d: Indexed[u8]  # error: PF0108
    e: Indexed[Pair]  # error: PF0202


class Oracle(Interface):
    def price(self) -> u64:
        return 1  # error: PF0108


class Base:
    shared: u8

    @entry
    def open(self) -> None: ...


class Derived(Base): ...


class Tangled(Base, Derived): ...  # error: PF0108


@entry  # error: PF0109
def loose() -> None: ...


class Declarations(Base, Contract, release="never"):  # error: PF0108
    shared: u16  # error: PF0105
    started: u64 = 5  # error: PF0107
    bare = 5  # error: PF0107
    plain: int  # error: PF0201
    marked: Indexed[u8]  # error: PF0201
    growing: list[u8]  # error: PF0202
    by_pair: Map[Pair, u8]  # error: PF0202

    def __init__(self) -> u64: ...  # error: PF0109

    def __setattr__(self) -> None: ...  # error: PF0109

    def open(self) -> None: ...  # error: PF0107

    def untyped(self, x) -> None: ...  # error: PF0109

    def no_result(self): ...  # error: PF0109

    def spread(self, *rest: u64) -> None: ...  # error: PF0109

    def late_default(self, at: u64 = block_time()) -> None: ...  # error: PF0110

    def takes_map(self, held: Map[u8, u8]) -> None: ...  # error: PF0202

    @entry
    def takes_nat(self, n: Nat) -> None: ...  # error: PF0202

    @view
    def two(self) -> tuple[u8, u8]: ...  # error: PF0109

    @view(payable=True)  # error: PF0109
    def paid(self) -> None: ...

    @helper  # error: PF0109
    def decorated(self) -> None: ...

    @entry(name="two words")  # error: PF0109
    def spaced(self) -> None: ...

    @entry
    def taken(self) -> None: ...

    @entry(name="taken")
    def clash(self) -> None: ...  # error: PF0105

    def taken(self) -> None: ...  # error: PF0105


class Second(Contract): ...  # error: PF0107
