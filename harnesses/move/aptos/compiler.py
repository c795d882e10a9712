"""Compiles Move packages against the stand-in framework, in a process that outlives each of them."""

import functools
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from proofforge.harnesses.move.packages import PackageRefused, read_package, write_package
from proofforge.harnesses.tools.jsonlines import JsonLinesProcess

TIME_LIMIT: Final = 120
BUILDS_PER_PROCESS: Final = 300
"""The compiler keeps some memory from every build."""

_FRAMEWORK: Final = Path(__file__).with_name("framework")
_MANIFEST: Final = """\
[package]
name = "package"
version = "0.0.0"

[addresses]
{name} = "0x{address}"

[dependencies]
AptosFramework = {{ local = "../framework" }}
"""


class MoveCompiler:
    def __init__(self, library: Path) -> None:
        self._process = JsonLinesProcess(
            "the Move compiler",
            (sys.executable, "-P", "-m", f"{__package__}.compiler_worker", library),
            time_limit=TIME_LIMIT,
            environment={"RUST_BACKTRACE": "0", "NO_COLOR": "1"},
        )
        self._framework = read_package(_FRAMEWORK)
        self._builds = 0
        self._remembered = functools.lru_cache(maxsize=64)(self._build)

    def framework(self) -> list[bytes]:
        return self._build(tuple(self._framework.items()))

    def compile(self, sources: Mapping[str, str], address_name: str, address: bytes) -> list[bytes]:
        """The bytecode of each module. Raises `PackageRefused`."""
        manifest = _MANIFEST.format(name=address_name, address=address.hex())
        return self._remembered((*sources.items(), ("Move.toml", manifest)))

    def close(self) -> None:
        self._process.close()

    def _build(self, files: tuple[tuple[str, str], ...]) -> list[bytes]:
        self._builds += 1
        if self._builds % BUILDS_PER_PROCESS == 0:
            self._process.close()
        with tempfile.TemporaryDirectory(prefix="proofforge-move-") as scratch:
            write_package(Path(scratch, "framework"), self._framework)
            write_package(Path(scratch, "package"), dict(files))
            reply = self._process.request({"package": str(Path(scratch, "package"))})
        if "error" in reply:
            printed = reply["error"].replace(scratch, "")
            raise PackageRefused(
                f"the Move compiler refused it: {printed[max(0, printed.find('error')) :][:2000]}"
            )
        return [bytes.fromhex(module) for module in reply["modules"]]
