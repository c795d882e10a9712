"""Whether a new version can take an older one's place, and would read its stored data as it was meant.

A backend refuses what only its own chain would, since it gets the old build too.
"""

from collections.abc import Iterator, Mapping
from typing import Final, TypeAlias, assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.lineage import has_uncounted_funds, predecessor_of
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.module import Module
from proofforge.compiler.lowering.ledger import FUNDS
from proofforge.compiler.targets.model import STORAGE_LAYOUT, Target

_KEEP: Final = "keep the old variable with its name and type, add a new one, and fill that in `@migrate`"

_Problem: TypeAlias = tuple[str, Span, str]
"""With its place and its hint."""


def check_succession(old: Module, new: Module) -> list[Diagnostic]:
    """What no target could take."""
    types = {variable.name: variable.type for variable in old.state}
    return [_refusal(None, *each) for each in _on_any_chain(describe_interface(old), types, new)]


def check_source(old: Artifact, new: Module, target: Target) -> list[Diagnostic]:
    """As `check_succession`. A backend may count on this having passed."""
    types = {entry.name: entry.type for entry in predecessor_of(old, target).storage_layout}
    found = list(_on_any_chain(old.interface, types, new))
    had_init = old.interface.init is not None
    if target.stores_initialization and had_init != (new.init is not None):
        problem = f"it stores whether `__init__` has run, and `__init__` is {'gone' if had_init else 'new'}"
        hint = "keep an `__init__`, even an empty one" if had_init else "set the state in `@migrate` instead"
        found.append((problem, (new.init or new).span, hint))
    return [_refusal(target, *each) for each in found]


def check_layout(old: Artifact, new: Artifact, module: Module, target: Target) -> list[Diagnostic]:
    """Whether everything lies where it lay. `module` is the new build's source, which gives the places."""
    before, after = ({e.name: e for e in predecessor_of(each, target).storage_layout} for each in (old, new))
    spans = {variable.name: variable.span for variable in module.state}
    moved: dict[str, list[str]] = {}
    for name, entry in before.items():
        if name not in after or not _reads_alike(t.lowered(entry.type), t.lowered(after[name].type)):
            moved.setdefault("it is gone, or has another type", []).append(name)
        elif entry.location != after[name].location:
            moved.setdefault(_changes(entry.location, after[name].location), []).append(name)
    found: list[_Problem] = []
    for changes, (first, *others) in moved.items():
        subject = f"`{first}`" + (f" and {len(others)} more are" if others else " is")
        hint = target.hints.get(STORAGE_LAYOUT, _KEEP)
        found.append((f"{subject} stored in another way ({changes})", spans.get(first, module.span), hint))
    if FUNDS in after and has_uncounted_funds(old):
        problem = "an earlier version kept no ledger of what it was paid, which `send` needs"
        found.append(
            (problem, module.span, "a contract that will ever pay needs a `send` from its first version")
        )
    return [_refusal(target, *each) for each in found]


def _refusal(target: Target | None, problem: str, span: Span, hint: str) -> Diagnostic:
    message = f"{f'target `{target.id}`' if target else 'this'} cannot upgrade the old contract: {problem}"
    return Diagnostic("PF0310", message, span, hint, target.id if target else None, STORAGE_LAYOUT)


def _on_any_chain(old: Interface, old_types: Mapping[str, t.Type], new: Module) -> Iterator[_Problem]:
    variables = {variable.name: variable for variable in new.state}
    # The compiler's own variables, an asset's counters among them, have a dot.
    for name, old_type in ((name, type_) for name, type_ in old_types.items() if "." not in name):
        if (now := variables.get(name)) is None:
            yield f"`{name}` is gone", new.span, _KEEP
        elif not _reads_alike(old_type, now.type):
            is_ = "laid out anew" if str(old_type) == str(now.type) else now.type
            yield f"`{name}` was {old_type} and is {is_}", now.span, _KEEP
    if old.upgradeable and not new.upgradeable:
        hint = "keep `upgradeable=True`; to give the power up, use the chain's own way"
        yield "it drops `upgradeable=True`, though its deployer would keep that power", new.span, hint
    yield from _in_assets(old, new)


def _in_assets(old: Interface, new: Module) -> Iterator[_Problem]:
    """A token is bound or made at deployment. On Sui it is even a part of the state's type."""
    hint = "keep the assets as the first version has them; another token needs another contract"
    before = {asset.name: asset for asset in old.assets}
    for asset in new.assets:
        if (was := before.pop(asset.name, None)) is None:
            yield f"the asset `{asset.name}` is new", asset.span, hint
        elif was.issued != asset.issued:
            yield f"the asset `{asset.name}` is declared in another way", asset.span, hint
    yield from ((f"the asset `{name}` is gone", new.span, hint) for name in before)
    if not before and [a.name for a in old.assets] != [a.name for a in new.assets][: len(old.assets)]:
        yield "its assets are in another order", new.span, hint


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
