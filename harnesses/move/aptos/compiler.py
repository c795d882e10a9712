"""Compiles Move packages in a process that outlives each of them."""

import functools
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Final, NamedTuple

from proofforge.harnesses.move.aptos import stand_in
from proofforge.harnesses.move.packages import PackageRefused, write_package
from proofforge.harnesses.tools.jsonlines import JsonLinesProcess

TIME_LIMIT: Final = 120
BUILDS_PER_PROCESS: Final = 300
"""The compiler keeps some memory from every build."""

_MANIFEST: Final = """\
[package]
name = "package"
version = "0.0.0"

[addresses]
{addresses}

[dependencies]
AptosFramework = {{ local = "../framework" }}
"""


_Files = tuple[tuple[str, str], ...]


class _Built(NamedTuple):
    modules: dict[str, bytes]
    printed: str


class MoveCompiler:
    """`framework` holds the files of the package `AptosFramework`. The default is the stand-in's core."""

    def __init__(self, library: Path, framework: Mapping[str, str] | None = None) -> None:
        self._process = JsonLinesProcess(
            "the Move compiler",
            (sys.executable, "-P", "-m", f"{__package__}.compiler_worker", library),
            time_limit=TIME_LIMIT,
            environment={"RUST_BACKTRACE": "0", "NO_COLOR": "1"},
        )
        self._framework = framework or stand_in.core()
        self._builds = 0
        self._remembered = functools.lru_cache(maxsize=64)(self._build)

    def framework(self, files: Mapping[str, str] | None = None) -> list[bytes]:
        return list(self._build(tuple((files or self._framework).items()), ()).modules.values())

    def compile(
        self,
        sources: Mapping[str, str],
        address_name: str,
        address: bytes,
        framework: Mapping[str, str] | None = None,
    ) -> list[bytes]:
        """The bytecode of each module. Raises `PackageRefused`."""
        return list(self._alone(sources, address_name, address, framework).modules.values())

    def compile_port(
        self, sources: Mapping[str, str], dependencies: Mapping[str, str], addresses: Mapping[str, bytes]
    ) -> dict[str, bytes]:
        """By module, against the whole stand-in. `dependencies` holds sources. Raises `PackageRefused`."""
        named = _assignments(addresses)
        below = stand_in.whole() | {f"sources/{path}": text for path, text in dependencies.items()}
        below["Move.toml"] += named
        return self._remembered(_package(sources, ""), tuple(below.items())).modules

    def warnings(self, sources: Mapping[str, str], address_name: str, address: bytes) -> str | None:
        """Raises `PackageRefused`."""
        printed = self._alone(sources, address_name, address).printed
        return printed[first.start() :][:2000] if (first := re.search("(?m)^warning", printed)) else None

    def close(self) -> None:
        self._process.close()

    def _alone(
        self,
        sources: Mapping[str, str],
        address_name: str,
        address: bytes,
        framework: Mapping[str, str] | None = None,
    ) -> _Built:
        package = _package(sources, _assignments({address_name: address}))
        return self._remembered(package, tuple((framework or self._framework).items()))

    def _build(self, files: _Files, framework: _Files) -> _Built:
        self._builds += 1
        if self._builds % BUILDS_PER_PROCESS == 0:
            self._process.close()
        with tempfile.TemporaryDirectory(prefix="proofforge-move-") as scratch:
            write_package(Path(scratch, "framework"), dict(framework))
            write_package(Path(scratch, "package"), dict(files))
            reply = self._process.request({"package": str(Path(scratch, "package"))})
        if "error" in reply:
            printed = reply["error"].replace(scratch, "")
            raise PackageRefused(
                f"the Move compiler refused it: {printed[max(0, printed.find('error')) :][:2000]}"
            )
        modules = {name: bytes.fromhex(code) for name, code in reply["modules"].items()}
        return _Built(modules, reply["printed"].replace(scratch, ""))


def _assignments(addresses: Mapping[str, bytes]) -> str:
    return "".join(f'{name} = "0x{address.hex()}"\n' for name, address in addresses.items())


def _package(sources: Mapping[str, str], addresses: str) -> _Files:
    return (*sources.items(), ("Move.toml", _MANIFEST.format(addresses=addresses)))
