"""Puts every version of a package into one module, since the test VM cannot upgrade a package.

On Sui all versions share their structs and each keeps its own code, which stays callable. So here the structs
are declared once, and each version's functions and constants get a prefix. That is only sound for versions
that Sui would accept, which `check_upgrade` decides as its rules for the `compatible` policy do.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.packages import PackageRefused, sources_of
from proofforge.harnesses.move.source.declarations import Function, Module
from proofforge.harnesses.move.source.parser import parse_modules
from proofforge.harnesses.move.sui.ports.library import ADDRESSES, PRELUDE
from proofforge.harnesses.prebuilt import BadArtifact
from proofforge.harnesses.protocol import Inapplicable

_TEXT: Final = r'"[^"\n]*"'
_COMMENT: Final = re.compile(rf"({_TEXT})|//.*")
_USE: Final = re.compile(r"^    use ([\w:]+?)(?:::\{Self, (\w+)\})?( as \w+)?;$", re.MULTILINE)
_STRUCT: Final = re.compile(r"^    public struct (\w+)[^}]*\}", re.MULTILINE)
_MEMBER: Final = re.compile(rf"{_TEXT}|\b(fun|const) (\w+)")
_MARK: Final = re.compile(r"__v\d+$")


def prefix_of(position: int, count: int) -> str:
    return f"v{position + 1}__" if count > 1 else ""


def as_published(module: str) -> str:
    """The name that one of the modules of `side_by_side` has in its package."""
    return _MARK.sub("", module)


def side_by_side(versions: Sequence[Artifact], address: str) -> dict[str, str]:
    """The sources of them all at this address, by module."""
    name, runtime = (versions[0].details[key] for key in ("module", "runtimeModule"))
    placed = [
        {
            path.removeprefix("sources/").removesuffix(".move"): re.sub(
                rf"^( *(?:module|use) ){name}::", rf"\g<1>{address}::", text, flags=re.MULTILINE
            )
            for path, text in sources_of(version).items()
        }
        for version in versions
    ]
    if len(placed) == 1:
        return placed[0]
    modules: dict[str, str] = {}
    uses: set[str] = set()
    structs: dict[str, str] = {}
    code: list[str] = []
    for position, sources in enumerate(placed):
        own_runtime = f"{runtime}__v{position + 1}"
        if runtime in sources:
            modules[own_runtime] = sources[runtime].replace(f"::{runtime} {{", f"::{own_runtime} {{", 1)
        body = _COMMENT.sub(lambda found: found[1] or "", sources[name]).partition("{")[2].rpartition("}")[0]
        for path, member, alias in _USE.findall(body):
            uses |= set() if alias else {path, f"{path}::{member}" if member else path}
        for found in _STRUCT.finditer(body):
            if structs.setdefault(found[1], found[0]) != found[0]:
                raise Inapplicable(f"the test VM cannot hold two versions that differ in `{found[1]}`")
        body = _STRUCT.sub("", _USE.sub("", body))
        code.append(_renamed(body, prefix_of(position, len(placed)), f"{address}::{own_runtime}"))
    lines = (*(f"use {path};" for path in sorted(uses)), *structs.values(), *code)
    return modules | {name: "\n".join((f"module {address}::{name} {{", *lines, "}"))}


def _renamed(body: str, prefix: str, runtime: str) -> str:
    members = {name: kind for kind, name in _MEMBER.findall(body) if name}

    def replacement(found: re.Match[str]) -> str:
        word, after = found[1], found[2]
        if word == "runtime" and after == "::":
            return runtime
        if members.get(word) == "const":
            return prefix.upper() + word
        # A local or a field may have a function's name.
        return prefix + word if word in members and after in ("(", "<") else found[0]

    return re.sub(rf"{_TEXT}|(?<![:.\w])(\w+)(?=(::|[(<])?)", replacement, body)


def check_upgrade(old: Artifact, new: Artifact) -> None:
    """Raises `PackageRefused`."""
    try:
        before, after = _declared(old), _declared(new)
    except BadArtifact as error:
        raise PackageRefused(str(error)) from None
    for problem in _incompatibilities(before, after):
        raise PackageRefused(f"Sui refuses an upgrade that {problem}")


def _declared(artifact: Artifact) -> dict[str, Module]:
    files = sources_of(artifact).items()
    return {each.name: each for path, text in files for each in parse_modules(text, path, ADDRESSES, PRELUDE)}


def _incompatibilities(before: Mapping[str, Module], after: Mapping[str, Module]) -> Iterator[str]:
    for name, old in before.items():
        if (new := after.get(name)) is None:
            yield f"drops the module `{name}`"
            continue
        for struct in old.structs.values():
            now = new.structs.get(struct.name)
            if now != struct or list(now.fields) != list(struct.fields):
                yield f"drops or changes the struct `{struct.name}`"
        for function in old.functions.values():
            kept = new.functions.get(function.name)
            if "public" in function.modifiers and (not kept or _signature(kept) != _signature(function)):
                yield f"drops or changes the public function `{function.name}`"


def _signature(function: Function) -> object:
    """Without the names of its parameters and type parameters."""
    numbers = {name: str(at) for at, name in enumerate(function.type_params)}
    params, results = (
        [
            re.sub(r"(?<![:\w])\w+(?![:\w])", lambda found: numbers.get(found[0], found[0]), str(each))
            for each in types
        ]
        for types in (function.params.values(), function.results)
    )
    return "public" in function.modifiers, len(numbers), params, results
