"""Refuses an upgrade that the chain would find incompatible, by comparing what the two sources declare."""

from collections.abc import Iterator, Mapping
from typing import Final

from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.planning import declared
from proofforge.compiler.backends.move.planning.heritage import Heritage, Kind
from proofforge.compiler.backends.move.planning.plan import Plan
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.targets.model import STORAGE_LAYOUT

_KEEP_STRUCT: Final = "Move lets no upgrade change a struct; keep it as it was, and add one with another name"
_KEEP_METHOD: Final = (
    "Move lets no upgrade drop a function or change its signature; "
    "keep it, even if it only fails, and add one with another name"
)


def refusals(
    old: Heritage, sources: Mapping[str, str], plan: Plan, dialect: Dialect, context: BuildContext
) -> list[Diagnostic]:
    """`sources` has the text of each new module, by its name."""
    origins = _origins(old, context)
    found: dict[str, Diagnostic] = {}
    for module, text in old.sources.items():
        for name, change, hint in _changes(text, sources.get(module, ""), dialect):
            own = origins.get(name) if module == plan.module else None
            subject, span = own or (f"`{module}::{name}`", context.source.span)
            message = f"target `{context.target.id}` cannot upgrade the old contract: {subject} {change}"
            found.setdefault(
                subject, Diagnostic("PF0310", message, span, hint, context.target.id, STORAGE_LAYOUT)
            )
    count, most = len(declared.structs_in(sources[plan.module])), dialect.limits.structs
    if count > most:
        message = f"with those of its old versions the package has {count} structs, and {most} is the most"
        return [*found.values(), context.over_limit("structs", message, context.source.span)]
    return list(found.values())


def _changes(old: str, new: str, dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    """Each Move name that must stay and has not, with what became of it and a hint."""
    structs, signatures = declared.structs_in(new), declared.signatures_in(new)
    for name, struct in declared.structs_in(old).items():
        if name not in structs:
            yield name, "is gone", _KEEP_STRUCT
        elif (was := _spelled(struct)) != (is_ := _spelled(structs[name])):
            yield name, f"was `{was}` in Move and is `{is_}`", _KEEP_STRUCT
    for name, signature in declared.signatures_in(old).items():
        if signature.modifier not in dialect.lasting_modifiers:
            continue
        if (now := signatures.get(name)) is None:
            yield name, "is gone", _KEEP_METHOD
        elif now != signature:
            was, is_ = (f"{each.modifier} fun {name}{each.types}" for each in (signature, now))
            yield name, f"was `{was}` in Move and is `{is_}`", _KEEP_METHOD


def _spelled(struct: s.Struct) -> str:
    fields = ", ".join(f"{field.name}: {field.type}" for field in struct.fields)
    return f"{struct.name} has {struct.abilities} {{ {fields} }}"


def _origins(old: Heritage, context: BuildContext) -> dict[str, tuple[str, Span]]:
    """For each old Move name, what the source calls it and where it stands."""
    source = context.source
    methods = {function.public_name: function.span for function in source.entrypoints}
    types = {owner: span for (owner, member), span in source.spans_by_name().items() if not member}
    types |= {event.name: event.span for event in source.events}
    origins = {}
    for (kind, name), spelled in old.names.items():
        if kind in (Kind.FUNCTION, Kind.PUBLIC_FORM):
            origins[spelled] = f"the method `{name}`", methods.get(name, source.span)
        elif kind in (Kind.EVENT, Kind.STRUCT):
            origins[spelled] = f"the {kind.name.lower()} `{name}`", types.get(name, source.span)
        elif kind is Kind.INITIALIZER:
            origins[spelled] = "`__init__`", (source.init or source).span
    return origins
