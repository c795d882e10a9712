"""Builds one function's code over virtual registers and frame slots.

Jumps go forward, but for those inside `loop`. The allocator relies on that, and on every register being
set before it is read.
"""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Final, NamedTuple

from proofforge.compiler.backends.solana.syntax.instructions import (
    BRANCHES,
    IMMEDIATE_STORES,
    MIRRORED,
    SOURCE_MARK,
    STORES,
    WIDTH_SUFFIX,
    Instruction,
    Label,
    as_immediate,
    load_constant,
)

FIRST_VIRTUAL: Final = 16
MAX_OFFSET: Final = 0x8000
"""An instruction's offset has 16 bits."""
_RECENT_ITEMS: Final = 48
_SETS_NOTHING: Final = frozenset(BRANCHES | STORES | IMMEDIATE_STORES)
_HOLDS: Final = {
    "jeq": operator.eq, "jne": operator.ne, "jlt": operator.lt,
    "jle": operator.le, "jgt": operator.gt, "jge": operator.ge,
}  # fmt: skip


class Register(NamedTuple):
    number: int


class Memory(NamedTuple):
    """The bytes at an offset from a register's value, or from the start of a frame slot."""

    base: int
    offset: int = 0

    def at(self, offset: int) -> "Memory":
        return Memory(self.base, self.offset + offset)


Word = Register | int
Argument = Word | Memory
"""Memory is passed as its address."""


class Arrive(NamedTuple):
    """Takes the parameters from r1 onwards."""

    parameters: tuple[Register, ...]


class Call(NamedTuple):
    function: str
    arguments: tuple[Argument, ...]
    result: Register | None
    may_fail: bool
    size: int | None


class Leave(NamedTuple):
    result: Word | None


class Keep(NamedTuple):
    """Slots stay alive up to here, because pointers into them were in use."""

    slots: tuple[int, ...]


class Mark(Enum):
    LOOP = auto()
    END_LOOP = auto()
    COLD = auto()
    END_COLD = auto()


Item = Instruction | Label | Arrive | Call | Leave | Keep | Mark


class Code:
    def __init__(self, name: str) -> None:
        self.name = name
        self.items: list[Item] = []
        self.slot_sizes: dict[int, int] = {}
        self.anchors: dict[int, int] = {}
        """Registers that point into a slot, but for the slot's own offset, which is not known yet."""
        self.failure_labels: dict[int, str] = {}
        self._pointed_into: list[int] = []
        self.zero_limbs: set[Memory] = set()
        """In slots that never hold anything else there."""
        self._items_at: dict[tuple[int, int, int], tuple[int, int]] = {}
        """By base, index and stride: the register that last pointed at that item, and since when."""
        self._numbers = FIRST_VIRTUAL

    def _number(self) -> int:
        self._numbers += 1
        return self._numbers

    def register(self) -> Register:
        return Register(self._number())

    def slot(self, size: int) -> Memory:
        self.slot_sizes[number := self._number()] = size
        return Memory(number)

    def label(self, purpose: str) -> str:
        return f"{self.name}.{purpose}{self._number()}"

    def place(self, label: str) -> None:
        self.items.append(Label(label))

    def failure(self, code: int) -> str:
        """The label that ends the call with this error code."""
        return self.failure_labels.setdefault(code, f"{self.name}.fail{code}")

    def arrive(self, count: int) -> tuple[Register, ...]:
        self.items.append(arrival := Arrive(tuple(self.register() for _ in range(count))))
        return arrival.parameters

    def leave(self, result: Word | None = None) -> None:
        self.items.append(Leave(result))

    def move(self, target: Register, source: Word) -> Register:
        if isinstance(source, int):
            self.items.append(load_constant(target.number, source))
        elif source != target:
            self.items.append(Instruction("mov64", target.number, source.number))
        return target

    def copy(self, source: Word) -> Register:
        return self.move(self.register(), source)

    def in_register(self, word: Word) -> Register:
        return self.copy(word) if isinstance(word, int) else word

    def update(self, op: str, target: Register, operand: Word = 0) -> Register:
        src, imm = self._operand(operand)
        self.items.append(Instruction(op, target.number, src, 0, imm))
        return target

    def compute(self, op: str, left: Word, right: Word) -> Register:
        return self.update(op, self.copy(left), right)

    def branch(self, op: str, left: Word, right: Word, label: str) -> None:
        if isinstance(left, Register):
            src, imm = self._operand(right)
            self.items.append(Instruction(op, left.number, src, 0, imm, label))
        elif isinstance(right, Register):
            self.branch(MIRRORED[op], right, left, label)
        elif _HOLDS[op](left, right):
            self.jump(label)

    def jump(self, label: str) -> None:
        self.items.append(Instruction("ja", symbol=label))

    def load(self, source: Memory, size: int = 8, target: Register | None = None) -> Register:
        base, offset = self._reachable(source)
        target = target or self.register()
        self.items.append(Instruction("ldx" + WIDTH_SUFFIX[size], target.number, base, offset))
        return target

    def store(self, target: Memory, word: Word, size: int = 8) -> None:
        base, offset = self._reachable(target)
        if size == 4 and isinstance(word, int) and word >= 1 << 31:
            word -= 1 << 32
        src, imm = self._operand(word)
        op = ("st" if src is None else "stx") + WIDTH_SUFFIX[size]
        self.items.append(Instruction(op, base, src, offset, imm))

    def address(self, memory: Memory) -> Register:
        """A new register that points at the memory. A slot then lives until `release_pointers`."""
        pointer = self.register()
        if slot := self._slot_of(memory):
            self._pointed_into.append(slot)
            self.items.append(Instruction("lea", pointer.number, memory.base, memory.offset))
            return pointer
        self.move(pointer, Register(memory.base))
        return self.update("add64", pointer, memory.offset) if memory.offset else pointer

    def indexed(self, memory: Memory, index: Word, stride: int = 1) -> Memory:
        if isinstance(index, int):
            return memory.at(index * stride)
        key = (memory.base, index.number, stride)
        if key in self._items_at and self._unchanged(key[:2], since=self._items_at[key][1]):
            return Memory(self._items_at[key][0], memory.offset)
        distance = self.compute("mul64", index, stride) if stride > 1 else self.copy(index)
        base = self.update("add64", distance, Register(memory.base)).number
        self._items_at[key] = base, len(self.items)
        if slot := self._slot_of(memory):
            self.anchors[base] = slot
        return Memory(base, memory.offset)

    def absolute(self, address: int) -> Memory:
        return Memory(self.copy(address).number)

    def constant(self, symbol: str) -> Memory:
        self.items.append(Instruction("lddw", number := self._number(), symbol=symbol))
        return Memory(number)

    def release_pointers(self) -> None:
        if self._pointed_into:
            self.items.append(Keep(tuple(self._pointed_into)))
            self._pointed_into.clear()

    def call(
        self,
        function: str,
        *arguments: Argument,
        result: Register | None = None,
        may_fail: bool = False,
        size: int | None = None,
    ) -> None:
        """`result` comes from r1, or from r0 after a syscall. `size` is for the cost bound."""
        self.items.append(Call(function, arguments, result, may_fail, size))

    @contextmanager
    def loop(self, repeats: int) -> Iterator[str]:
        """Gives the label of a loop's head, to which control comes back at most `repeats` times."""
        self.items += Mark.LOOP, Label(head := self.label("loop"), repeats)
        yield head
        self.items.append(Mark.END_LOOP)

    @contextmanager
    def cold(self, label: str) -> Iterator[None]:
        """Code that only jumps to `label` reach. It is kept out of line, and carries on from here."""
        self.items += Mark.COLD, Label(label)
        yield
        self.jump(resume := self.label("resume"))
        self.items += Mark.END_COLD, Label(resume)

    @contextmanager
    def rarely(self, op: str, left: Word, right: Word) -> Iterator[None]:
        self.branch(op, left, right, label := self.label("rare"))
        with self.cold(label):
            yield

    @contextmanager
    def unless(self, op: str, left: Word, right: Word) -> Iterator[None]:
        self.branch(op, left, right, label := self.label("skip"))
        yield
        self.place(label)

    def _operand(self, word: Word) -> tuple[int | None, int]:
        if isinstance(word, Register):
            return word.number, 0
        immediate = as_immediate(word)
        return (self.copy(word).number, 0) if immediate is None else (None, immediate)

    def _unchanged(self, registers: tuple[int, ...], since: int) -> bool:
        """Whether every path to here comes from that recent item, with no call and no write to them."""
        return len(self.items) - since < _RECENT_ITEMS and all(
            (isinstance(item, Instruction) and (item.dst not in registers or item.op in _SETS_NOTHING))
            or (isinstance(item, Label) and SOURCE_MARK in item.name)
            for item in self.items[since:]
        )

    def _slot_of(self, memory: Memory) -> int | None:
        return memory.base if memory.base in self.slot_sizes else self.anchors.get(memory.base)

    def _reachable(self, memory: Memory) -> Memory:
        return memory if -MAX_OFFSET <= memory.offset < MAX_OFFSET else Memory(self.address(memory).number)
