"""Whether a new build would read an older build's stored data as it was meant."""

from collections.abc import Iterator

from proofforge.compiler import records
from proofforge.compiler import types as t
from proofforge.compiler.artifact import Artifact
from proofforge.compiler.diagnostics import Diagnostic, UsageError
from proofforge.compiler.ir.module import Module
from proofforge.compiler.values import Json


def check_upgrade(old: Artifact, new: Artifact, module: Module) -> list[Diagnostic]:
    """`module` is the new build's source, which gives the diagnostics their places."""
    if old.target != new.target:
        raise UsageError(f"the old artifact is for `{old.target}`, not for `{new.target}`")
    try:
        before, after = _layout(old), _layout(new)
    except (KeyError, TypeError, records.BadRecord) as error:
        raise UsageError(f"the old artifact has no usable storage layout ({error})") from None
    spans = {variable.name: variable.span for variable in module.state}
    hint = "keep the old state variables as they were, in their order, and add new ones after them"
    return [
        Diagnostic(
            "PF0310",
            f"target `{new.target}` would misread the old contract's data: {problem}",
            spans.get(name, module.span),
            hint,
            new.target,
            "storage.layout",
        )
        for name, problem in _problems(before, after)
    ]


def _layout(artifact: Artifact) -> dict[str, tuple[t.Type, Json]]:
    return {
        entry["name"]: (records.decode_type(entry["type"]), entry["location"])
        for entry in artifact.metadata["storageLayout"]
    }


def _problems(
    before: dict[str, tuple[t.Type, Json]], after: dict[str, tuple[t.Type, Json]]
) -> Iterator[tuple[str, str]]:
    for name, (old_type, old_location) in before.items():
        shown = "the ledger behind `send`" if name.startswith(".") else f"`{name}`"
        if name not in after:
            yield name, f"{shown} is gone"
        elif not _reads_alike(old_type, after[name][0]):
            same_name = str(old_type) == str(after[name][0])
            yield name, f"{shown} was {old_type} and is {'laid out anew' if same_name else after[name][0]}"
        elif old_location != after[name][1]:
            yield name, f"{shown} was at {old_location} and is at {after[name][1]}"
    for name in after.keys() - before.keys():
        if name.startswith("."):
            yield name, "the old contract kept no ledger of what it was paid, which `send` needs"


def _reads_alike(old: t.Type, new: t.Type) -> bool:
    """A struct or enum may be renamed, and an enum may gain members at its end."""
    match old, new:
        case t.EnumType(), t.EnumType():
            return new.members[: len(old.members)] == old.members
        case t.StructType(), t.StructType():
            same_fields = [field.name for field in old.fields] == [field.name for field in new.fields]
            return same_fields and all(map(_reads_alike, t.children(old), t.children(new)))
        case t.ArrayType(), t.ArrayType():
            return old.length == new.length and _reads_alike(old.element, new.element)
        case t.MapType(), t.MapType():
            return _reads_alike(old.key, new.key) and _reads_alike(old.value, new.value)
    return old == new
