"""A package as the official CLI compiles it, and the transactions that publish it to an object."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.aptos.migration import files_to_publish
from proofforge.harnesses.nodes.spec import Host
from proofforge.harnesses.wire import bcs

DEPLOYMENT: Final = "0x1::object_code_deployment"
"""The framework's module, with `publish` and `upgrade`."""

_PAYLOAD: Final = "payload.json"


@dataclass(frozen=True)
class Package:
    metadata: bytes
    modules: Sequence[bytes]
    """With dependencies first."""

    @property
    def arguments(self) -> list[bytes]:
        """Of `publish`. `upgrade` takes the object's address after them."""
        return [bcs.blob(self.metadata), bcs.blobs(self.modules)]


def compile_package(
    compiler: Host, artifact: Artifact, abi: MoveAbi, address: bytes, migration: Sequence[Value] | None = None
) -> Package:
    """Raises `CommandFailed`."""
    arguments = [
        *("move", "build-publish-payload", "--named-addresses", f"{abi.module}=0x{address.hex()}"),
        *("--json-output-file", _PAYLOAD, "--included-artifacts", "none"),
        *("--skip-fetch-latest-git-deps", "--assume-yes"),
    ]
    produced = compiler.produce(arguments, files_to_publish(artifact, abi, migration), _PAYLOAD)
    metadata, modules = json.loads(produced)["args"]
    return Package(unhex(metadata["value"]), [unhex(each) for each in modules["value"]])


def digest_of(modules: Iterable[bytes]) -> str:
    return hashlib.sha256(bcs.blobs(sorted(modules))).hexdigest()


def unhex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))
