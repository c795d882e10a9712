"""The most that one call of each function needs from its transaction: accounts, logs and inner calls."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Final, NamedTuple

from proofforge.compiler import capabilities
from proofforge.compiler.backends.solana.planning import tokens
from proofforge.compiler.backends.solana.planning.aliases import CALLER, SELF, Aliases
from proofforge.compiler.backends.solana.planning.layout import TAG_BYTES, size_of
from proofforge.compiler.backends.solana.planning.log_budget import (
    CALL_LOG_BYTES,
    EVENT_LOG_BYTES,
    REPORT_BYTES,
    SYSTEM_CALL_LOG_BYTES,
    base64_size,
)
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.operations import accounts as operations
from proofforge.compiler.ir.operations.assets import Operation, asset_of, operation_of
from proofforge.compiler.ir.worst_case import worst_totals

PEERS: Final = "()peer"
PURSES: Final = "()purse"
PAYERS: Final = "()payer"
ACCOUNTS: Final = "()account"
SIGNERS: Final = "()signer"
"""Peers and their purses, the payers of deleted entries, explicit accounts and those of them that must sign
count as entries of maps with these names."""
MINTS: Final = "()mint"
HOLDINGS: Final = "()holding"
"""So do assets, and token accounts other than the contract's, by their asset and their holder."""
_LOAN_CALLS: Final = 2
_TRANSFERS: Final = (Operation.COLLECT, Operation.SEND)


class Use(Flag):
    NONE = 0
    CALLER = auto()
    CALLER_IN_HELPER = auto()
    WRITES_STATE = auto()
    WRITES_ENTRIES = auto()
    DELETES = auto()
    ACTS_OUTSIDE = auto()
    OPENS_HOLDINGS = auto()


class EntryKey(NamedTuple):
    map: str
    keys: tuple[n.Atom, ...]


class Touches(NamedTuple):
    """How many different entries a key may stand for, and how many of those may be written."""

    read: int
    written: int


@dataclass
class Footprint:
    entries: dict[EntryKey, Touches] = field(default_factory=dict)
    """A key whose name starts with `?` is one that the function's parameters do not decide."""
    uses: Use = Use.NONE
    log_bytes: int = 0
    inner_calls: int = 0

    def touch(self, key: EntryKey, touches: Touches) -> None:
        before = self.entries.get(key, touches)
        self.entries[key] = Touches(max(before.read, touches.read), max(before.written, touches.written))

    def include(self, other: "Footprint") -> None:
        for key, touches in other.entries.items():
            self.touch(key, touches)
        self.uses |= other.uses


def asset_key(name: str) -> n.Var:
    return n.Var(f"{MINTS} {name}", t.U64)


def is_known(key: EntryKey) -> bool:
    """Whether the entry follows from the arguments and the caller."""
    return not any(isinstance(atom, n.Var) and atom.name.startswith("?") for atom in key.keys)


def footprints(module: Module) -> dict[str, Footprint]:
    graph = CallGraph(module)
    found: dict[str, Footprint] = {}
    log_bytes, inner_calls = worst_totals(graph, _log_bytes), worst_totals(graph, _inner_calls)
    for name in graph.callees_first():
        own = _Measure(graph, found, graph.functions[name]).function()
        found[name] = replace(own, log_bytes=int(log_bytes[name]), inner_calls=int(inner_calls[name]))
    return found


def _inner_calls(statement: n.Stmt) -> int:
    if isinstance(statement, n.CapabilityCall) and (operation := operation_of(statement)):
        return tokens.inner_calls(operation, statement.capability == capabilities.ISSUE)
    if isinstance(statement, n.Invoke):
        return 1 if statement.view else 1 + _LOAN_CALLS
    return isinstance(statement, n.CapabilityCall) and statement.operation == operations.INVOKE


def _log_bytes(statement: n.Stmt) -> int:
    if isinstance(statement, n.CapabilityCall) and (operation := operation_of(statement)):
        return tokens.log_bytes(operation, statement.capability == capabilities.ISSUE)
    if isinstance(statement, n.Emit):
        return EVENT_LOG_BYTES + base64_size(TAG_BYTES + sum(size_of(each.type) for each in statement.args))
    if isinstance(statement, n.Invoke):
        report = base64_size(REPORT_BYTES + sum(size_of(target.type) for target in statement.targets))
        return CALL_LOG_BYTES + report + (0 if statement.view else _LOAN_CALLS * SYSTEM_CALL_LOG_BYTES)
    return CALL_LOG_BYTES * _inner_calls(statement)


def key_count(keys: tuple[t.Type, ...]) -> int:
    """How many entries a map can have, if its keys are few."""
    counts = (
        len(key.members)
        if isinstance(key, t.EnumType)
        else 2
        if key == t.BOOL
        else 256 ** min(size_of(key), 8)
        for key in keys
    )
    return math.prod(counts)


class _Measure:
    """Names the entries that a function touches, since a transaction must list those of every branch."""

    def __init__(self, graph: CallGraph, callees: dict[str, Footprint], function: Function):
        self.graph = graph
        self.callees = callees
        self.body = function.body
        self.aliases = Aliases(function)
        self.given = {var.name for var in (*function.params, CALLER, SELF)} & self.aliases.steady
        self.fresh = itertools.count()
        self.versions: dict[str, int] = {}
        """Changes with each assignment, so that equal keys are one entry."""

    def function(self) -> Footprint:
        whole = self._block(self.body)
        unknown: dict[str, Counter[str]] = {}
        for key in [key for key in whole.entries if not is_known(key)]:
            unknown.setdefault(key.map, Counter()).update(whole.entries.pop(key)._asdict())
        for name, totals in unknown.items():
            whole.touch(EntryKey(name, (self._unknown(),)), Touches(**totals))
        return whole

    def _unknown(self) -> n.Var:
        return n.Var(f"?{next(self.fresh)}", t.U64)

    def _term(self, atom: n.Atom) -> n.Atom:
        atom = self.aliases.origin(atom)
        if isinstance(atom, n.Const) or atom.name in self.given:
            return atom
        if atom.name not in self.versions:
            self.versions[atom.name] = next(self.fresh)
        return n.Var(f"?{self.versions[atom.name]}", atom.type)

    def _block(self, block: n.Block) -> Footprint:
        total = Footprint()
        for statement in block:
            self._statement(statement, total)
            for target in walk.targets(statement):
                self.versions[target.name] = next(self.fresh)
        return total

    def _statement(self, statement: n.Stmt, total: Footprint) -> None:
        if isinstance(statement, n.If):
            total.include(self._block(statement.then))
            total.include(self._block(statement.otherwise))
        elif isinstance(statement, n.Loop):
            total.include(self._loop(statement))
        elif isinstance(statement, n.Call):
            total.include(self._call(statement))
        elif isinstance(statement, n.Invoke):
            self._peer(statement, total)
        elif isinstance(statement, n.CapabilityCall) and (operation := operation_of(statement)):
            self._asset(statement, operation, total)
        elif isinstance(statement, n.CapabilityCall):
            self._explicit(statement, total)
        elif (place := walk.place_of(statement)) and isinstance(place.root, n.State):
            self._state(statement, place, total)
        elif isinstance(statement, n.Assign) and statement.value == n.Env(n.EnvKey.CALLER):
            total.uses |= Use.CALLER

    def _peer(self, call: n.Invoke, total: Footprint) -> None:
        keys = (self._term(call.address),)
        total.touch(EntryKey(PEERS, keys), Touches(1, 0))
        if not call.view:
            total.touch(EntryKey(PURSES, keys), Touches(1, 0))
            total.uses |= Use.ACTS_OUTSIDE

    def _state(self, statement: n.Stmt, place: n.Place, total: Footprint) -> None:
        writes = isinstance(statement, n.Store | n.Delete)
        if isinstance(place.root.type, t.MapType):
            keys = tuple(map(self._term, self.aliases.keys(place)))
            total.touch(EntryKey(place.root.name, keys), Touches(1, int(writes)))
            if isinstance(statement, n.Delete):
                total.uses |= Use.DELETES
                total.touch(
                    EntryKey(PAYERS, (n.Var(f"{PAYERS} {place.root.name}", t.U64), *keys)), Touches(1, 0)
                )
            elif writes:
                total.uses |= Use.WRITES_ENTRIES
        elif writes:
            total.uses |= Use.WRITES_STATE

    def _asset(self, call: n.CapabilityCall, operation: Operation, total: Footprint) -> None:
        asset = asset_key(asset_of(call))
        writes_mint = call.capability == capabilities.ISSUE and operation not in _TRANSFERS
        total.touch(EntryKey(MINTS, (asset,)), Touches(1, int(writes_mint)))
        if operation is Operation.COLLECT:
            total.touch(EntryKey(HOLDINGS, (asset, CALLER)), Touches(1, 0))
            total.uses |= Use.CALLER
        elif operation is not Operation.BURN:
            total.uses |= Use.ACTS_OUTSIDE | Use.OPENS_HOLDINGS
        if operation in (Operation.SEND, Operation.MINT):
            total.touch(EntryKey(HOLDINGS, (asset, to := self._term(call.args[-2]))), Touches(1, 0))
            if to != CALLER:  # To create a token account takes its holder's own.
                total.touch(EntryKey(ACCOUNTS, (to,)), Touches(1, 0))

    def _explicit(self, call: n.CapabilityCall, total: Footprint) -> None:
        wanted: list[tuple[n.Atom, bool]] = []
        if call.operation == operations.INVOKE:
            program, passed, _ = operations.invoke_operands(call)
            wanted = [(program, False), *((account.address, account.meta.writable) for account in passed)]
            total.uses |= Use.ACTS_OUTSIDE
        elif call.operation not in (operations.ADDRESS, operations.RENT, operations.PDA):
            wanted = [(call.args[0], call.operation == operations.REQUIRE_WRITABLE)]
        for address, writable in wanted:
            keys = (self._term(address),)
            total.touch(EntryKey(ACCOUNTS, keys), Touches(1, int(writable)))
            if call.operation == operations.IS_SIGNER:
                total.touch(EntryKey(SIGNERS, keys), Touches(1, 0))

    def _loop(self, loop: n.Loop) -> Footprint:
        changing = [var.name for inner in walk.statements((loop,)) for var in walk.targets(inner)]
        first_inside = next(self.fresh)
        self.versions.update((name, next(self.fresh)) for name in changing)
        once = self._block(loop.body)
        self.versions.update((name, next(self.fresh)) for name in changing)
        for key, (read, written) in once.entries.items():
            unknown = (atom.name for atom in key.keys if isinstance(atom, n.Var) and atom.name[0] == "?")
            if any(int(name[1:]) > first_inside for name in unknown):
                once.entries[key] = Touches(read * loop.limit, written * loop.limit)
        return once

    def _call(self, call: n.Call) -> Footprint:
        callee = self.callees[call.function]
        terms = dict(zip(self.graph.functions[call.function].params, map(self._term, call.args), strict=True))
        uses = callee.uses | (Use.CALLER_IN_HELPER if Use.CALLER in callee.uses else Use.NONE)
        seen = Footprint({}, uses)
        for key, touches in callee.entries.items():
            keys = tuple(terms.get(atom, atom) if isinstance(atom, n.Var) else atom for atom in key.keys)
            seen.touch(EntryKey(key.map, keys if is_known(key) else (self._unknown(),)), touches)
        return seen
