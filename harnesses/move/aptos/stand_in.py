"""The stand-in framework. Ports and builds with assets get all of it. Others get its core, for speed."""

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Final

from proofforge.harnesses.move.packages import read_package
from proofforge.harnesses.move.source.declarations import Module
from proofforge.harnesses.move.source.parser import parse_modules

PACKAGES: Final = ("MoveStdlib", "AptosStdlib", "AptosFramework", "AptosToken", "AptosTokenObjects")
"""The dependencies whose place it takes."""

ADDRESSES: Final[Mapping[str, str]] = {
    **dict.fromkeys(("std", "aptos_std", "aptos_framework"), "0x1"),
    "aptos_token": "0x3",
    "aptos_token_objects": "0x4",
    "aptos_fungible_asset": "0xa",
    "core_resources": "0xa550c18",
    "vm_reserved": "0x0",
}

_FOLDER: Final = Path(__file__).with_name("framework")
_FURTHER: Final = "further/"
_REST_OF_MODULE: Final = re.compile(
    r"// The core leaves out the rest of this module.*?^(?=})", re.DOTALL | re.MULTILINE
)


def core() -> dict[str, str]:
    """The files of the package `AptosFramework`."""
    files = read_package(_FOLDER).items()
    return {path: _REST_OF_MODULE.sub("", text) for path, text in files if not path.startswith(_FURTHER)}


def whole() -> dict[str, str]:
    return {path.replace(_FURTHER, "sources/"): text for path, text in read_package(_FOLDER).items()}


@functools.cache
def modules() -> Mapping[str, Module]:
    """By `0x1::name`."""
    sources = ((path, text) for path, text in whole().items() if path.endswith(".move"))
    return {each.id: each for path, text in sources for each in parse_modules(text, path, ADDRESSES)}


def lacks(mentions: Iterable[str]) -> list[str]:
    """The framework's members among these that it does not have. A module is listed only if no member is."""
    offered = {
        name
        for id_, module in modules().items()
        for name in (
            id_,
            *(f"{id_}::{struct}" for struct in module.structs),
            *(f"{id_}::{each.name}" for each in module.functions.values() if "public" in each.modifiers),
        )
    }
    missing = {each for each in mentions if each.partition("::")[0] in ADDRESSES.values()} - offered
    return sorted(missing - {each.rpartition("::")[0] for each in missing})
