"""Each chain's section of the interface document, worked out so that a client needs no Keccak and no IDL."""

import json
from collections.abc import Callable, Mapping
from typing import Final

from proofforge.compiler.backends.evm.planning import abi
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.capabilities import CPI
from proofforge.compiler.contract import base58, failures
from proofforge.compiler.contract.values import Json

_ARGUMENT_NOTE: Final = "The argument `"


def describe_chain(artifact: Artifact) -> Json:
    """A target of another package gets its artifact's `details`."""
    describe = _SECTIONS.get(artifact.target)
    return describe(artifact) if describe else dict(artifact.details)


def _evm(artifact: Artifact) -> Json:
    interface = artifact.interface
    signatures = {name: abi.failure_signature(name) for name in (*failures.BUILT_IN, *interface.errors)}
    return {
        "methods": {
            method.name: _selector(abi.signature(method.name, (param.type for param in method.params)))
            for method in interface.entrypoints
        },
        "events": {
            event.name: f"{abi.digest(abi.signature(event.name, (f.type for f in event.fields))):064x}"
            for event in interface.events
        },
        "failures": {
            _selector(signature) + (f"{abi.PANIC_CODES[name]:064x}" if signature == abi.PANIC else ""): name
            for name, signature in signatures.items()
            if signature != abi.ERROR
        },
    }


def _selector(signature: str) -> str:
    return f"{abi.selector(signature):08x}"


def _solana(artifact: Artifact) -> Json:
    idl = json.loads(artifact.files[artifact.details["idl"]])
    fields = _token_fields(idl, artifact)
    instructions = {each["name"]: _instruction(each, fields) for each in idl["instructions"]}
    instructions.pop(artifact.details.get("migration"), None)
    return {
        "initializer": instructions.pop(artifact.details["initializer"]),
        "methods": instructions,
        "events": {event["name"]: bytes(event["discriminator"]).hex() for event in idl["events"]},
        "failures": {str(error["code"]): error["msg"] for error in idl["errors"]},
        "heapBytes": idl["metadata"]["allocator"]["heapBytes"],
        "callsAnyProgram": CPI in artifact.metadata["capabilities"],
    }


def _token_fields(idl: Json, artifact: Artifact) -> dict[str, Json]:
    """The accounts that only the state names. After its bump come three fields for each asset."""
    state = next(each for each in idl["types"] if each["name"] == idl["accounts"][0]["name"])
    names = [field["name"] for field in state["type"]["fields"][1:]]
    return {
        name: {"kind": "token", "asset": asset.name, "part": part}
        for at, asset in enumerate(artifact.interface.assets)
        for name, part in zip(names[3 * at :], ("program", "mint"), strict=False)
    }


def _instruction(described: Json, token_fields: Mapping[str, Json]) -> Json:
    addresses: dict[str, Json] = {}
    for account in described["accounts"]:
        addresses[account["name"]] = _address(account, addresses) or token_fields[account["name"]]
    return {
        "discriminator": bytes(described["discriminator"]).hex(),
        "accounts": [
            {
                "name": account["name"],
                "signer": account.get("signer", False),
                "writable": account.get("writable", False),
                "address": addresses[account["name"]],
            }
            for account in described["accounts"]
        ],
    }


def _address(account: Json, earlier: Mapping[str, Json]) -> Json:
    """None for one that only the chain knows."""
    match account:
        case {"docs": [str(note)]} if note.startswith(_ARGUMENT_NOTE):
            return {"kind": "argument", "name": note[len(_ARGUMENT_NOTE) : -1]}
        case {"address": str(address)}:
            return _constant(base58.decode_key(address) or b"")
        case {"name": "program_data", "pda": {"program": loader}}:
            # The IDL names its own stand-in address here, and a client knows the real one.
            return {"kind": "pda", "seeds": [{"kind": "program"}], "program": _seed(loader, earlier)}
        case {"pda": {"seeds": list(seeds)} as pda}:
            return {
                "kind": "pda",
                "seeds": [_seed(seed, earlier) for seed in seeds],
                "program": _seed(pda["program"], earlier) if "program" in pda else {"kind": "program"},
            }
    return {"kind": "caller"} if account.get("signer") else None


def _seed(seed: Json, earlier: Mapping[str, Json]) -> Json:
    if seed["kind"] == "const":
        return _constant(bytes(seed["value"]))
    return earlier[seed["path"]] if seed["kind"] == "account" else {"kind": "argument", "name": seed["path"]}


def _constant(data: bytes) -> Json:
    return {"kind": "bytes", "hex": data.hex()}


def _near(artifact: Artifact) -> Json:
    details = artifact.details
    deposits = {
        method.name: {**details["deposits"][method.name], "payable": method.payable}
        for method in artifact.interface.entrypoints
        if not method.view
    }
    return {
        "initializer": details["init"],
        "eventStandard": details["eventStandard"],
        "deposits": deposits,
        "leastStorageDeposit": details.get("leastStorageDeposit"),
    }


_SECTIONS: Final[Mapping[str, Callable[[Artifact], Json]]] = {
    "evm": _evm,
    "solana-sbpf-asm": _solana,
    "wasm-near": _near,
    "wasm-cosmwasm": lambda artifact: {"denom": artifact.details["denom"]},
}
