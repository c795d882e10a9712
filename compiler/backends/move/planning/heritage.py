"""What a package takes over from the one that it upgrades, since Move lets nothing be renamed or dropped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from proofforge.compiler.backends.move.planning import declared
from proofforge.compiler.backends.move.planning.plan import STATE_STRUCT
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BuildContext, Predecessor
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json


class Kind(Enum):
    """Of a name. Each kind is looked up by a name of the source, unless it says otherwise."""

    FUNCTION = auto()
    PUBLIC_FORM = auto()
    INITIALIZER = auto()
    """By the empty name."""
    EVENT = auto()
    STRUCT = auto()
    GETTER = auto()
    """By `Struct.field`, as Move spells them."""
    KEY = auto()
    STATE_PART = auto()
    """By its field of the state."""


@dataclass(frozen=True)
class Heritage:
    """The default is that of a first version."""

    version: int = 0
    """The number of the old version, counted from 1."""
    module: str | None = None
    sources: Mapping[str, str] = field(default_factory=dict)
    """The text of each old module, by its name."""
    structs: Mapping[str, s.Struct] = field(default_factory=dict)
    """Those of the main module."""
    names: Mapping[tuple[Kind, str], str] = field(default_factory=dict)
    places: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each variable, its struct and the fields that lead to it. Those of one struct are in its order."""

    @property
    def taken(self) -> set[str]:
        """The main module's names, which nothing new may have."""
        return {*self.structs, *declared.signatures_in(self.sources.get(self.module or "", ""))}


def heritage_of(context: BuildContext) -> Heritage:
    if (old := context.predecessor) is None:
        return Heritage()
    try:
        return _read(old, context)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"the old artifact does not describe its Move package ({error!r})") from None


def _read(old: Predecessor, context: BuildContext) -> Heritage:
    sources = {
        path.removeprefix("sources/").removesuffix(".move"): content.decode()
        for path, content in old.files.items()
        if path.startswith("sources/")
    }
    structs = declared.structs_in(sources[module := old.details["module"]])
    names = dict(_published_names(old.details))
    places = {}
    for entry in sorted(old.storage_layout, key=lambda entry: entry.location["position"]):
        holder, path = entry.location["struct"].rpartition("::")[2], entry.location["field"].split(".")
        places[entry.name], type_ = (holder, *path), holder
        for name in path:
            type_ = {each.name: each.type for each in structs[type_].fields}[name]
            if holder == STATE_STRUCT and name != path[-1]:
                names[Kind.STATE_PART, name] = type_
        if len(t.map_shape(entry.type)[0]) > 1:
            names[Kind.KEY, entry.name] = type_.removeprefix("Table<").partition(",")[0]
    for before, after in _renamed_structs(old, context):
        if (Kind.STRUCT, before) in names and (Kind.STRUCT, after) not in names:
            names[Kind.STRUCT, after] = names.pop((Kind.STRUCT, before))
    return Heritage(old.details.get("version", 1), module, sources, structs, names, places)


def _published_names(details: Mapping[str, Json]) -> Iterator[tuple[tuple[Kind, str], str]]:
    if details["initializer"]:
        yield (Kind.INITIALIZER, ""), details["initializer"]["name"]
    for kind, key in ((Kind.FUNCTION, "functions"), (Kind.EVENT, "events"), (Kind.STRUCT, "structs")):
        yield from (((kind, name), each["name"]) for name, each in details[key].items())
    for name, function in details["functions"].items():
        if "publicName" in function:
            yield (Kind.PUBLIC_FORM, name), function["publicName"]
    for name, getters in details.get("getters", {}).items():
        struct = details["structs"][name]
        for spelled, getter in zip(struct["fields"], getters, strict=True):
            yield (Kind.GETTER, f"{struct['name']}.{spelled}"), getter


def _renamed_structs(old: Predecessor, context: BuildContext) -> Iterator[tuple[str, str]]:
    """The old and the new name of each struct that stands where another stood, in storage or in a result."""
    variables = {variable.name: variable.type for variable in context.source.state}
    pending: list[tuple[t.Type | None, t.Type | None]] = [
        (entry.type, variables.get(entry.name)) for entry in old.storage_layout
    ]
    for method in old.interface.entrypoints:
        if now := context.interface.method(method.name):
            pending.append((method.result, now.result))
    for before, after in pending:
        if before is not None and after is not None and type(before) is type(after):
            pending += zip(t.children(before), t.children(after), strict=False)
            if isinstance(before, t.StructType) and isinstance(after, t.StructType):
                yield before.name, after.name
