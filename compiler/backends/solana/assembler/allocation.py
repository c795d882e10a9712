"""Gives virtual registers real ones, by linear scan, and lays out the frame."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.solana.syntax.code import (
    Arrive,
    Call,
    Code,
    Item,
    Keep,
    Leave,
    Mark,
    Register,
)
from proofforge.compiler.backends.solana.syntax.instructions import LOADS, Instruction
from proofforge.compiler.contract.sizes import round_up

CLOBBERED: Final = (0, 1, 2, 3, 4, 5)
PRESERVED: Final = (6, 7, 8, 9)
SCRATCH: Final = (0, 5)
"""Set aside for values that live in the frame, in a function that has any."""
SETS_WITHOUT_READING: Final = frozenset({"mov64", "mov32", "lddw", "lea", *LOADS})
_LOOP_WEIGHT: Final = 8


@dataclass(slots=True)
class Lifetime:
    number: int
    start: int
    end: int
    weight: int = 0
    is_read: bool = False
    copy_of: int | None = None
    wanted: int | None = None
    """The register in which it arrives or is passed on."""

    @property
    def worth(self) -> float:
        return float(self.weight / (self.end - self.start + 1) ** 0.5)


@dataclass(frozen=True)
class Allocation:
    registers: dict[int, int]
    offsets: dict[int, int]
    """From the frame pointer: of slots, of spilled registers and of those saved around calls."""
    unread: frozenset[int]
    saved: dict[int, list[int]]
    """By a call's position, the virtual registers that it would clobber."""
    frame_bytes: int


def allocate(code: Code) -> Allocation:
    lifetimes, calls, hot_calls = _lifetimes(code.items, code.anchors)
    slots = [life for life in lifetimes if life.number in code.slot_sizes]
    values = [life for life in lifetimes if life.is_read and life.number not in code.slot_sizes]
    registers = _scan(values, calls, hot_calls, ())
    if len(registers) < len(values):
        registers = _scan(values, calls, hot_calls, SCRATCH)
    saved: dict[int, list[int]] = defaultdict(list)
    for life in values:
        clobbered = _calls_within(life, calls) if registers.get(life.number) in CLOBBERED else []
        for position in clobbered:
            saved[position].append(life.number)
        if clobbered or life.number not in registers:
            slots.append(life)
    offsets, frame_bytes = _lay_out(slots, code.slot_sizes)
    unread = frozenset(life.number for life in lifetimes if not life.is_read) - code.slot_sizes.keys()
    return Allocation(registers, offsets, unread, saved, frame_bytes)


def _mentions(item: Item) -> Iterator[tuple[int, bool, int | None]]:
    """Each register or slot of an item that is not an instruction: is it read, and where is it wanted?"""
    match item:
        case Call():
            for position, argument in enumerate(item.arguments, 1):
                if not isinstance(argument, int):
                    yield argument[0], True, position
            if item.result:
                yield item.result.number, False, None
        case Arrive():
            for position, parameter in enumerate(item.parameters, 1):
                yield parameter.number, False, position
        case Leave(Register(number)):
            yield number, True, 1
        case Keep():
            yield from ((slot, True, None) for slot in item.slots)


def _lifetimes(items: list[Item], anchors: dict[int, int]) -> tuple[list[Lifetime], list[int], list[int]]:
    """The lifetimes in order of start, the positions of all calls, and of those that are not cold."""
    found: dict[int, Lifetime] = {}
    calls: list[int] = []
    hot_calls: list[int] = []
    open_loops: list[list[int]] = []
    loops_at_first: dict[int, tuple[list[int], ...]] = {}
    loops_at_last: dict[int, tuple[list[int], ...]] = {}
    enclosing: tuple[list[int], ...] = ()
    cold, weight = 0, 1

    def note(number: int, position: int, reads: bool) -> Lifetime:
        if number in anchors:
            note(anchors[number], position, True)
        life = found.get(number)
        if life is None:
            life = found[number] = Lifetime(number, position, position)
            loops_at_first[number] = enclosing
        life.end = position
        life.weight += weight
        life.is_read |= reads
        loops_at_last[number] = enclosing
        return life

    for position, item in enumerate(items):
        if isinstance(item, Instruction):
            if item.src is not None:
                note(item.src, position, True)
            if item.op != "ja":
                life = note(item.dst, position, item.op not in SETS_WITHOUT_READING)
                if item.op == "mov64" and life.start == position:
                    life.copy_of = item.src
        elif isinstance(item, Mark):
            if item is Mark.LOOP:
                open_loops.append([position, position])
            elif item is Mark.END_LOOP:
                open_loops.pop()[1] = position
            cold += (item is Mark.COLD) - (item is Mark.END_COLD)
            enclosing = tuple(open_loops)
            weight = 0 if cold else _LOOP_WEIGHT ** len(open_loops)
        else:
            for number, reads, wanted in _mentions(item):
                life = note(number, position, reads)
                if life.wanted is None and not cold:
                    life.wanted = wanted
            # Nothing need outlast the call that a function ends with.
            if isinstance(item, Call) and not _only_leaves(items[position + 1]):
                calls.append(position)
                hot_calls += [] if cold else [position]

    # What is used both inside a loop and outside it must last through every turn.
    for number, life in found.items():
        start, end = life.start, life.end
        life.start = next((head for head, tail in loops_at_first[number] if tail < end), start)
        life.end = next((tail for head, tail in loops_at_last[number] if head > start), end)
    return sorted(found.values(), key=lambda life: life.start), calls, hot_calls


def _only_leaves(item: Item) -> bool:
    return isinstance(item, Leave) and item.result is None


def _calls_within(life: Lifetime, calls: list[int]) -> list[int]:
    return calls[bisect_right(calls, life.start) : bisect_right(calls, life.end - 1)]


def _crosses(life: Lifetime, calls: list[int]) -> bool:
    following = bisect_right(calls, life.start)
    return following < len(calls) and calls[following] < life.end


def _scan(
    values: list[Lifetime], calls: list[int], hot_calls: list[int], reserved: tuple[int, ...]
) -> dict[int, int]:
    """Real registers for as many values as fit. The least used ones stay in the frame."""
    cheap = tuple(register for register in CLOBBERED if register not in reserved)
    registers: dict[int, int] = {}
    holders: dict[int, Lifetime | None] = dict.fromkeys(cheap + PRESERVED)
    for life in values:
        hints = (registers.get(life.copy_of or -1), life.wanted)
        if _crosses(life, hot_calls):
            choices = (*(hint for hint in hints if hint in PRESERVED), *PRESERVED, *hints, *cheap)
        else:
            choices = (*hints, *(PRESERVED + cheap if _crosses(life, calls) else cheap + PRESERVED))
        for register in choices:
            if register in holders:
                holder = holders[register]
                # An instruction reads before it writes, but parameters all arrive at once.
                if holder is None or holder.start < holder.end <= life.start:
                    break
        else:
            register, loser = min(
                ((register, holder) for register, holder in holders.items() if holder),
                key=lambda held: held[1].worth,
            )
            if loser.worth >= life.worth:
                continue
            del registers[loser.number]
        assert register is not None
        registers[life.number] = register
        holders[register] = life
    return registers


def _lay_out(lifetimes: list[Lifetime], sizes: dict[int, int]) -> tuple[dict[int, int], int]:
    """First fit, so that slots that are never alive together share their bytes."""
    offsets = {}
    gaps: list[tuple[int, int]] = []
    alive: list[tuple[int, int, int]] = []
    top = frame_bytes = 0
    for life in sorted(lifetimes, key=lambda life: life.start):
        while alive and alive[0][0] < life.start:
            _, low, high = heapq.heappop(alive)
            touching = [gap for gap in gaps if gap[1] == low or gap[0] == high]
            gaps = [gap for gap in gaps if gap not in touching]
            low, high = min([low, *(gap[0] for gap in touching)]), max([high, *(gap[1] for gap in touching)])
            if high == top:
                top = low
            else:
                gaps.append((low, high))
        size = round_up(sizes.get(life.number, 8), 8) or 8
        gap = next((gap for gap in gaps if gap[1] - gap[0] >= size), None)
        if gap:
            gaps.remove(gap)
            gaps += [(gap[0] + size, gap[1])] if gap[1] - gap[0] > size else []
            low = gap[0]
        else:
            low, top = top, top + size
        heapq.heappush(alive, (life.end, low, low + size))
        offsets[life.number] = -low - size
        frame_bytes = max(frame_bytes, top)
    return offsets, frame_bytes
