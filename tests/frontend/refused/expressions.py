"""Types and operators. A line that must be refused ends in its code."""

from enum import Enum
from typing import Final, Literal

from proofforge import *

Name = String[Literal[8]]
Data = Bytes[Literal[8]]
TYPED: Final[u8] = 200


class Phase(Enum):
    OPEN = 1
    WIDE = 256


class Side(Enum):
    BID = "bid"


class Pair(Struct):
    a: u64
    b: u64


def pair(a: u64, /, b: u64 = 1, *, c: u64 = 2) -> tuple[u64, u64]:
    return a, b + c


class Expressions(Contract):
    held: Map[Address, u64]
    nested: Map[u8, Map[u8, u8]]

    def widths(self, small: u8, big: u64, flag: bool) -> None:
        small + big
        big + TYPED
        small + 256  # error: PF0204
        small < 256  # error: PF0204
        big + (1 - 2)  # error: PF0204
        big + 1 // 0  # error: PF0204
        u8(256)  # error: PF0204
        big << (0 - 1)  # error: PF0204
        small = big  # error: PF0203
        count = 0
        count += small
        flag + 1  # error: PF0205
        flag & 1  # error: PF0203
        flag = 1  # error: PF0203
        big = True  # error: PF0203
        small if flag else big
        min(small, big)
        mul_div(big, big, small)
        wrapping_add(Nat(1), 1)  # error: PF0205

    def operators(self, x: u64, who: Address, name: Name, data: Data, phase: Phase) -> None:
        x / 2  # error: PF0205
        x /= 2  # error: PF0205
        -x  # error: PF0205
        ~x  # error: PF0205
        x is x  # error: PF0205
        who < caller()  # error: PF0205
        phase < phase  # error: PF0205
        name < name  # error: PF0205
        name + name  # error: PF0205
        name[0]  # error: PF0205
        len(name)  # error: PF0205
        data[::2]  # error: PF0205
        data[0] = 1  # error: PF0422
        name == data  # error: PF0203
        who == 0  # error: PF0203
        name = "longer than eight"  # error: PF0203
        name = "\ud800"  # error: PF0204
        to_u256(name)  # error: PF0203
        x in data  # error: PF0205
        not x  # error: PF0203
        x > 0 and x  # error: PF0203
        1 if x else 2  # error: PF0203

    def enum_values(self, phase: Phase, side: Side) -> None:
        u16(phase.value)
        u8(phase.value)  # error: PF0204
        side.value  # error: PF0208
        phase.value = 1  # error: PF0422

    def python_only(self, x: u64) -> None:
        1.5  # error: PF0206
        f"{x}"  # error: PF0206
        (y := x)  # error: PF0206
        {1: 2}  # error: PF0206
        [i for i in range(3)]  # error: PF0206
        int(x)  # error: PF0206
        range(3)  # error: PF0206
        Address("alice")  # error: PF0206
        Phase(1)
        x()  # error: PF0206
        me = self  # error: PF0206
        print(x + 1)  # error: PF0220

    def calls(self, x: u64) -> None:
        pair()  # error: PF0207
        pair(1, 2, 3)  # error: PF0207
        pair(a=1)  # error: PF0207
        pair(1, 2, b=2)  # error: PF0207
        pair(*x)  # error: PF0207
        Pair(1)  # error: PF0207
        Array[u8, Literal[2]](1)  # error: PF0207
        caller(1)  # error: PF0207
        emit(x)  # error: PF0207
        Expressions.calls(x)  # error: PF0207
        both = pair(1)  # error: PF0203
        pair(1)[2]  # error: PF0205
        pair(1)[0] = 1  # error: PF0422
        a, b, c = pair(1)  # error: PF0203
        nothing = self.calls(1)  # error: PF0203
        Hash("0x12")  # error: PF0204
        self.hold  # error: PF0208
        Pair(1, 2).c  # error: PF0208
        Phase.SHUT  # error: PF0208
        super().calls(1)  # error: PF0208

    def hashes(self, name: Name, data: Data, n: u8) -> None:
        keccak256("a constant prefix", name, b"and a suffix")
        keccak256(1)  # error: PF0210
        keccak256(1 << n)  # error: PF0210
        keccak256(caller())  # error: PF0210
        sha256(name, data)  # error: PF0210
        sha256(Pair(1, 2))  # error: PF0210

    def maps(self) -> None:
        held = self.held  # error: PF0211
        self.nested[1] = self.nested[2]  # error: PF0211
        1 in self.nested  # error: PF0211
        del self.nested[1]  # error: PF0211
        self.held.get(caller())  # error: PF0211
        len(self.held)  # error: PF0205
        self.held[1]  # error: PF0203
