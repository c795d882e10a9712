"""Assemble Yul with solc in place of the built-in assembler."""

from __future__ import annotations

import pkgutil

from proofforge.compiler.backends.evm.syntax.nodes import Object
from proofforge.compiler.backends.evm.syntax.printer import print_object
from proofforge.compiler.contract.diagnostics import CompilerFault

_DRIVER = "proofforge.harnesses.evm.solc:compile_standard_json"
"""Optional tools belong to the harnesses. Like a backend, the driver is named and loaded only when chosen."""


def assemble_with_solc(unit: Object) -> tuple[bytes, bytes]:
    """The object's code and its child's. With its optimiser off, solc takes the Yul as it is."""
    request = {
        "language": "Yul",
        "sources": {"contract.yul": {"content": print_object(unit)}},
        "settings": {
            "evmVersion": "prague",
            "outputSelection": {"*": {"*": ["evm.bytecode.object", "evm.deployedBytecode.object"]}},
        },
    }
    reply = pkgutil.resolve_name(_DRIVER)(request)
    if errors := [
        error["formattedMessage"] for error in reply.get("errors", ()) if error["severity"] == "error"
    ]:
        raise CompilerFault("solc refused the generated Yul:\n" + "\n".join(errors))
    output = reply["contracts"]["contract.yul"][unit.name]["evm"]
    child = output["deployedBytecode"]["object"] if unit.child else ""
    return bytes.fromhex(output["bytecode"]["object"]), bytes.fromhex(child)
