"""The backend's one entry: validate, plan, generate code, assemble and describe."""

from typing import Final

from proofforge.compiler.backends.protocol import BackendOutput, BuildContext, SourceMapping, StorageEntry
from proofforge.compiler.backends.solana.assembler.elf import write_elf
from proofforge.compiler.backends.solana.assembler.encoding import positions
from proofforge.compiler.backends.solana.codegen.program import Generated, generate_program
from proofforge.compiler.backends.solana.planning.idl import make_idl
from proofforge.compiler.backends.solana.planning.limits import validate
from proofforge.compiler.backends.solana.planning.plan import ProgramPlan, make_plan
from proofforge.compiler.backends.solana.planning.upgrades import in_stored_order
from proofforge.compiler.backends.solana.syntax.instructions import render
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.ir.module import Module

PROGRAM_FILE: Final = "program.so"
IDL_FILE: Final = "idl.json"


def generate(module: Module, context: BuildContext) -> BackendOutput:
    plan = make_plan(context)
    if objections := list(validate(plan, context)):
        raise Refusal(objections)
    generated = generate_program(module, plan, context)
    version = str(context.options["solana.sbpf"])
    most = context.target.profile.max_stack_bytes or 0
    # An instruction cannot address all of an oversized frame. The pipeline refuses those.
    fits = all(frame.size <= most for frame in generated.frames)
    elf = write_elf(generated.program, int(version.removeprefix("v"))) if fits else b""
    return BackendOutput(
        files={PROGRAM_FILE: elf, IDL_FILE: json_file(make_idl(plan, context))},
        primary=PROGRAM_FILE,
        code_bytes=len(elf),
        plan=plan,
        assembly=lambda: render(generated.program),
        storage_layout=_storage_layout(plan, context),
        source_map=_source_map(generated),
        frames=generated.frames,
        details={"idl": IDL_FILE, "initializer": plan.instructions[0].name, "sbpf": version}
        | ({"migration": plan.instructions[-1].name} if context.predecessor else {}),
    )


def _storage_layout(plan: ProgramPlan, context: BuildContext) -> tuple[StorageEntry, ...]:
    """`accountBytes` is the account's size in the version that added the variable.

    An entry is never resized, though a payer may follow it. The state grows, so its size is the greatest.
    """
    old = context.predecessor.storage_layout if context.predecessor else ()
    sizes = {each.name: each.location.get("accountBytes") for each in old}
    entries = []
    for variable in in_stored_order(context):
        if kind := plan.maps.get(variable.name):
            location = {
                "discriminator": kind.discriminator.hex(),
                "offset": kind.header_bytes,
                "accountBytes": kind.value_end,
            }
        else:
            location = {
                "account": "state",
                "offset": plan.state[variable.name].offset,
                "accountBytes": sizes.get(variable.name, plan.state_bytes),
            }
        entries.append(StorageEntry(variable.name, variable.type, location))
    return tuple(entries)


def _source_map(generated: Generated) -> tuple[SourceMapping, ...]:
    """Positions are byte offsets in the program's text."""
    where = positions(generated.program)
    return tuple(
        SourceMapping(function, 8 * where[label], span)
        for label, (function, span) in generated.source_marks.items()
        if label in where
    )
