"""What a Sui node demands of a package's bytecode, and its compiler does not. From Sui's `ProtocolConfig`."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Final

from proofforge.harnesses.move.packages import PackageRefused, sources_of
from proofforge.harnesses.move.sui.toolchain import Toolchain
from proofforge.harnesses.move.sui.versions import check_upgrade
from proofforge.harnesses.protocol import Deploy, Inapplicable, Step, Upgrade
from proofforge.harnesses.wire import bcs

MAX_PACKAGE_BYTES: Final = 100 * 1024

_TABLES_OF_PAIRS: Final = {
    0x4: ("instances of generic functions", 750),
    0xB: ("instances of generic structs", 100),
    0xD: ("fields that the code selects", 500),
    0xE: ("fields of generic structs that the code selects", 250),
}
"""By their number in the binary format, the tables whose rows are two indexes, with their greatest length."""
_HEADER_BYTES: Final = 8
_VERSION_AND_LINKS_BYTES: Final = 8 + 2 * 72
"""A package's object also holds its version and a link to each of the two frameworks."""
_MODULE = re.compile(r"^module \w+::(\w+)", re.MULTILINE)
_STRUCT = re.compile(r"^ *public struct (\w+)", re.MULTILINE)


class Publisher:
    """Compiles each package for publishing: only such a build meets Sui's rules for objects and entries."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        self._code_bytes = functools.lru_cache(maxsize=64)(self._compile)

    def check(self, step: Deploy | Upgrade, earlier: Sequence[Step]) -> int:
        """The bytecode's size. Raises `PackageRefused`."""
        size = self._code_bytes(tuple(sources_of(step.artifact).items()), step.artifact.details["module"])
        if isinstance(step, Upgrade):
            _check_succession(step, earlier)
        return size

    def _compile(self, files: tuple[tuple[str, str], ...], address_name: str) -> int:
        modules = self._toolchain.bytecode(dict(files), address_name)
        check_package(dict(files), modules)
        return sum(map(len, modules))


def _check_succession(step: Upgrade, earlier: Sequence[Step]) -> None:
    """Against the latest version that the publisher sent, whatever became of its migration."""
    if "migration" not in step.artifact.details:
        raise PackageRefused("it was not built as an upgrade, and has no migration")
    sent = [each for each in earlier if isinstance(each, Deploy | Upgrade) and each.name == step.name]
    latest = [each for each in sent if each.caller == sent[0].caller][-1].artifact
    if latest.files == step.artifact.files:
        return
    # In the test VM all versions have one id, so the migration's own test of the cap could not show this.
    if step.artifact.details["migration"]["marker"] in _STRUCT.findall(latest.code.decode(errors="replace")):
        raise Inapplicable(
            "on Sui a version stays published though its migration fails, and another in its place "
            "must be built with a higher `sui.attempt`"
        )
    check_upgrade(latest, step.artifact)


def check_package(sources: Mapping[str, str], modules: Sequence[bytes]) -> None:
    """Raises `PackageRefused`."""
    size = _VERSION_AND_LINKS_BYTES + sum(map(len, modules)) + sum(map(_name_bytes, sources.values()))
    if size > MAX_PACKAGE_BYTES:
        raise PackageRefused(
            f"its bytecode and names take {size:,} bytes, and Sui allows {MAX_PACKAGE_BYTES:,}"
        )
    for module in modules:
        for kind, table in _tables(module).items():
            if kind in _TABLES_OF_PAIRS:
                what, most = _TABLES_OF_PAIRS[kind]
                # The last byte of each index is the one without its top bit.
                if (rows := sum(byte < 0x80 for byte in table) // 2) > most:
                    raise PackageRefused(f"a module has {rows:,} {what}, and Sui allows {most:,}")


def _name_bytes(source: str) -> int:
    """The object names each module, and says for each struct which module and package it came from."""
    module = sum(map(len, _MODULE.findall(source)))
    return module + sum(module + len(struct) + 32 for struct in _STRUCT.findall(source))


def _tables(module: bytes) -> dict[int, bytes]:
    reader = bcs.Reader(module[_HEADER_BYTES:])
    places = [(reader.integer(8), reader.length(), reader.length()) for _ in range(reader.length())]
    contents = reader.take(max(start + length for _, start, length in places))
    return {kind: contents[start : start + length] for kind, start, length in places}
