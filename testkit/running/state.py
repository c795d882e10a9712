"""Holds a chain's storage against the reference's, and against a scenario's `state`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.reference.world import FUNDS, World
from proofforge.harnesses.protocol import MAIN, Outcome
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.testkit.messages.wording import Wording
from proofforge.testkit.running.results import Unchecked

STATE: Final = "state"
"""The scenario's key, and the aspect in which two runs differ."""

_MOST_SHOWN: Final = 4
_PORT: Final = "a port's layout is not known"


def reference_state(world: World, asked: Mapping[str, Iterable[Cell]] = {}) -> dict[str, Stored]:
    """Of every contract. `asked` holds the cells that a chain should look at, besides those ever written."""
    return {name: _stored_by(world, name, asked.get(name, ())) for name in world.contracts}


def _stored_by(world: World, name: str, asked: Iterable[Cell]) -> Stored:
    types = {FUNDS: t.U128, **{each.name: each.type for each in world.contracts[name].module.state}}

    def own(keys: Iterable[object]) -> list[Cell]:
        """The models of chains keep their values under keys of other forms."""
        return [k[1:] for k in keys if isinstance(k, tuple) and k[1:] and k[0] == name and k[1] in types]

    cells: dict[Cell, Value] = {
        (each,): zero(type_) for each, type_ in types.items() if not isinstance(type_, t.MapType)
    }
    written = {cell: world.storage[name, *cell] for cell in own(world.storage)}
    held: dict[Cell, None] = dict.fromkeys([*own(world.ever_written), *asked])
    vacant = tuple(cell for cell in held if cell[1:] and cell not in written)
    return Stored(types, {**cells, **written}, vacant)


def state_difference(wanted: Outcome, actual: Outcome) -> tuple[str, str] | None:
    """What each has where their storage differs. What was not read differs from nothing."""
    for name, stored in (actual.state or {}).items():
        if (model := (wanted.state or {}).get(name)) and (found := stored_difference(name, model, stored)):
            return found
    return None


def stored_difference(contract: str, model: Stored, stored: Stored) -> tuple[str, str] | None:
    if model.unread or stored.unread:
        return None
    cells = list(islice(_differing(model, stored), _MOST_SHOWN))
    owner = "" if contract == MAIN else f"in {contract}, "
    problems = [owner + problem for problem in stored.problems[:_MOST_SHOWN]]
    if not cells and not problems:
        return None
    actual = [*(say_cell(contract, stored, cell) for cell in cells), *problems]
    return "; ".join(say_cell(contract, model, cell) for cell in cells) or "nothing else", "; ".join(actual)


def _differing(model: Stored, stored: Stored) -> Iterator[Cell]:
    for cell in {**model.cells, **stored.cells}:
        # The compiler's own variables count where both sides have them.
        if str(cell[0]).startswith(".") and not (cell[0] in model.types and cell[0] in stored.types):
            continue
        if cell[0] in stored.without_presence and cell[0] in model.types:
            if model.value(cell) != stored.value(cell):
                yield cell
        elif model.cells.get(cell) != stored.cells.get(cell):
            yield cell


def unmet_state(contract: str, expected: Stored, outcome: Outcome) -> tuple[str, str] | None:
    """As in a contract, an absent entry is zero."""
    stored = (outcome.state or {}).get(contract)
    if stored is None or stored.unread:
        return None
    wrong = [
        cell
        for cell, value in expected.cells.items()
        if stored.cells.get(cell, zero(expected.type_of(cell)) if cell[1:] else None) != value
    ][:_MOST_SHOWN]
    wanted, actual = ("; ".join(say_cell(contract, of, cell) for cell in wrong) for of in (expected, stored))
    return (wanted, actual) if wrong else None


def say_state(contract: str, expected: Stored, outcome: Outcome) -> str:
    """How an outcome stands to a step's `state`."""
    if contract not in (outcome.state or {}) or why_unread(contract, outcome, ()):
        return "its storage was not read"
    return unmet[1] if (unmet := unmet_state(contract, expected, outcome)) else "as expected"


def say_cell(contract: str, stored: Stored, cell: Cell) -> str:
    name, say = str(cell[0]), Wording({}).say_value
    place = name if contract == MAIN else f"{contract}.{name.removeprefix('.')}"
    if name not in stored.types:
        return f"there is no variable `{place}`"
    keys, value = t.map_shape(stored.types[name])
    place += "".join(f"[{say(*key)}]" for key in zip(keys, cell[1:], strict=False))
    if cell in stored.cells or name in stored.without_presence:
        return f"{place} = {say(value, stored.value(cell))}"
    return f"{place} {'is absent' if keys else 'has no value'}"


def without_ports(prediction: Outcome, ports: Collection[str]) -> Outcome:
    """A port may store the model's variables in any way, so its storage is not asked for."""
    if prediction.state is None:
        return prediction
    return replace(prediction, state={name: v for name, v in prediction.state.items() if name not in ports})


def storage_unchecked(
    trace: Sequence[Outcome], contracts: Iterable[str], ports: Collection[str]
) -> list[Unchecked]:
    """What the comparison at the end of a run could not cover."""
    if not trace or trace[-1].fault is not None:
        return []
    gaps: dict[tuple[str, str], list[str]] = {}
    for name in dict.fromkeys([*contracts, *ports]):
        if reason := why_unread(name, trace[-1], ports):
            gaps.setdefault(("storage", reason), []).append(name)
        elif (stored := (trace[-1].state or {}).get(name)) and stored.unlisted:
            gaps.setdefault(("stray writes to storage", stored.unlisted), []).append(name)
    return [
        Unchecked(subject=what if names == [MAIN] else f"{what} of {', '.join(names)}", reason=reason)
        for (what, reason), names in gaps.items()
    ]


def why_unread(contract: str, outcome: Outcome, ports: Collection[str]) -> str | None:
    if contract in ports:
        return _PORT
    if outcome.state is None:
        return "no model says where to look" if ports else "this executor does not read storage"
    # A contract whose deployment failed has none.
    return outcome.state[contract].unread if contract in outcome.state else None
