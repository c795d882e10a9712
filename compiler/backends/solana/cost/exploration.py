"""Follows an instruction's machine code along every path that its branches allow.

Paths that meet go on as one, unless they differ in which map entries exist or are new. That decides most
of the cost.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from proofforge.compiler.backends.solana.codegen.dispatcher import Handler
from proofforge.compiler.backends.solana.codegen.functions import GENERAL_COPY, UNEXPECTED
from proofforge.compiler.backends.solana.cost import arithmetic
from proofforge.compiler.backends.solana.cost.entries import Entries, Present, Unfollowable
from proofforge.compiler.backends.solana.cost.knowledge import Knowledge, Unknown, Word, within
from proofforge.compiler.backends.solana.cost.longest_path import most_repeats
from proofforge.compiler.backends.solana.cost.operations import assume, computed
from proofforge.compiler.backends.solana.cost.paths import Paths, Place
from proofforge.compiler.backends.solana.cost.prices import Price
from proofforge.compiler.backends.solana.cost.tariff import Flows, Tariff
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.plan import ProgramPlan
from proofforge.compiler.backends.solana.syntax import instructions as sbpf
from proofforge.compiler.backends.solana.syntax.instructions import FRAME_POINTER, Instruction, Label
from proofforge.compiler.ir.module import FunctionKind

_MOST_STEPS: Final = 6_000
"""On one path. A longer one is a loop's, and following it would take long for little."""
_MOST_WORK: Final = 100_000
_MOST_APART: Final = 64
_FRAME: Final = 4_096
_INSTRUCTION_DATA: Final = layout.INPUT + (1 << 30)
_CONSTANTS: Final = 0x1_0000_0000
_LISTED: Final = layout.GLOBALS + layout.ACCOUNT_TABLE
_WIDTHS: Final = {
    kind + suffix: width for width, suffix in sbpf.WIDTH_SUFFIX.items() for kind in ("ldx", "stx", "st")
}
_ON_ASSETS: Final = (
    "bind_mint",
    "create_mint",
    "collect_tokens",
    "send_tokens",
    "mint_tokens",
    "burn_tokens",
)
_SEARCHES: Final = frozenset(
    {
        "list_accounts",
        "require_account",
        "close_deleted",
        "find_peer",
        "find_entry",
        "create_entry",
        *_ON_ASSETS,
    }
)
_PEER_CALL: Final = ("open_purse", "invoke_peer", "read_answer", "close_purse")
_RESULTS: Final = {
    "sol_memcmp_": ((4, 4),),
    "sol_keccak256": ((3, 32),),
    "sol_sha256": ((3, 32),),
    "sol_secp256k1_recover": ((4, 64),),
    "sol_get_clock_sysvar": ((1, 40),),
    "sol_get_rent_sysvar": ((1, 24),),
    "sol_try_find_program_address": ((4, 32), (5, 1)),
}
"""The registers that say where a syscall writes, and how many bytes."""


class Exploration:
    """Raises `Unfollowable`. A call that lacks an account that it needs is not among the paths."""

    def __init__(
        self, flows: Flows, plan: ProgramPlan, handler: Handler, tariff: Tariff, present: Present
    ) -> None:
        self.price = Price()
        self.present_after: dict[Present, None] = {}
        """For each way to succeed."""
        if tariff.steps(handler.symbol) > _MOST_STEPS:
            raise Unfollowable
        self._flows, self._tariff, self._instruction = flows, tariff, handler.instruction
        self._entries = Entries(plan, tariff, present)
        self._summaries: dict[str, Callable[[Paths, int], Iterator[Paths]]] = {
            **arithmetic.SUMMARIES,
            "find_entry": self._entries.find,
            "create_entry": self._entries.create,
            "close_deleted": self._entries.close,
        }
        self._priced_whole = {*self._summaries, *_SEARCHES, *_PEER_CALL, "create_state"}
        self._constants = {name: _CONSTANTS + (at << 16) for at, name in enumerate(flows.constants)}
        self._waiting: dict[tuple[object, ...], dict[object, Paths]] = {}
        self._queue: list[tuple[object, ...]] = []
        self._work = 0
        start = self._start(plan, Place(flows.of(handler.symbol)))
        layouts = [*self._entries.laid_out(start, handler.instruction)]
        # Entries that lie where the IDL puts them save a search, and that is all. So the dearest way through
        # those checks passes all but the last, unless a copy of the body follows them.
        self._checks = [] if layouts else [*_checks(start.place)]
        for paths in layouts or [start]:
            self._follow(paths)

    def _follow(self, start: Paths) -> None:
        self._running = [start]
        while self._running or self._queue:
            if self._running:
                self._run(self._running.pop())
            else:
                self._running += self._waiting.pop(heapq.heappop(self._queue)).values()

    def _start(self, plan: ProgramPlan, place: Place) -> Paths:
        known, state = Knowledge(), layout.INPUT + layout.FIRST_ACCOUNT
        known.clear(layout.GLOBALS, layout.ACCOUNT_TABLE + 8)
        creates = self._instruction.role is FunctionKind.INIT
        caller = state + layout.account_span(0 if creates else plan.state_bytes)
        size = layout.TAG_BYTES + sum(layout.size_of(param.type) for param in self._instruction.params)
        # Read before any branch, so that every path knows them by the same names.
        for start, length in ((_INSTRUCTION_DATA, size), (state + layout.KEY, 32), (caller + layout.KEY, 32)):
            for at in range(start, start + length, 8):
                known.load(at)
        registers: list[Word] = [Unknown() for _ in range(FRAME_POINTER)]
        registers[1:4] = layout.INPUT, _INSTRUCTION_DATA, within(0, 1 << 16)
        return Paths(place, [*registers, layout.GLOBALS + 2 * _FRAME], known)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise Unfollowable

    def _run(self, paths: Paths) -> None:
        """Up to the next branch, call or place where paths meet."""
        flow, start = paths.place.flow, paths.place.at
        at, steps = start, 0
        while isinstance(line := flow.lines[at], Label) or (
            line.op[0] != "j" and line.op not in ("call", "exit")
        ):
            if isinstance(line, Instruction):
                steps += 1
                self._compute(paths, line)
            if at + 1 in flow.joins:
                break
            at += 1
        else:
            steps += 1
        self._spend(steps + 1)
        paths.pay(steps)
        paths.place = paths.place._replace(at=at)
        if isinstance(line, Instruction) and line.op == "call":
            self._call(paths, line)
        elif isinstance(line, Instruction) and line.op == "exit":
            self._leave(paths)
        elif isinstance(line, Instruction) and line.op in sbpf.BRANCHES:
            self._branch(paths, line)
        else:
            self._go(paths, flow.successors[at][0])

    def _compute(self, paths: Paths, line: Instruction) -> None:
        op, dst, src, offset, imm, symbol, _ = line
        known, registers = paths.known, paths.registers
        operand = imm & sbpf.WORD_MASK if src is None else registers[src]
        if op in sbpf.LOADS:
            registers[dst] = known.load(computed(known, "add64", operand, offset), _WIDTHS[op])
        elif op in _WIDTHS:
            known.store(address := computed(known, "add64", registers[dst], offset), operand, _WIDTHS[op])
            self._entries.after_writing(paths, address, _WIDTHS[op])
        elif symbol:
            registers[dst] = self._constants[symbol]
            known.move(registers[dst], data := self._flows.constants[symbol], len(data))
        else:
            registers[dst] = computed(known, "mov64" if op == "lddw" else op, registers[dst], operand)

    def _branch(self, paths: Paths, line: Instruction) -> None:
        following, target = paths.place.flow.successors[paths.place.at]
        if not paths.callers and paths.place.at in self._checks:
            if paths.place.at == self._checks[-1] and f".{GENERAL_COPY}" in line.symbol:
                self._go(paths.fork(), following)
            return self._go(paths, target if paths.place.at == self._checks[-1] else following)
        left = paths.registers[line.dst]
        right = line.imm & sbpf.WORD_MASK if line.src is None else paths.registers[line.src]
        is_decided = isinstance(left, int) and isinstance(right, int)
        ways = (
            (paths if is_decided else paths.fork(), line.op, target),
            (paths, sbpf.OPPOSITE[line.op], following),
        )
        for each, condition, at in ways:
            if assume(each.known, condition, left, right):
                self._go(each, at)
        return None

    def _call(self, paths: Paths, line: Instruction) -> None:
        callee, size = line.symbol, paths.place.size if line.size is None else line.size
        outcomes: Iterable[Paths] = [paths]
        if callee in _SEARCHES and paths.known.load(_LISTED) != 1:
            paths.pay(self._tariff.listing())
            paths.known.store(_LISTED, 1)
        if callee in self._summaries:
            outcomes = self._summaries[callee](paths, size)
        elif callee in self._priced_whole or sbpf.is_syscall(callee):
            paths.price = paths.price.plus(self._tariff.of(callee, size))
            self._write_results(paths, callee)
        else:
            paths.callers += ((paths.place, tuple(paths.registers[6:FRAME_POINTER])),)
            paths.registers[FRAME_POINTER] = _frame(paths)
            paths.place = Place(self._flows.of(callee), size=size)
            self._running.append(paths)
            return
        for each in outcomes:
            self._spend(len(each.known) // 8)
            kept = 2 if callee in ("find_entry", "divide_by_word") else 1
            each.registers[0] = 0 if callee in ("sol_log_data", "sol_set_return_data") else Unknown()
            each.registers[kept:6] = (Unknown() for _ in range(kept, 6))
            self._go(each, each.place.at + 1)

    def _write_results(self, paths: Paths, callee: str) -> None:
        known, registers = paths.known, paths.registers
        for register, size in _RESULTS.get(callee, ()):
            known.forget(registers[register], size)
        if callee == "read_answer":
            known.forget(registers[1], registers[2])
        elif callee in ("sol_memmove_", "sol_memcpy_", "sol_memset_"):
            target, source, length = registers[1:4]
            if callee != "sol_memset_":
                known.move(target, source, length)
            else:
                (known.clear if source == 0 else known.forget)(target, length)
            self._entries.after_writing(paths, target, length)

    def _leave(self, paths: Paths) -> None:
        succeeds = paths.known.range(paths.registers[0])[0] == 0
        if not paths.callers:
            self.price = self.price.or_else(paths.price)
            if succeeds:
                self.present_after[self._entries.present_after(paths, self._instruction.closes_entries)] = (
                    None
                )
            return
        paths.known.forget(_frame(paths) - _FRAME, _FRAME)
        paths.place, paths.registers[6:FRAME_POINTER] = paths.callers[-1]
        paths.callers = paths.callers[:-1]
        paths.registers[FRAME_POINTER] = _frame(paths)
        self._go(paths, paths.place.at + 1, meeting=succeeds)

    def _go(self, paths: Paths, target: int, meeting: bool = False) -> None:
        flow, at, size, turns = paths.place
        turns = tuple(each for each in turns if target in flow.loops[each[0]] and at in flow.loops[each[0]])
        if target in flow.loops:
            head, done = flow.lines[target], dict(turns).get(target, -1) + 1
            assert isinstance(head, Label) and head.repeats is not None
            if done > most_repeats(head.repeats, size, {}):
                return
            turns = (*(each for each in turns if each[0] != target), (target, done))
        paths.place = Place(flow, target, size, turns)
        if meeting or target in flow.joins:
            self._wait(paths)
        else:
            self._running.append(paths)

    def _wait(self, paths: Paths) -> None:
        if (order := paths.order()) not in self._waiting:
            self._waiting[order] = {}
            heapq.heappush(self._queue, order)
        waiting, known = self._waiting[order], paths.known
        lengths = ((at, known.load(at + layout.DATA_LENGTH)) for at in paths.entries)
        existing = frozenset((at, each if isinstance(each, int) else None) for at, each in lengths)
        kind: object = existing, paths.price.creations
        self._spend(len(paths.entries))
        if kind not in waiting and len(waiting) == _MOST_APART:
            kind = next(reversed(waiting))
        if kind in waiting:
            self._spend(len(known) // 8)
            waiting[kind].absorb(paths)
        else:
            waiting[kind] = paths


def _frame(paths: Paths) -> int:
    """Its top. The globals have the first frame to themselves here."""
    return layout.GLOBALS + _FRAME * (len(paths.callers) + 2)


def _checks(start: Place) -> Iterator[int]:
    for at, line in enumerate(start.flow.lines):
        if isinstance(line, Instruction) and f".{UNEXPECTED}" in line.symbol:
            yield at
