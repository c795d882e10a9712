"""Whether a new build would read an older build's stored data as it was meant."""

from collections.abc import Iterator
from typing import assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, UsageError
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.module import Module
from proofforge.compiler.lowering.ledger import FUNDS
from proofforge.compiler.targets.model import STORAGE_LAYOUT
from proofforge.compiler.targets.registry import find_target

_APPEND_ONLY = "keep the old state variables as they were, in their order, and add new ones after them"


def check_upgrade(old: Artifact, new: Artifact, module: Module) -> list[Diagnostic]:
    """`module` is the new build's source, which gives the diagnostics their places."""
    if old.target != new.target:
        raise UsageError(f"the old artifact is for `{old.target}`, not for `{new.target}`")
    try:
        before, after = _layout(old), _layout(new)
    except (KeyError, TypeError, records.BadRecord) as error:
        raise UsageError(f"the old artifact has no usable storage layout ({error})") from None
    target = find_target(new.target)
    spans = {variable.name: variable.span for variable in module.state}
    hint = target.hints.get(STORAGE_LAYOUT, _APPEND_ONLY)
    found = [(problem, spans.get(name, module.span), hint) for name, problem in _problems(before, after)]
    had_init = old.interface.init is not None
    if target.stores_initialization and had_init != (module.init is not None):
        problem = f"it stores whether `__init__` has run, and `__init__` is {'gone' if had_init else 'new'}"
        hint = "keep an `__init__`, even an empty one" if had_init else "set the state in an entry instead"
        found.append((problem, (module.init or module).span, hint))
    refusal = f"target `{target.id}` would misread the old contract's data"
    return [
        Diagnostic("PF0310", f"{refusal}: {problem}", span, hint, target.id, STORAGE_LAYOUT)
        for problem, span, hint in found
    ]


def _layout(artifact: Artifact) -> dict[str, tuple[t.Type, Json]]:
    return {
        entry["name"]: (records.decode_type(entry["type"]), {**entry["location"]})
        for entry in artifact.metadata["storageLayout"]
    }


def _problems(
    before: dict[str, tuple[t.Type, Json]], after: dict[str, tuple[t.Type, Json]]
) -> Iterator[tuple[str, str]]:
    moved: dict[str, list[str]] = {}
    for name, (old_type, old_location) in before.items():
        shown = _shown(name)
        if name not in after:
            yield name, f"{shown} is gone"
        elif not _reads_alike(old_type, after[name][0]):
            same_name = str(old_type) == str(after[name][0])
            yield name, f"{shown} was {old_type} and is {'laid out anew' if same_name else after[name][0]}"
        elif old_location != after[name][1]:
            moved.setdefault(_changes(old_location, after[name][1]), []).append(name)
    for changes, (first, *others) in moved.items():
        subject = _shown(first) + (f" and {len(others)} more are" if others else " is")
        yield first, f"{subject} stored in another way ({changes})"
    for name in after.keys() - before.keys():
        if name == FUNDS:
            yield name, "the old contract kept no ledger of what it was paid, which `send` needs"


def _shown(name: str) -> str:
    return "the ledger behind `send`" if name == FUNDS else f"`{name}`"


def _changes(old: Json, new: Json) -> str:
    """The parts of a location that differ, by their keys in the artifact's `storageLayout`."""
    keys = (key for key in {**old, **new} if old.get(key) != new.get(key))
    return ", ".join(f"`{key}` was {old.get(key, 'absent')} and is {new.get(key, 'absent')}" for key in keys)


def _reads_alike(old: t.Type, new: t.Type) -> bool:
    """A struct or enum may be renamed, and an enum may gain members at its end."""
    match old:
        case t.EnumType():
            return isinstance(new, t.EnumType) and new.members[: len(old.members)] == old.members
        case t.StructType():
            names = [field.name for field in old.fields]
            alike = isinstance(new, t.StructType) and [field.name for field in new.fields] == names
        case t.ArrayType():
            alike = isinstance(new, t.ArrayType) and new.length == old.length
        case t.BoundedListType():
            alike = isinstance(new, t.BoundedListType) and new.capacity == old.capacity
        case t.MapType() | t.OptionalType():
            alike = type(new) is type(old)
        case t.SignedType():
            return old == new
        case t.BoolType() | t.IntType() | t.AddressType() | t.HashType() | t.StringType() | t.BytesType():
            return old == new
        case t.NatType() | t.ListType() | t.ClosureType():
            return False
        case _:
            assert_never(old)
    return alike and all(map(_reads_alike, t.children(old), t.children(new)))
