"""Reads a package's folder into an artifact that `PortPlayer` can run."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import EventField, EventSignature, Interface, Method
from proofforge.compiler.contract.suggestions import nearest
from proofforge.harnesses import prebuilt
from proofforge.harnesses.move.packages import tool_folder
from proofforge.harnesses.move.source.declarations import Function, Module, MoveType
from proofforge.harnesses.move.source.manifest import Package, read_packages
from proofforge.harnesses.move.source.parser import parse_type, read_modules
from proofforge.harnesses.move.source.types import Types
from proofforge.harnesses.move.sui.frameworks import STAND_IN
from proofforge.harnesses.move.sui.ports import aborts, calls, library, sources
from proofforge.harnesses.prebuilt import BadArtifact, Prebuilt, Unsupported

BALANCE: Final = "sui::rpc::balance"
"""No function of the framework: it stands for the node's query."""

_SYSTEM_PACKAGES: Final = ("Sui", "MoveStdlib", "SuiSystem", "Bridge", "sui", "std", "sui_system")
_WRAPPERS: Final[Mapping[str, t.Type]] = {
    "0x2::object::ID": t.ADDRESS,
    "0x2::object::UID": t.ADDRESS,
    "0x1::ascii::String": prebuilt.STRING,
    "0x2::url::Url": prebuilt.STRING,
    "0x2::balance::Balance": t.U64,
}


@dataclass(frozen=True)
class Choices:
    """What a port's table says."""

    addresses: Mapping[str, str]
    type_args: Mapping[str, str]
    numbered: Sequence[str]
    called: Collection[str]
    """The functions that it names, which may be another package's and may have type arguments."""


def load(folder: Path, choices: Choices) -> Prebuilt:
    packages = read_packages(folder, _SYSTEM_PACKAGES)
    declared = [read_modules(package, library.ADDRESSES, library.PRELUDE) for package in packages]
    own = {module.id: module for modules in declared for module in modules}
    framework = library.modules_in(tool_folder("sui-framework") / "move")
    # What a package names of its own modules is for the compiler to judge.
    homes = {module.address for module in own.values()}
    needed = {name for each in own.values() for name in each.mentions if name.partition("::")[0] not in homes}
    if missing := library.lacking(needed, framework):
        hint = "the executor `sui-framework` has the most: `std` and `sui`. Add others as local packages"
        raise BadArtifact(f"{folder} needs {', '.join(missing)}, which no executor has", hint)
    reader = _Reader(declared[-1], own, framework, choices)
    methods, bodies, unusable = reader.methods()
    events = dict(reader.events(unusable))
    constants = aborts.constants(own.values(), framework.values())
    details = {
        "executor": "sui-framework",
        "notInStandIn": library.lacking({*needed, "0x2::bcs"}, library.modules_in(STAND_IN)),
        "addresses": _addresses(packages, declared, choices.addresses),
        "inits": [[module.id for module in modules if "init" in module.functions] for modules in declared],
        "numbered": [calls.spelt(each) for each in reader.numbered],
        "functions": bodies,
        "events": {struct: name for struct, (name, _) in events.items()},
        "constants": constants,
    }
    signatures = tuple(signature for _, signature in events.values() if signature)
    interface = Interface(packages[-1].name, None, tuple(methods), signatures, aborts.names(constants))
    units = [
        [
            each.name,
            {path: sources.published(text) for path, text in each.sources.items()},
            each.edition or "legacy",
        ]
        for each in packages
    ]
    files = {"packages.json": json.dumps(units).encode()}
    artifact = Artifact(
        "move-sui", interface, files, "packages.json", details, {"artifactKind": "move-package"}
    )
    return Prebuilt(artifact, "Move package", unusable, initializer="initialize")


def _addresses(
    packages: Sequence[Package], declared: Sequence[Sequence[Module]], stated: Mapping[str, str]
) -> dict[str, str | int | None]:
    """Each is a number or an account's name. The package's own is None, since its deployment names it."""
    found: dict[str, str | int | None] = {}
    written = {
        name: number for each in packages for name, number in each.addresses.items() if number is not None
    }
    known = {name for each in packages for name in each.addresses} - library.ADDRESSES.keys()
    for package, modules in zip(packages, declared, strict=True):
        for module in modules:
            if module.address.startswith("0x"):
                raise BadArtifact(
                    f"the module {module.id} must be at a named address, to be published at any"
                )
            found[module.address] = None if package is packages[-1] else f"the package {package.name}"
    for name in stated.keys() - (known - found.keys()):
        cause = f"the package has no address `{name}` that can be chosen"
        raise BadArtifact(cause, nearest(name, known - found.keys()), ("addresses", name))
    for name in sorted(known - found.keys()):
        if name not in stated and name not in written:
            raise BadArtifact(
                f"the address `{name}` is left open", f'write addresses = {{ {name} = "alice" }}'
            )
        found[name] = stated[name] if name in stated else written[name]
    return found


class _Reader:
    def __init__(
        self,
        root: Sequence[Module],
        own: Mapping[str, Module],
        framework: Mapping[str, Module],
        choices: Choices,
    ) -> None:
        self._root = root
        self._own = own
        self._modules = {**framework, **own}
        self._types = Types(self._modules.values(), _WRAPPERS)
        self._called = choices.called
        self._type_args = {
            name: self._type(text, ("type_args", name)) for name, text in choices.type_args.items()
        }
        self.numbered = [self._type(text, ("numbered", at)) for at, text in enumerate(choices.numbered)]
        for at, type_ in enumerate(self.numbered):
            if "key" not in getattr(self._types.structs.get(type_.name), "abilities", ()):
                raise BadArtifact(f"`{type_}` is no object", key=("numbered", at))

    def methods(self) -> tuple[list[Method], dict[str, str], dict[str, str]]:
        """Also each one's body in the wallet, and for the others the type that is in the way."""
        listed = [(module, each.name) for module in self._root for each in _callable(module)]
        bare = [name for _, name in listed]
        names = [name if bare.count(name) == 1 else f"{module.name}::{name}" for module, name in listed]
        methods, bodies, unusable = [], {}, {}
        for name in dict.fromkeys([*names, *sorted(self._called)]):
            try:
                if written := self._method(name):
                    methods.append(written[0])
                    bodies[name] = written[1]
            except Unsupported as error:
                unusable[name] = str(error)
        return methods, bodies, unusable

    def events(self, unusable: dict[str, str]) -> Iterator[tuple[str, tuple[str, EventSignature | None]]]:
        """By struct. A module can emit only its own structs, if they can be copied and dropped."""
        structs = [
            (module, struct)
            for module in self._own.values()
            for struct in module.structs.values()
            if "0x2::event::emit" in module.mentions and {"copy", "drop"} <= struct.abilities
        ]
        bare = [struct.name for _, struct in structs]
        for module, struct in structs:
            name = struct.name if bare.count(struct.name) == 1 else f"{module.name}::{struct.name}"
            signature = None
            try:
                if struct.variants is not None:
                    raise Unsupported(f"enum {struct.name}")
                types = {
                    field: self._types.of(of.given(self._type_args)) for field, of in struct.fields.items()
                }
                signature = EventSignature(name, tuple(EventField(*each) for each in types.items()))
            except Unsupported as error:
                unusable[name] = str(error)
            yield f"{module.id}::{struct.name}", (name, signature)

    def _method(self, name: str) -> tuple[Method, str] | None:
        """None if there is no such function, which linking will say."""
        path, bracket, rest = name.partition("<")
        stated = self._type(f"vector<{rest}", "artifact").args if bracket else None
        if path == BALANCE:
            return calls.balance_view(name, *self._arguments(name, ("T",), stated, of_framework=True))
        prefix, _, last = path.rpartition("::")
        found = [
            (module, function)
            for module in (self._modules.values() if "::" in prefix else self._root)
            for function in _callable(module)
            if function.name == last and prefix in ("", module.name, library.by_name(module.id))
        ]
        if len(found) > 1:
            hint = "write " + " or ".join(f"`{module.name}::{last}`" for module, _ in found)
            raise BadArtifact(f"several modules have a function `{last}`", hint)
        for module, function in found:
            args = self._arguments(name, function.type_params, stated, module.id not in self._own)
            writer = calls.CallWriter(self._types, [each.name for each in self.numbered])
            return writer.write(name, MoveType(f"{module.id}::{last}", args), function)
        return None

    def _arguments(
        self, name: str, params: Sequence[str], stated: tuple[MoveType, ...] | None, of_framework: bool
    ) -> tuple[MoveType, ...]:
        if stated is not None:
            if len(stated) != len(params):
                raise BadArtifact(f"`{name}` must have {len(params)} type arguments")
            return stated
        known = dict(self._type_args)
        if of_framework and len(coins := self._coins()) == 1:
            known.setdefault("T", coins[0])
        for param in params:
            if param not in known:
                if name not in self._called:
                    raise Unsupported(f"type parameter {param}")
                hint = f'write type_args = {{ {param} = "address::module::Name" }}'
                raise BadArtifact(f"`{name}` needs the type argument `{param}`", hint, "type_args")
        return tuple(known[param] for param in params)

    def _coins(self) -> list[MoveType]:
        """The one-time witnesses of the modules that create a currency, or have another module do so."""
        creators = {
            module.id
            for module in self._root
            if any(name.startswith("0x2::coin") and "_currency" in name for name in module.mentions)
        }
        return [
            MoveType(f"{module.id}::{module.name.upper()}")
            for module in self._root
            if module.name.upper() in module.structs and creators & {module.id, *module.mentions}
        ]

    def _type(self, text: str, key: str | tuple[str | int, ...]) -> MoveType:
        """The package's own structs may go by their names alone."""

        def in_full(type_: MoveType) -> MoveType:
            name, structs = type_.name, self._types.structs
            if "::" in name and name not in structs:
                ending = f"::{name.removeprefix('::')}"
                found = [
                    each
                    for each in structs
                    if each.endswith(ending) and each.rpartition("::")[0] in self._own
                ]
                if len(found) != 1:
                    hint = nearest(name.removeprefix("::"), found or map(library.by_name, structs))
                    raise BadArtifact(f"`{ending[2:]}` does not name one type", hint, key)
                name = found[0]
            if name in structs and len(structs[name].type_params) != len(type_.args):
                raise BadArtifact(f"`{name}` takes {len(structs[name].type_params)} type arguments", key=key)
            return MoveType(name, tuple(map(in_full, type_.args)))

        return in_full(parse_type(text, library.ADDRESSES))


def _callable(module: Module) -> Iterator[Function]:
    for function in module.functions.values():
        if function.modifiers & {"public", "entry"} and "macro" not in function.modifiers:
            yield function
