"""Reads a step's `state`, in the types of the contract's variables."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.contract.values import BadValue, Json, Value
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.testkit.scenario.checker import Checker
from proofforge.testkit.scenario.load import BAD_VALUE, CONTRADICTION, UNKNOWN_NAME
from proofforge.testkit.scenario.positions import KeyPath

Read = Callable[[t.Type, Json], Value]
"""Raises `BadValue`."""

_FLAGS = {"true": True, "false": False}


def read_state(
    checker: Checker, key: KeyPath, written: Mapping[str, Any], types: Mapping[str, t.Type] | None, read: Read
) -> Stored | None:
    """`key` leads to `state`. `types` is None for a contract that has no source."""
    if not written:
        return None
    if types is None:
        checker.complain(
            CONTRADICTION, key, "`state` needs the contract's source, and this one has only ports"
        )
        return None
    cells: dict[Cell, Value] = {}

    def walk(type_: t.Type, item: Json, cell: Cell, at: KeyPath) -> Iterator[tuple[Cell, Value, KeyPath]]:
        name = str(cell[0])
        if not isinstance(type_, t.MapType):
            with checker.reading(at, f"the state of `{name}`"):
                yield cell, read(type_, item), at
        elif not isinstance(item, Mapping) or not item:
            message = f"`{name}` is a {types[name]}, so this must be a table of one or more keys"
            checker.complain(BAD_VALUE, at, message, "name each entry to check: { alice = 0 }")
        else:
            for spelled, inner in item.items():
                with checker.reading((*at, spelled), f"a key of `{name}`"):
                    yield from walk(
                        type_.value, inner, (*cell, _key(type_.key, spelled, read)), (*at, spelled)
                    )

    for name, item in written.items():
        if name not in types:
            checker.complain(
                UNKNOWN_NAME, (*key, name), f"there is no state variable `{name}`", nearest(name, types)
            )
            continue
        for cell, value, at in walk(types[name], item, (name,), (*key, name)):
            if cell in cells:
                checker.complain(CONTRADICTION, at, f"this entry of `{name}` is named twice")
            cells[cell] = value
    return Stored(types, cells)


def _key(type_: t.Type, spelled: str, read: Read) -> Value:
    """A key of TOML is always a string."""
    if type_ != t.BOOL:
        return read(type_, spelled)
    if spelled not in _FLAGS:
        raise BadValue(f"expected true or false, found {spelled!r}")
    return _FLAGS[spelled]
