"""Build a contract for the EVM."""

from __future__ import annotations

from dataclasses import replace

from proofforge.compiler.backends.evm.assembler import assemble
from proofforge.compiler.backends.evm.assembler.solc import assemble_with_solc
from proofforge.compiler.backends.evm.codegen.contract import generate_code
from proofforge.compiler.backends.evm.planning import abi, proxy
from proofforge.compiler.backends.evm.planning.plan import PRESENCE_OFFSET, RUNTIME_FILE, Variable, make_plan
from proofforge.compiler.backends.evm.syntax.printer import print_object
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext, SourceMapping, StorageEntry
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir.module import Module

MAX_INITCODE_BYTES = 49_152


def generate(module: Module, context: BuildContext) -> BackendOutput:
    plan = make_plan(module, context)
    uses_solc = context.options["evm.assembler"] == "solc"
    generated = generate_code(
        module, plan, context, lambda unit: assemble_with_solc(unit)[0] if uses_solc else assemble(unit).code
    )
    text = print_object(generated.code)
    source_map: tuple[SourceMapping, ...] = ()
    if uses_solc:
        deployment, runtime = assemble_with_solc(generated.code)
    else:
        assembly = assemble(generated.code)
        assert assembly.child is not None
        deployment, runtime, offsets = assembly.code, assembly.child.code, assembly.child.offsets
        source_map = tuple(
            SourceMapping(function.name, offsets[name], function.span)
            for function in module.functions
            if (name := generated.names.get(function.name, "")) in offsets
        )
        owners = {routine: function for function, routine in generated.names.items()}
        source_map += tuple(
            SourceMapping(owners[each.routine], each.start, each.span, each.end)
            for each in assembly.child.stretches
            if each.routine in owners
        )

    longest = len(deployment) + (plan.constructor.longest_calldata - 4 if plan.constructor else 0)
    if longest > MAX_INITCODE_BYTES and len(runtime) <= context.target.profile.max_artifact_bytes:
        message = f"a deployment takes up to {longest:,} bytes with its arguments, of {MAX_INITCODE_BYTES:,}"
        hint = "move work or arguments from `__init__` to an entry"
        raise Refusal([context.over_limit("initcode", message, (module.init or module).span, hint)])

    assert generated.code.child is not None
    routines = (f.name for f in generated.code.child.functions if "." not in f.name)
    helpers = (*(name for name in generated.names.values() if name.startswith("helper.")), *routines)
    interface, failures = context.interface, (*context.interface.errors, *sorted(generated.failures))
    files = {"contract.bin": _hex(deployment), RUNTIME_FILE: _hex(runtime), "contract.yul": text.encode()}
    details: dict[str, Json] = {
        "assembler": context.options["evm.assembler"],
        "methodIdentifiers": {entry.signature: f"{entry.selector:08x}" for entry in plan.entrypoints},
    }
    if generated.proxy:
        entrypoints, events = (*interface.entrypoints, *proxy.METHODS), (*interface.events, *proxy.EVENTS)
        interface = replace(interface, entrypoints=entrypoints, events=events)
        failures += proxy.FAILURES
        files["proxy.yul"] = print_object(generated.proxy).encode()
        files["proxy.bin-runtime"] = _hex(generated.code.trailer)
    if plan.migration:
        files["implementation.bin"] = _hex(proxy.COPIER + runtime)
        details["migration"] = plan.migration.signature
    files["contract.abi.json"] = json_file(abi.json_abi(interface, dict.fromkeys(failures)))
    return BackendOutput(
        files=files,
        primary="contract.bin",
        code_bytes=len(runtime),
        plan=replace(plan, helpers=helpers),
        assembly=lambda: text,
        storage_layout=tuple(map(_storage_entry, plan.storage.values())),
        source_map=source_map,
        details=details,
    )


def _hex(code: bytes) -> bytes:
    return code.hex().encode() + b"\n"


def _storage_entry(variable: Variable) -> StorageEntry:
    location: dict[str, Json] = {"slot": str(variable.position.slot), "offset": variable.position.shift // 8}
    if variable.presence:
        location["presenceOffset"] = PRESENCE_OFFSET
    return StorageEntry(variable.name, variable.type, location)
