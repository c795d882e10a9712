"""The most compute units that each instruction can take, from the longest path through its code."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.protocol import BuildContext, CostBound, CostTerm
from proofforge.compiler.backends.solana.dispatcher import Handler, dispatch_cost
from proofforge.compiler.backends.solana.longest_path import LongestPaths
from proofforge.compiler.backends.solana.plan import make_plan
from proofforge.compiler.backends.solana.program import lower
from proofforge.compiler.backends.solana.sbpf.instructions import Instruction, Program
from proofforge.compiler.ir.module import Module

PDA_TRY: Final = 1_500
ASSUMED_RETRIES: Final = 19
"""Half of all tries succeed, so one derivation in a million needs more."""

_DERIVE: Final = "sol_try_find_program_address"
_INVOKE: Final = "sol_invoke_signed_c"
_SYSTEM_CALL: Final = 946 + 150
_REQUEST: Final = 150
"""An instruction of the ComputeBudget program."""
_DEFAULT_UNITS: Final = 200_000
_HEAP_PAGE_BYTES, _HEAP_PAGE = 32 << 10, 8
_SECOND_REQUEST: Final = _SYSTEM_CALL + 20

_SYSCALLS: Final[dict[str, Callable[[int], int]]] = {
    **dict.fromkeys(
        ("sol_memcmp_", "sol_memcpy_", "sol_memmove_", "sol_memset_"), lambda size: max(10, size // 250)
    ),
    **dict.fromkeys(("sol_keccak256", "sol_sha256"), lambda size: 85 + size // 2),
    **dict.fromkeys(("sol_log_", "sol_log_pubkey"), lambda _: 100),
    "sol_log_data": lambda size: 200 + size,
    "sol_set_return_data": lambda size: 100 + size // 250,
    "sol_get_clock_sysvar": lambda _: 140,
    "sol_get_rent_sysvar": lambda _: 124,
    _DERIVE: lambda _: PDA_TRY,
    _INVOKE: lambda _: _SYSTEM_CALL,
}


def bounds(module: Module, context: BuildContext) -> Mapping[str, CostBound]:
    lowered = lower(module, make_plan(context.unoptimized, context.interface), context)
    region = context.allocator.region
    pages = -(-(region.size or 0) // _HEAP_PAGE_BYTES) if region else 1
    heap = _REQUEST + _HEAP_PAGE * (pages - 1) if pages > 1 else 0
    return {
        handler.instruction.name: _bound(lowered.program, handler, heap) for handler in lowered.handlers[1:]
    }


def _bound(program: Program, handler: Handler, heap: int) -> CostBound:
    instruction = handler.instruction
    if instruction.worst_case.calls_other_programs:
        return CostBound(None, ("it calls another program, whose cost is unknown",))
    accounts = instruction.worst_case.passed_accounts
    names = {"ACCOUNTS": accounts, "FUNDED_IN_ADVANCE": 0}

    # Asking for an account ends the call, but a longest path would carry on from there.
    complete = replace(program, routines=tuple(r for r in program.routines if r.name != "ask_for_account"))

    def most(weight: Callable[[Instruction, int], int]) -> int:
        return LongestPaths(complete, names, weight).through(handler.symbol)

    fixed = heap + dispatch_cost(program.routines[0], handler) + most(_units)
    derivations = most(lambda line, _: line.symbol == _DERIVE)
    creations = most(lambda line, _: line.symbol == _INVOKE)
    terms = (
        CostTerm("PDA tries after the first", PDA_TRY, derivations * ASSUMED_RETRIES),
        CostTerm("new entries whose address was funded in advance", _SECOND_REQUEST, creations),
    )
    if fixed + sum(term.unit * term.count for term in terms) > _DEFAULT_UNITS:
        fixed += _REQUEST
    assumptions = [f"a direct call with the accounts that it needs, at most {accounts}, priced as on mainnet"]
    if derivations:
        assumptions.append(f"each of at most {derivations} PDAs is found within {ASSUMED_RETRIES + 1} tries")
    return CostBound(fixed, tuple(assumptions), tuple(term for term in terms if term.count))


def _units(instruction: Instruction, size: int) -> int:
    return 1 + (_SYSCALLS[instruction.symbol](size) if instruction.symbol in _SYSCALLS else 0)
