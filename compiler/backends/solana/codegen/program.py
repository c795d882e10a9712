"""Generates every function of a module, and links the result."""

import re
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.protocol import BuildContext, Frame
from proofforge.compiler.backends.solana.assembler.emission import emit
from proofforge.compiler.backends.solana.assembler.encoding import MAX_JUMP
from proofforge.compiler.backends.solana.assembler.linker import link
from proofforge.compiler.backends.solana.codegen.dispatcher import Handler, dispatcher
from proofforge.compiler.backends.solana.codegen.functions import generate_helper, generate_instruction
from proofforge.compiler.backends.solana.codegen.scope import Unit
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.plan import ProgramPlan, public_functions
from proofforge.compiler.backends.solana.planning.renaming import split_locals
from proofforge.compiler.backends.solana.syntax.instructions import Program, Routine, slots
from proofforge.compiler.contract.diagnostics import Refusal, Span
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.heap import heap_locals
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.passes.inline import inline_helpers

_FRAME_BYTES: Final = 4_096
_MAX_PROMOTED_BYTES: Final = 512
_INLINED_STATEMENTS: Final = 24
_DISPATCH_SLOTS: Final = 18
"""The most that one instruction adds to the dispatcher."""


@dataclass(frozen=True)
class Generated:
    program: Program
    handlers: tuple[Handler, ...]
    frames: tuple[Frame, ...]
    source_marks: dict[str, tuple[str, Span]]


def generate_program(module: Module, plan: ProgramPlan, context: BuildContext) -> Generated:
    """Inlining and promotion make frames and functions larger, and must never cause a refusal."""
    if context.optimize:
        # Code that does not run costs nothing, and an inlined helper shares its caller's entries.
        inlined = split_locals(inline_helpers(module, _INLINED_STATEMENTS))
        generated = _generate(inlined, plan, context, promote=True)
        if not _too_long(generated) and all(frame.size <= _FRAME_BYTES for frame in generated.frames):
            return generated
    generated = _generate(context.unoptimized, plan, context, promote=False)
    if too_long := _too_long(generated):
        raise Refusal(
            context.over_limit(
                "function_size",
                f"`{frame.function}` takes {size:,} instructions, and a jump spans at most {MAX_JUMP:,}",
                frame.span,
                "move parts of it into helpers",
            )
            for frame, size in too_long
        )
    return generated


def _too_long(generated: Generated) -> list[tuple[Frame, int]]:
    sizes = (slots(routine.lines) for routine in generated.program.routines)
    return [(frame, size) for frame, size in zip(generated.frames, sizes, strict=False) if size > MAX_JUMP]


def _generate(module: Module, plan: ProgramPlan, context: BuildContext, promote: bool) -> Generated:
    public = public_functions(module)
    helpers = [function for function in module.functions if function.role is FunctionKind.HELPER]
    unit = Unit(plan, context, _symbols([*public, *helpers]), _on_heap(module, promote))
    instructions = {instruction.function: instruction for instruction in plan.instructions}
    routines: list[Routine] = []
    frames = [Frame(module.name, layout.GLOBALS_BYTES, module.span)]
    handlers = []
    distance = _DISPATCH_SLOTS * (len(public) + 4)
    for function in (*public, *helpers):
        instruction = None if function.role is FunctionKind.HELPER else instructions[function.name]
        code = (
            generate_instruction(unit, function, instruction)
            if instruction
            else generate_helper(unit, function)
        )
        routine, frame_bytes = emit(code)
        routines.append(routine)
        frames.append(Frame(function.name, frame_bytes, function.span))
        if instruction:
            near = distance < MAX_JUMP and frame_bytes + layout.GLOBALS_BYTES <= _FRAME_BYTES
            handlers.append(Handler(instruction, routine.name, near))
            distance += slots(routine.lines)
    constants = {name: data for data, name in unit.constants.items()}
    program = link([dispatcher(plan, handlers), *routines], constants)
    return Generated(program, tuple(handlers), tuple(frames), unit.source_marks)


def _symbols(functions: list[Function]) -> dict[str, str]:
    """The number keeps names apart from each other, and from those of the run time and the syscalls."""
    return {
        function.name: f"fn{number}_{re.sub(r'[^0-9A-Za-z]+', '_', function.name).strip('_')}"
        for number, function in enumerate(functions)
    }


def _on_heap(module: Module, promote: bool) -> dict[str, frozenset[str]]:
    on_heap = heap_locals(module)
    for function in module.functions:
        if promote and on_heap[function.name]:
            small = (
                var for var in walk.locals_of(function) if layout.size_of(var.type) <= _MAX_PROMOTED_BYTES
            )
            on_heap[function.name] -= {var.name for var in small}
    return on_heap
