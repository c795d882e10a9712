"""Changes one input in a run of actions: towards what a comparison wanted, or at random."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Final, NamedTuple

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, fits, items
from proofforge.harnesses.protocol import Clock
from proofforge.testkit.fuzz.actions import LAST_CLOCK, Action
from proofforge.testkit.fuzz.menu import Menu
from proofforge.testkit.fuzz.search.probes import Comparison

_MOST_ITEMS: Final = 16
_BESIDE: Final = (0, 0, 0, 1, -1)


class _Part(NamedTuple):
    path: tuple[int, ...]
    type: t.Type
    value: Value


def towards(menu: Menu, actions: Sequence[Action], comparison: Comparison) -> tuple[int, Action] | None:
    """Puts one operand where the other came from, or else moves a number by their difference.

    Returns the position of the action that it changed, and what that became.
    """
    pick = menu.dice.pick
    (_, a, b), numbers = comparison, []
    beside = pick(_BESIDE) if type(a) is int else None
    for at in reversed(range(len(actions))):
        action, parts = actions[at], _parts(menu, actions[at])
        matches = [(part, new) for part in parts for old, new in ((a, b), (b, a)) if part.value == old]
        if matches and menu.dice.random.random() < 0.75:
            part, new = pick(matches)
            return _changed(menu, at, action, part, new if beside is None else new + beside)
        numbers += [(at, part) for part in parts if type(part.value) is int]
    if beside is None:
        return None
    last, gap = actions[-1], abs(a - b) + beside
    if min(a, b) == last.clock.time or (not numbers and last.clock.time + gap <= LAST_CLOCK.time):
        return _waited(len(actions) - 1, last, gap, (gap + 11) // 12)
    if min(a, b) == last.clock.height:
        return _waited(len(actions) - 1, last, gap, gap)
    if not numbers:
        return None
    at, part = pick(pick((numbers, numbers[:3])))
    assert isinstance(part.value, int)
    return _changed(menu, at, actions[at], part, part.value + pick((gap, -gap)))


def at_random(menu: Menu, actions: Sequence[Action]) -> tuple[int, Action] | None:
    pick, random = menu.dice.pick, menu.dice.random
    at = pick((len(actions) - 1, random.randrange(len(actions))))
    if not (parts := _parts(menu, actions[at])):
        return None
    part = pick(parts)
    new, old = menu.dice.drawer(part.type)(), part.value
    if type(old) is int:
        step = 1 << random.randint(0, old.bit_length())
        new = pick((new, new, old + 1, old - 1, old + step, old - step, old ^ step))
    elif isinstance(old, bytes) and old:
        byte = random.randrange(len(old))
        new = pick((new, old[:byte] + random.randbytes(1) + old[byte + 1 :]))
    return _changed(menu, at, actions[at], part, new)


def _parts(menu: Menu, action: Action) -> list[_Part]:
    return list(_within((), menu.cast.inputs(action)))


def _within(path: tuple[int, ...], values: Sequence[tuple[t.Type, Value]]) -> Iterator[_Part]:
    for at, (type_, value) in enumerate(values):
        yield _Part((*path, at), type_, value)
        if isinstance(value, tuple):
            yield from _within((*path, at), items(type_, value)[:_MOST_ITEMS])


def _changed(menu: Menu, at: int, action: Action, part: _Part, new: Value) -> tuple[int, Action] | None:
    if new == part.value or not fits(part.type, new):
        return None
    values = tuple(value for _, value in menu.cast.inputs(action))
    changed = menu.cast.with_inputs(action, _with_part(values, part.path, new))
    return (at, changed) if changed else None


def _with_part(whole: Any, path: tuple[int, ...], new: Value) -> Any:
    if not path:
        return new
    return (*whole[: path[0]], _with_part(whole[path[0]], path[1:], new), *whole[path[0] + 1 :])


def _waited(at: int, action: Action, seconds: int, blocks: int) -> tuple[int, Action] | None:
    clock = Clock(action.clock.time + seconds, action.clock.height + blocks)
    possible = seconds > 0 and clock.time <= LAST_CLOCK.time and clock.height <= LAST_CLOCK.height
    return (at, replace(action, clock=clock)) if possible else None
