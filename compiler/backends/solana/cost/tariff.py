"""What each routine costs at most in one instruction, whose number of accounts decides the searches."""

from collections.abc import Collection
from functools import cache
from typing import Final

from proofforge.compiler.backends.solana.cost import arithmetic_prices, prices
from proofforge.compiler.backends.solana.cost.flow import Flow
from proofforge.compiler.backends.solana.cost.longest_path import LongestPaths, syscall_units
from proofforge.compiler.backends.solana.cost.prices import Price
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.plan import InstructionPlan
from proofforge.compiler.backends.solana.syntax.instructions import Program, is_syscall

_SCAN: Final = "find_entry"
_UNLISTED: Final = "list_accounts.unlisted"
_DERIVE: Final = "derive_address"
_DERIVING: Final = (_SCAN, _DERIVE)
_LONG_HEADER: Final = ("find_entry.long", "entry_seeds.long")
_TWO_WORDS: Final = 16
"""A search compares a header's first and last word before the rest."""


def entry_try(header_bytes: int) -> int:
    """What each try at an entry's bump costs after the first."""
    return _derivation(header_bytes, 1) - _derivation(header_bytes, 0)


@cache
def _derivation(header_bytes: int, retries: int) -> int:
    seeds = header_bytes if header_bytes <= layout.MAX_SEED_BYTES else 32
    hashed = max(seeds, prices.LEAST_SLICE_BYTES) + layout.PDA_ENDING_BYTES
    return LongestPaths(arithmetic_prices.runtime_flow, {"RETRIES": retries}).through(_DERIVE, hashed)


class Flows:
    def __init__(self, program: Program) -> None:
        routines = {routine.name: routine for routine in program.routines}
        self.of = cache(lambda name: Flow(routines[name]))
        self.constants = program.constants


class Tariff:
    """The table of accounts is made once in a call. Routines are priced without that, which is `listing`."""

    def __init__(
        self, flows: Flows, instruction: InstructionPlan, state_bytes: int, heap: int, for_peers: int = 0
    ) -> None:
        """`heap` is what each program pays to start, and `for_peers` counts the accounts that peers need."""
        self._flows, self._heap = flows, heap
        worst = instruction.worst_case
        self.accounts = worst.passed_accounts + for_peers
        self._without_data = instruction.takes_caller + 1
        """The caller, and the entry that a search is for: it is absent, or it ends the search."""
        self._other_entries = max(worst.entries - 1, 0)
        fixed = 1 + instruction.takes_caller + instruction.takes_system_program
        self._foreign = self.accounts - fixed - worst.entries
        # A peer's program is an account of a few bytes, and so is the System program.
        holders = self.accounts - fixed - min(worst.peers, 1)
        self._passed_bytes = (
            state_bytes + holders * layout.MAX_ACCOUNT_BYTES + self.accounts * layout.DESCRIPTION_BYTES
        )
        self._names = {
            "ACCOUNTS": self.accounts,
            "FUNDED_IN_ADVANCE": 0,
            "SCANNED": 0,
            "DELETIONS": worst.entries_deleted,
        }
        self.of = cache(self._of)
        self.lookup = cache(self._lookup)

    def listing(self) -> int:
        whole = LongestPaths(self._flows.of, self._names).through("list_accounts")
        return whole - self._units("list_accounts", 0)

    def closing(self, marked: int) -> Price:
        """Of `close_deleted`, when no more entries than that can be marked."""
        once, never = (self._units("close_deleted", 0, DELETIONS=each) for each in (1, 0))
        unmarked = self._units("close_deleted", 0, ["close_deleted.marked"], DELETIONS=0)
        return Price(unmarked + min(marked, self._names["DELETIONS"]) * (once - never))

    def steps(self, routine: str) -> int:
        """The most instructions that it runs outside the routines that have a price of their own."""

        def quote(callee: str, size: int) -> int | None:
            return None if self._quote(callee, size) is None else 0

        return LongestPaths(self._flows.of, self._names, quote, (_UNLISTED,)).through(routine)

    def _of(self, routine: str, size: int = 0) -> Price:
        if (units := self._quote(routine, size)) is not None:
            return Price(units, int(routine == prices.DERIVE_SYSCALL), 0, int(routine == _SCAN))
        counted = ((prices.DERIVE_SYSCALL,), ("create_account",), _DERIVING)
        return Price(self._units(routine, size), *(self._count(routine, size, each) for each in counted))

    def _lookup(self, header_bytes: int, present: bool) -> Price:
        """Only another program's account can have the header and not be the entry.

        The System program's has data, but no map's discriminator.
        """
        scanned = self.accounts - 1
        with_data = max(0, scanned - self._without_data)
        same = min(self._foreign, with_data)
        alike = min(self._other_entries, with_data - same) if header_bytes > _TWO_WORDS else 0
        turns = {
            (): same,
            (f"{_SCAN}.same_header",): alike,
            (f"{_SCAN}.same_map",): with_data - same - alike,
            (f"{_SCAN}.with_data",): scanned - with_data,
        }
        units = self._units(_SCAN, header_bytes, [f"{_SCAN}.absent"] if present else [])
        for avoiding, count in turns.items():
            once, never = (self._units(_SCAN, header_bytes, avoiding, SCANNED=each) for each in (1, 0))
            units += count * (once - never)
        return Price(units, entry_derivations=int(not present))

    def _units(self, routine: str, size: int, avoiding: Collection[str] = (), **names: int) -> int:
        if routine in (_SCAN, "create_entry") and size <= layout.MAX_SEED_BYTES:
            avoiding = (*avoiding, *_LONG_HEADER)
        if routine == _SCAN and size <= _TWO_WORDS:
            avoiding = (*avoiding, f"{_SCAN}.compare")
        paths = LongestPaths(self._flows.of, self._names | names, self._quote, (*avoiding, _UNLISTED))
        return paths.through(routine, size)

    def _quote(self, callee: str, size: int) -> int | None:
        if callee in arithmetic_prices.DEAREST:
            return arithmetic_prices.DEAREST[callee](size)
        if callee == _SCAN:
            return self.lookup(size, present=False).units
        if callee == _DERIVE:
            return _derivation(size, 0)
        if callee == "ask_for_account":
            return 0  # The call then lacks an account that it needs.
        if callee in ("create_account", "move_lamports"):
            return self._invoking(callee, prices.BUILT_IN_CALL)
        if callee == "invoke_peer":
            return self._invoking(callee, self._heap + (size + self._passed_bytes) // prices.BYTES_PER_UNIT)
        if callee == prices.INVOKE_SYSCALL:
            return prices.INVOKE + max(prices.BUILT_IN_CALL, self._heap) + size // prices.BYTES_PER_UNIT
        return syscall_units(callee, size)

    def _invoking(self, routine: str, surcharge: int) -> int:
        def quote(callee: str, size: int) -> int | None:
            return prices.INVOKE + surcharge if callee == prices.INVOKE_SYSCALL else self._quote(callee, size)

        return LongestPaths(self._flows.of, self._names, quote, (_UNLISTED,)).through(routine)

    def _count(self, routine: str, size: int, wanted: Collection[str]) -> int:
        def quote(callee: str, _: int) -> int | None:
            is_leaf = callee in (*wanted, *_DERIVING, *arithmetic_prices.DEAREST) or is_syscall(callee)
            return int(callee in wanted) if is_leaf else None

        return LongestPaths(self._flows.of, self._names, quote, step=0).through(routine, size)
