"""Generates whole functions: helpers, and instructions with the checks that guard them."""

from functools import partial
from typing import Final

from proofforge.compiler.backends.solana.codegen import borsh, helpers, native
from proofforge.compiler.backends.solana.codegen.maps import Entries
from proofforge.compiler.backends.solana.codegen.scope import Scope, Unit
from proofforge.compiler.backends.solana.codegen.statements import Body
from proofforge.compiler.backends.solana.planning import errors, layout
from proofforge.compiler.backends.solana.planning.aliases import CALLER
from proofforge.compiler.backends.solana.planning.log_budget import (
    MAX_LOG_BYTES,
    RUNTIME_LOG_BYTES,
    base64_size,
)
from proofforge.compiler.backends.solana.planning.plan import InstructionPlan
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register
from proofforge.compiler.contract.failures import BAD_INPUT
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function, FunctionKind
from proofforge.compiler.ir.native import NativeRoutine

UNEXPECTED: Final = "unexpected"
"""In the label that is jumped to unless the entries lie where the IDL puts them."""
GENERAL_COPY: Final = f"{UNEXPECTED}_copy"
"""In that label, if it leads to a copy of the body. The other copy has no need to look for any entry."""

_MOST_COPIED_STATEMENTS: Final = 64
_SIGNER: Final = layout.NOT_REPEATED | 1 << 8 * layout.IS_SIGNER


def generate_helper(unit: Unit, function: Function) -> Code:
    scope = Scope(unit, function)
    callee = helpers.Callee(scope)
    if isinstance(function, NativeRoutine) and native.generate(scope, function, callee.leave_with_word):
        return scope.code
    entries = Entries(scope)
    entries.start()
    Body(scope, entries, callee.leave).generate()
    return scope.code


def generate_instruction(unit: Unit, function: Function, instruction: InstructionPlan) -> Code:
    """The dispatcher passes the input, the instruction's data, that data's size and the program's id.

    It has checked the state account, unless this is the initialiser, and its size unless this is a migration.
    """
    scope = Scope(unit, function)
    code = scope.code
    input_, data, size, program_id = code.arrive(4)
    scope.input = Memory(input_.number)
    types = [param.type for param in instruction.params]
    borsh.decode(scope, function.params, types, Memory(data.number), size, layout.TAG_BYTES, BAD_INPUT)
    code.release_pointers()
    sizes = {FunctionKind.INIT: 0, FunctionKind.MIGRATE: unit.plan.old_state_bytes or 0}
    state_bytes = sizes.get(instruction.role, unit.plan.state_bytes)
    caller = scope.input.at(layout.FIRST_ACCOUNT + layout.account_span(state_bytes))
    scope.values[CALLER.name] = caller.at(layout.KEY)
    entries = Entries(scope)
    if instruction.role is FunctionKind.INIT:
        _create_state(scope, instruction, program_id)
        entries.start()
    elif instruction.role is FunctionKind.MIGRATE:
        code.call("begin_migration", state_bytes, unit.plan.state_bytes, may_fail=True)
        entries.start()
    elif unit.context.optimize and entries.declared(instruction):
        _expect_declared(scope, entries, instruction, caller)
    else:
        _check_signature(scope, instruction, caller)
        entries.start()
    _body(scope, entries, instruction)
    return code


def _body(scope: Scope, entries: Entries, instruction: InstructionPlan) -> None:
    code = scope.code
    if instruction.helpers_read_caller and any(isinstance(s, n.Call) for s in scope.aliases.statements):
        code.store(code.absolute(layout.GLOBALS).at(layout.CALLER_KEY), code.address(scope.memory(CALLER)))
    Body(scope, entries, partial(_finish, scope, instruction)).generate()


def _create_state(scope: Scope, instruction: InstructionPlan, program_id: Register) -> None:
    assert scope.input
    if instruction.worst_case.searches_accounts:
        scope.code.call("list_accounts", may_fail=True)
    scope.code.call("create_state", scope.input, program_id, scope.unit.plan.state_bytes, may_fail=True)


def _check_signature(
    scope: Scope, instruction: InstructionPlan, caller: Memory, counted: bool = False
) -> None:
    """`caller` is the account after the state's. If `counted`, it is known to be there."""
    assert scope.input
    if instruction.takes_caller:
        code = scope.code
        unsigned = code.failure(errors.TRANSACTION_CODES[errors.MISSING_SIGNATURE])
        if not counted:
            code.branch("jlt", code.load(scope.input), 2, unsigned)
        code.branch("jne", code.load(caller, 2), _SIGNER, unsigned)


def _expect_declared(scope: Scope, entries: Entries, instruction: InstructionPlan, caller: Memory) -> None:
    """Takes the entries from where the IDL puts them. If they are not there, the body searches."""
    assert scope.input
    code, declared = scope.code, entries.declared(instruction)
    copied = _is_self_contained(scope, instruction) and entries.are_all(declared)
    unexpected, first = code.label(GENERAL_COPY if copied else UNEXPECTED), caller.offset
    code.branch("jlt", code.load(scope.input), 1 + instruction.takes_caller + len(declared), unexpected)
    _check_signature(scope, instruction, caller, counted=True)
    if instruction.takes_caller:
        code.branch("jne", code.load(caller.at(layout.DATA_LENGTH)), 0, unexpected)
        first += layout.account_span(0)
    accounts = entries.check_declared(instruction, first, unexpected)
    if not copied:
        for key, account in accounts.items():
            code.move(entries.handles[key], code.address(account))
    values = dict(scope.values)
    with code.cold(unexpected):
        _check_signature(scope, instruction, caller)
        for key in accounts:
            code.move(entries.handles[key], 0)
        if copied:
            _body(scope, entries, instruction)
    scope.values = values
    if copied:
        entries.start_at(accounts)
    else:
        entries.start(accounts)


def _is_self_contained(scope: Scope, instruction: InstructionPlan) -> bool:
    """Whether the body is short, and no other code reaches its entries.

    A copy for unexpected accounts has its locals laid out as cold code's, which would be dear in a loop.
    """
    statements = scope.aliases.statements
    return (
        len(statements) <= _MOST_COPIED_STATEMENTS
        and not instruction.closes_entries
        and not any(isinstance(each, n.Call | n.Invoke | n.CapabilityCall | n.Loop) for each in statements)
    )


def _finish(scope: Scope, instruction: InstructionPlan, values: tuple[n.Atom, ...]) -> None:
    code = scope.code
    if instruction.worst_case.peers:
        answer = base64_size(sum(layout.size_of(value.type) for value in values))
        code.call("check_logged", MAX_LOG_BYTES - RUNTIME_LOG_BYTES - answer, may_fail=True)
    if instruction.closes_entries:
        code.call("close_deleted", may_fail=True)
    if values:
        assert instruction.result
        encoded = borsh.encode(scope, b"", values, (instruction.result,))
        code.call("sol_set_return_data", *encoded, size=layout.size_of(instruction.result))
    code.leave()
