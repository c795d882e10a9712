"""Runs one CosmWasm entry point on wasmvm, the VM that chains run, through the Go sidecar."""

import tempfile
from base64 import b64decode, b64encode
from collections.abc import Mapping

from proofforge.harnesses import tools
from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.cosmwasm.vm import CAPABILITIES, GAS_LIMIT, Execution, Invocation
from proofforge.harnesses.tools.jsonlines import JsonLinesProcess


class Wasmvm:
    def __init__(self) -> None:
        """Raises `ToolMissing`."""
        folder = tools.require(tools.tool_named("wasmvm"))
        self._code_cache = tempfile.TemporaryDirectory(prefix="proofforge-wasmvm-")
        self._sidecar = JsonLinesProcess(
            "wasmvm",
            [folder / "proofforge-wasmvm", self._code_cache.name, addresses.PREFIX, *CAPABILITIES],
            environment=dict.fromkeys(("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"), str(folder)),
        )

    def close(self) -> None:
        self._sidecar.close()
        self._code_cache.cleanup()

    def store_code(self, code: bytes) -> str | None:
        refusal: str | None = self._sidecar.request({"entry": "store", "code": _text(code)}).get("aborted")
        return refusal and f"CosmWasm refuses the module: {refusal}"

    def run(self, code: bytes, invocation: Invocation, storage: Mapping[bytes, bytes]) -> Execution:
        answer = self._sidecar.request(
            {
                "entry": invocation.entry,
                "code": _text(code),
                "env": invocation.env,
                "info": invocation.info,
                "message": _text(invocation.message),
                "gas": GAS_LIMIT,
                "storage": [{"key": _text(key), "value": _text(value)} for key, value in storage.items()],
            }
        )
        writes = {
            b64decode(write["key"]): None if write["value"] is None else b64decode(write["value"])
            for write in answer.get("writes", ())
        }
        return Execution(answer["gas"], answer.get("reply"), writes, answer.get("aborted"))


def _text(data: bytes) -> str:
    return b64encode(data).decode()
