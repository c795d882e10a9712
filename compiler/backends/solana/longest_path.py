"""The heaviest path through a routine and all that it calls, with each loop taken as often as it may be."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Final

from proofforge.compiler.backends.solana.sbpf.instructions import BRANCHES, Instruction, Label, Line, Program

_FORMULA: Final = re.compile(r"(\w+)(?: / (\d+))?(?: - (\d+))?")


class LongestPaths:
    def __init__(self, program: Program, names: Mapping[str, int], weight: Callable[[Instruction, int], int]):
        """`names` may appear in a loop's formula, and so may SIZE, which the nearest call states."""
        self.routines = {routine.name: routine.lines for routine in program.routines}
        self.names = names
        self.weight = weight
        self.known: dict[tuple[str, int], int] = {}

    def through(self, routine: str, size: int = 0) -> int:
        if (routine, size) not in self.known:
            self.known[routine, size] = self._solve(self.routines[routine], size)
        return self.known[routine, size]

    def _solve(self, lines: tuple[Line, ...], size: int) -> int:
        """A loop's head takes the weight of all turns but the last, which leaves a graph without cycles."""
        successors = _successors(lines)
        order, first_descendant = _postorder(successors)
        weights = {at: self._own(lines[at], size) for at in order}

        def heaviest(nodes: list[int], goal: int | None) -> float:
            """From the last of the nodes back to `goal`, or else to an exit."""
            onward: dict[int | None, float] = {goal: 0}
            for at in nodes:
                rest = (onward.get(following, -math.inf) for following in successors[at] or (None,))
                onward[at] = weights[at] + max(rest)
            return onward[nodes[-1]]

        for position, at in enumerate(order):
            head = lines[at]
            if isinstance(head, Label) and head.repeats is not None:
                turn = max(0, heaviest(order[first_descendant[at] : position + 1], at))
                weights[at] += self._repeats(head.repeats, size) * int(turn)
        return int(heaviest(order, None))

    def _own(self, line: Line, size: int) -> int:
        if isinstance(line, Label):
            return 0
        size = size if line.size is None else line.size
        called = line.op == "call" and line.symbol in self.routines
        return self.weight(line, size) + (self.through(line.symbol, size) if called else 0)

    def _repeats(self, repeats: int | str, size: int) -> int:
        formula = _FORMULA.fullmatch(str(repeats))
        assert formula, f"not a formula: {repeats}"
        name, divisor, less = formula.groups()
        amount = int(name) if name.isdigit() else size if name == "SIZE" else self.names[name]
        return max(0, amount // int(divisor or 1) - int(less or 0))


def _successors(lines: tuple[Line, ...]) -> list[tuple[int, ...]]:
    labels = {line.name: at for at, line in enumerate(lines) if isinstance(line, Label)}
    found: list[tuple[int, ...]] = []
    for at, line in enumerate(lines):
        op, symbol = ("", "") if isinstance(line, Label) else (line.op, line.symbol)
        jumps = (labels[symbol],) if op == "ja" or op in BRANCHES else ()
        found.append(jumps if op in ("ja", "exit") else (at + 1, *jumps))
    return found


def _postorder(successors: list[tuple[int, ...]]) -> tuple[list[int], dict[int, int]]:
    """The reachable lines, each after those that it leads to, and where each one's descendants start."""
    order: list[int] = []
    first_descendant = {0: 0}
    path = [(0, iter(successors[0]))]
    while path:
        following = next((at for at in path[-1][1] if at not in first_descendant), None)
        if following is None:
            order.append(path.pop()[0])
        else:
            first_descendant[following] = len(order)
            path.append((following, iter(successors[following])))
    return order, first_descendant
