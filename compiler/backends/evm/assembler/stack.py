"""A model of the EVM stack that writes the instructions for each move it makes.

A slot holds a variable's name. A dead variable stays where it is as junk, since a call may end with anything
on the stack: it is removed only when it would push a live one out of reach, or where two paths meet.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from proofforge.compiler.backends.evm.assembler.instructions import Instruction, Jump, Op, Push

REACH = 16
JUNK = ""
_MAX_HEIGHT = 128
"""With 16 slots for each helper below it, a function stays inside the EVM's 1,024."""
_DUP = [Op(f"dup{depth + 1}") for depth in range(REACH)]
_SWAP = [Op(f"swap{depth}") for depth in range(REACH + 1)]
_POP = Op("pop")


class Stack:
    def __init__(self, code: list[Instruction], slots: Sequence[str] = ()) -> None:
        self.code = code
        self.slots = list(slots)

    def depth(self, name: str) -> int:
        """How many slots lie above the variable."""
        return self.slots[: -REACH - 2 : -1].index(name)

    def push(self, instruction: Instruction, name: str = JUNK) -> None:
        self.code.append(instruction)
        self.slots.append(name)

    def dup(self, depth: int) -> None:
        self.push(_DUP[depth])

    def swap(self, depth: int) -> None:
        if depth:
            if self.code and self.code[-1] is _SWAP[depth]:
                self.code.pop()
            elif depth > 1 or self.code[-1:] != [_DUP[0]]:
                self.code.append(_SWAP[depth])
            self.slots[-1], self.slots[-1 - depth] = self.slots[-1 - depth], self.slots[-1]

    def pop(self) -> None:
        self.code.append(_POP)
        self.slots.pop()

    def apply(self, instruction: Instruction, taken: int, given: int = 0) -> None:
        self.code.append(instruction)
        self.slots[len(self.slots) - taken :] = [JUNK] * given

    def jump_if(self, label: str) -> None:
        """Any word but zero will do for a condition."""
        if self.code[-2:] == [Op("iszero")] * 2:
            del self.code[-2:]
        elif self.code[-2:] == [Op("eq"), Op("iszero")]:
            self.code[-2:] = [Op("xor")]
        self.apply(Jump(label, conditional=True), 1)

    def retain(self, live: Collection[str]) -> None:
        """Every other variable becomes junk."""
        for position in range(max(0, len(self.slots) - REACH - 1), len(self.slots)):
            if self.slots[position] not in live:
                self.slots[position] = JUNK

    def span(self) -> int:
        """The slots from the deepest variable to the top."""
        for span in range(min(len(self.slots), REACH + 1), 0, -1):
            if self.slots[-span]:
                return span
        return 0

    def make_room(self, need: int) -> None:
        """Remove junk until `need` more slots leave every variable in reach."""
        self.trim(_MAX_HEIGHT)
        while len(self.slots) + need > REACH and (span := self.span()) + need > REACH:
            if not self._remove_junk(span):
                return

    def trim(self, height: int) -> None:
        """Remove junk that lies above `height` slots, or that keeps a variable there."""
        while len(self.slots) > height and self._remove_junk(max(self.span(), len(self.slots) - height)):
            pass

    def _remove_junk(self, window: int) -> bool:
        for depth in range(min(window, REACH + 1)):
            if not self.slots[-1 - depth]:
                self.swap(depth)
                self.pop()
                return True
        return False

    def arrange(self, target: Sequence[str]) -> None:
        """Put each variable of `target` in its slot and reach its height. Junk slots may hold anything."""
        homes = {name: position for position, name in enumerate(target) if name}
        self.retain(homes)
        while len(self.slots) > len(target):
            top = self.slots[-1]
            if top and (depth := len(self.slots) - 1 - homes[top]) <= REACH:
                self.swap(depth)
            elif not self._remove_junk(len(self.slots)):
                raise AssertionError("more live variables than the stack can reach")
        while True:
            top = self.slots[-1] if self.slots else JUNK
            if top and homes[top] < len(self.slots) - 1:
                self.swap(len(self.slots) - 1 - homes[top])
            elif len(self.slots) < len(target):
                self.push(Push(0))
            elif misplaced := [name for name, home in homes.items() if self.slots[home] != name]:
                self.swap(self.depth(misplaced[0]))
            else:
                return
