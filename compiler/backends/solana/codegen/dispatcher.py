"""The program's entrypoint: it checks the state account and picks the instruction."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from proofforge.compiler.backends.solana.assembler.jumps import tidy_jumps
from proofforge.compiler.backends.solana.planning import layout, peer_calls
from proofforge.compiler.backends.solana.planning.log_budget import REPORT_BYTES
from proofforge.compiler.backends.solana.planning.plan import InstructionPlan, ProgramPlan
from proofforge.compiler.backends.solana.syntax.instructions import Instruction, Label, Line, Routine
from proofforge.compiler.contract import failures
from proofforge.compiler.ir.module import FunctionKind

ENTRYPOINT: Final = "entrypoint"
FROM_PEER: Final = "entrypoint.unknown"

_REPORT: Final = "entrypoint.report"
_ANSWERED: Final = "entrypoint.answered"
_INPUT, _DATA, _SIZE, _PROGRAM_ID, _TAG = 1, 2, 3, 4, 5
_WORK, _EXPECTED, _ACTUAL = 6, 7, 8
_STATE: Final = layout.FIRST_ACCOUNT
_EXIT: Final = Instruction("exit")
_LINEAR_SEARCH: Final = 3


class Handler(NamedTuple):
    instruction: InstructionPlan
    symbol: str
    jumped_to: bool
    """Saves a call and its return. The handler then shares the first frame with the globals."""

    @property
    def tag(self) -> int:
        return int.from_bytes(self.instruction.discriminator, "little")

    @property
    def label(self) -> str:
        return self.symbol if self.jumped_to else f"{ENTRYPOINT}.{self.symbol}"


def dispatcher(plan: ProgramPlan, handlers: Sequence[Handler]) -> Routine:
    """The runtime passes the input in r1 and the instruction's data in r2, with its size just before it.

    Data too short for a discriminator runs into the program's id, and the handler's size check refuses it.
    """
    methods = [each for each in handlers if not each.instruction.is_for_authority]
    initializer, *migrations = (each for each in handlers if each.instruction.is_for_authority)
    not_ready, resized, of_any_size, last_chance = (
        f"{ENTRYPOINT}.{step}" for step in ("not_ready", "resized", "migrate", "initialize")
    )
    lines: list[Line] = [
        Instruction("ldxdw", _SIZE, _DATA, -8),
        Instruction("mov64", _PROGRAM_ID, _DATA),
        Instruction("add64", _PROGRAM_ID, _SIZE),
        Instruction("ldxdw", _TAG, _DATA),
        Instruction("ldxdw", _WORK, _INPUT),
        Instruction("jeq", _WORK, symbol=not_ready),
        Instruction("ldxdw", _WORK, _INPUT, _STATE + layout.DATA_LENGTH),
        Instruction("jne", _WORK, imm=plan.state_bytes, symbol=resized if migrations else not_ready),
        *_check_state(not_ready),
        *_search(
            sorted(methods, key=lambda handler: handler.tag) if len(methods) > _LINEAR_SEARCH else methods
        ),
        Label(FROM_PEER),
        *_peer_calls(plan, methods),
        _fail_with(plan, failures.BAD_INPUT),
        *(line for migration in migrations for line in (Label(of_any_size), *_test(migration))),
        Label(last_chance),
        *_test(initializer),
        _EXIT,
        Label(not_ready),
        _fail_with(plan, failures.NOT_INITIALIZED),
        Instruction("ja", symbol=last_chance),
    ]
    if migrations:
        lines += [
            Label(resized),
            Instruction("jlt", _WORK, imm=layout.STATE_HEADER_BYTES, symbol=not_ready),
            *_check_state(not_ready),
            _fail_with(plan, failures.WRONG_CODE_VERSION),
            Instruction("ja", symbol=of_any_size),
        ]
    for handler in handlers:
        if not handler.jumped_to:
            lines += Label(handler.label), Instruction("call", symbol=handler.symbol), _EXIT
    return Routine(ENTRYPOINT, tidy_jumps(lines + _answer_check(plan)))


def _fail_with(plan: ProgramPlan, failure: str) -> Instruction:
    return Instruction("mov64", 0, imm=plan.error_codes[failure])


def _check_state(wrong: str) -> list[Line]:
    """Only the initialiser writes this discriminator, to one PDA, so there is no need to derive that."""
    lines: list[Line] = [
        Instruction("ldxdw", _WORK, _INPUT, _STATE + layout.DATA),
        Instruction("lddw", _EXPECTED, imm=int.from_bytes(layout.STATE_TAG, "little")),
        Instruction("jne", _WORK, _EXPECTED, symbol=wrong),
    ]
    for at in range(0, 32, 8):
        lines += [
            Instruction("ldxdw", _WORK, _INPUT, _STATE + layout.OWNER + at),
            Instruction("ldxdw", _EXPECTED, _PROGRAM_ID, at),
            Instruction("jne", _WORK, _EXPECTED, symbol=wrong),
        ]
    return lines


def _test(handler: Handler) -> list[Line]:
    return [
        Instruction("lddw", _WORK, imm=handler.tag),
        Instruction("jeq", _TAG, _WORK, symbol=handler.label),
    ]


def _search(handlers: Sequence[Handler]) -> list[Line]:
    if len(handlers) <= _LINEAR_SEARCH:
        return [
            *(line for handler in handlers for line in _test(handler)),
            Instruction("ja", symbol=FROM_PEER),
        ]
    middle = len(handlers) // 2
    above = f"{ENTRYPOINT}.above_{handlers[middle].symbol}"
    return [
        *_test(handlers[middle]),
        Instruction("jgt", _TAG, _WORK, symbol=above),
        *_search(handlers[:middle]),
        Label(above),
        *_search(handlers[middle + 1 :]),
    ]


def _peer_calls(plan: ProgramPlan, handlers: Sequence[Handler]) -> list[Line]:
    """Matches the selectors that `peer_calls` describes. A caller sees for itself that no answer came."""
    lines: list[Line] = [Instruction("ldxw", _WORK, _DATA), Instruction("ldxw", _EXPECTED, _DATA, 4)]
    for handler in handlers:
        method = handler.instruction
        selector = peer_calls.selector(method.name, (param.type for param in method.params))
        called, following = (f"{ENTRYPOINT}.{step}_{handler.symbol}" for step in ("answer", "after"))
        is_plain = not (method.result or method.takes_caller or _reports(method))
        accepted = handler.label if is_plain else called
        as_view = accepted if method.is_view else f"{ENTRYPOINT}.peer_failed"
        lines.append(Instruction("jeq", _WORK, imm=selector | peer_calls.MUST_BE_VIEW, symbol=as_view))
        if is_plain:
            lines.append(Instruction("jeq", _WORK, imm=selector, symbol=accepted))
            continue
        lines += [
            Instruction("jne", _WORK, imm=selector, symbol=following),
            Label(called),
            Instruction("mov64", _ACTUAL, imm=peer_calls.answer_shape(method.result))
            if method.result
            else Instruction("mov64", _EXPECTED, imm=0),
            *([] if method.result else [Instruction("mov64", _ACTUAL, imm=0)]),
            *([Instruction("call", symbol="admit_peer")] if method.takes_caller else []),
            Instruction("call", symbol=handler.symbol),
            Instruction("ja", symbol=_REPORT if _reports(method) else _ANSWERED),
            Label(following),
        ]
    return lines


def _reports(method: InstructionPlan) -> bool:
    """Whether it may log more than its caller can tell, or give an answer that ends like a report."""
    is_long = method.result is not None and layout.size_of(method.result) >= REPORT_BYTES
    return is_long or bool(method.worst_case.log_bytes or method.worst_case.inner_calls)


def _answer_check(plan: ProgramPlan) -> list[Line]:
    done = f"{ENTRYPOINT}.done"
    report: list[Line] = [
        Label(_REPORT),
        Instruction("jne", 0, symbol=done),
        Instruction("lddw", 1, imm=layout.INPUT + _STATE + layout.account_span(plan.state_bytes)),
        Instruction("mov64", 2, _ACTUAL),
        Instruction("call", symbol="report_logged"),
    ]
    return [
        *(report if any(_reports(each) for each in plan.instructions if not each.is_for_authority) else []),
        Label(_ANSWERED),
        Instruction("jne", 0, symbol=done),
        Instruction("jeq", _EXPECTED, symbol=done),
        Instruction("jeq", _EXPECTED, _ACTUAL, symbol=done),
        Label(f"{ENTRYPOINT}.peer_failed"),
        _fail_with(plan, failures.PEER_FAILED),
        Label(done),
        _EXIT,
    ]


def dispatch_cost(routine: Routine, handler: Handler) -> int:
    """How many instructions of the dispatcher a direct, well-formed call of the handler runs."""
    labels = {line.name: at for at, line in enumerate(routine.lines) if isinstance(line, Label)}
    at = steps = compared = 0
    while True:
        line = routine.lines[at]
        at += 1
        if isinstance(line, Instruction):
            steps += 1
            compared = line.imm if line.op == "lddw" else compared
            if line.dst == _TAG and line.op == "jeq" and handler.tag == compared:
                return steps + (0 if handler.jumped_to else 2)
            above = line.dst == _TAG and line.op == "jgt" and handler.tag > compared
            if above or (handler.instruction.role is FunctionKind.INIT and line.op in ("jne", "jlt", "ja")):
                at = labels[line.symbol]
