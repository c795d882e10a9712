"""Map entries: finding their accounts once, and reading and writing them in place.

Each list of keys that a function uses has a handle: a register that points at the entry's account, or
is zero until that has been found. Whether the entry exists is read from the account itself, so two
handles whose keys turn out equal stay in agreement.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from proofforge.compiler.backends.solana.codegen import aggregates, blocks
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.footprint import EntryKey
from proofforge.compiler.backends.solana.planning.layout import DATA, DATA_LENGTH, DELETED, is_word, size_of
from proofforge.compiler.backends.solana.planning.plan import DeclaredEntry, InstructionPlan, MapAccounts
from proofforge.compiler.backends.solana.syntax.code import MAX_OFFSET, Memory, Register
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk

_WRITABLE_ENTRY = layout.NOT_REPEATED | 1 << 8 * layout.IS_WRITABLE


@dataclass(frozen=True)
class Facts:
    """What holds on every path to a point. An account is never closed before the call ends."""

    found: frozenset[EntryKey] = frozenset()
    created: frozenset[EntryKey] = frozenset()

    def __and__(self, other: "Facts") -> "Facts":
        return Facts(self.found & other.found, self.created & other.created)


class Entries:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.code = scope.code
        self.facts = Facts()
        self.handles: dict[EntryKey, Register] = {}
        self.placed: dict[EntryKey, Memory] = {}
        """The accounts that are known to lie where the IDL puts them, and so need no handle."""
        self.written: set[EntryKey] = set()
        self.keyed_by: dict[str, list[EntryKey]] = defaultdict(list)
        for statement in scope.aliases.statements:
            if (place := walk.place_of(statement)) and isinstance(place.root.type, t.MapType):
                key = self._key(place)
                if key not in self.handles:
                    self.handles[key] = self.code.register()
                    for name in dict.fromkeys(atom.name for atom in key.keys if isinstance(atom, n.Var)):
                        self.keyed_by[name].append(key)
                if isinstance(statement, n.Store | n.Delete):
                    self.written.add(key)

    def start(self, expected: Iterable[EntryKey] = ()) -> None:
        """Clears the handles that no assignment to a key will clear."""
        assigned = {
            var.name for statement in self.scope.aliases.statements for var in walk.targets(statement)
        }
        later = {key for name in assigned & self.scope.aliases.steady for key in self.keyed_by.get(name, ())}
        later.update(expected)
        for key, handle in self.handles.items():
            if key not in later:
                self.code.move(handle, 0)

    def check_declared(
        self, instruction: InstructionPlan, first: int, unexpected: str
    ) -> dict[EntryKey, Memory]:
        """The entries' accounts, if all of them lie where the IDL puts them, exist and are different.

        Each account's size is checked before the next is looked at, since it decides where that lies.
        Any other list of accounts goes to `unexpected`, and leaves the entries to be searched for.
        """
        scope, code = self.scope, self.code
        assert scope.input
        accounts: dict[EntryKey, Memory] = {}
        tag_of = cache(lambda kind: code.copy(int.from_bytes(kind, "little")))
        for entry in self.declared(instruction):
            key, kind = EntryKey(entry.map, entry.keys), scope.unit.plan.maps[entry.map]
            is_near = first + DATA + kind.size < MAX_OFFSET
            account = scope.input.at(first) if is_near else code.absolute(layout.INPUT + first)
            first += layout.account_span(kind.size)
            # Once keys are folded, this may be written although the IDL has it as read-only.
            flags, width = (_WRITABLE_ENTRY, 4) if key in self.written else (layout.NOT_REPEATED, 1)
            code.branch("jne", code.load(account, width), flags, unexpected)
            code.branch("jne", code.load(account.at(DATA_LENGTH)), kind.size, unexpected)
            if key in self.handles:
                code.branch("jne", code.load(account.at(DATA)), tag_of(kind.discriminator), unexpected)
                self._check_keys(account.at(DATA + layout.TAG_BYTES), key, unexpected)
                accounts[key] = account
        for at in range(layout.OWNER, layout.OWNER + 32, 8):
            program = code.load(scope.state_account().at(at))
            for account in accounts.values():
                code.branch("jne", code.load(account.at(at)), program, unexpected)
        return accounts

    def are_all(self, declared: Iterable[DeclaredEntry]) -> bool:
        """Whether the function uses no other entries than these, whose keys never change."""
        assigned = (var for statement in self.scope.aliases.statements for var in walk.targets(statement))
        keys = {EntryKey(entry.map, entry.keys) for entry in declared}
        return keys >= self.handles.keys() and not any(var.name in self.keyed_by for var in assigned)

    def start_at(self, accounts: dict[EntryKey, Memory]) -> None:
        self.placed = accounts
        self.facts = Facts(frozenset(accounts), frozenset(accounts))

    def declared(self, instruction: InstructionPlan) -> list[DeclaredEntry]:
        """The instruction's entries, up to the last that this function itself uses."""
        entries = list(instruction.entries)
        while entries and EntryKey(entries[-1].map, entries[-1].keys) not in self.handles:
            entries.pop()
        return entries

    def forget(self, changed: Iterable[n.Var]) -> list[EntryKey]:
        stale = [key for var in changed for key in self.keyed_by.get(var.name, ())]
        if stale:
            self.facts = Facts(self.facts.found.difference(stale), self.facts.created.difference(stale))
        return stale

    def after_assigning(self, changed: Iterable[n.Var]) -> None:
        for key in self.forget(changed):
            self.code.move(self.handles[key], 0)

    def load(self, target: n.Var, place: n.Place) -> None:
        scope, code = self.scope, self.code
        key, account, value = self._find(place)
        if key in self.facts.created:
            scope.read(target, value)
            return
        memory = None if is_word(target.type) else scope.memory_for(target)
        code.branch("jeq", code.load(account.at(DATA_LENGTH)), 0, absent := code.label("absent"))
        if memory:
            aggregates.copy(code, memory, value, target.type)
        else:
            scope.read(target, value)
        with code.cold(absent):
            if memory:
                aggregates.clear(code, memory, target.type)
            else:
                code.move(scope.register_for(target), 0)

    def store(self, place: n.Place, atom: n.Atom) -> None:
        code, kind = self.code, self._kind(place)
        key, account, value = self._find(place)
        if key not in self.facts.created:
            with code.rarely("jeq", code.load(account.at(DATA_LENGTH)), 0):
                arguments = (self._header(kind, key), kind.header_bytes, account, kind.size)
                code.call("create_entry", *arguments, may_fail=True, size=kind.header_bytes)
            self.facts = Facts(self.facts.found, self.facts.created | {key})
        if kind.deletable:
            code.store(account.at(DELETED), 0, 1)
        self.scope.write(value, atom)

    def jump_if_absent(self, place: n.Place, label: str) -> None:
        _, account, _ = self._find(place)
        self.code.branch("jeq", self.code.load(account.at(DATA_LENGTH)), 0, label)
        if self._kind(place).deletable:
            self.code.branch("jne", self.code.load(account.at(DELETED), 1), 0, label)

    def delete(self, place: n.Place) -> None:
        """Zeroes and marks the entry. `close_deleted` closes it, unless a write has revived it by then."""
        code = self.code
        _, account, value = self._find(place)
        with code.unless("jeq", length := code.load(account.at(DATA_LENGTH)), 0):
            # The mark is one more than the bytes after the value, which name the payer.
            code.store(account.at(DELETED), code.compute("sub64", length, self._kind(place).value_end - 1), 1)
            aggregates.clear(code, value, place.type)

    def _key(self, place: n.Place) -> EntryKey:
        return EntryKey(place.root.name, self.scope.aliases.keys(place))

    def _kind(self, place: n.Place) -> MapAccounts:
        return self.scope.unit.plan.maps[place.root.name]

    def _find(self, place: n.Place) -> tuple[EntryKey, Memory, Memory]:
        """The entry's account, and where the place lies if the entry exists."""
        code, key, kind = self.code, self._key(place), self._kind(place)
        handle = self.handles[key]
        if key not in self.facts.found:
            with code.rarely("jeq", handle, 0):
                arguments = (self._header(kind, key), kind.header_bytes, int(key in self.written))
                code.call("find_entry", *arguments, result=handle, may_fail=True, size=kind.header_bytes)
            self.facts = Facts(self.facts.found | {key}, self.facts.created)
        account = self.placed.get(key, Memory(handle.number))
        value = self.scope.follow(
            account.at(DATA + kind.header_bytes), t.lowered(kind.value), place.path[len(kind.keys) :]
        )
        return key, account, value

    def _header(self, kind: MapAccounts, key: EntryKey) -> Memory:
        header = self.code.slot(kind.header_bytes)
        blocks.copy(self.code, header, kind.discriminator, layout.TAG_BYTES)
        self.scope.write_all(header.at(layout.TAG_BYTES), key.keys)
        return header

    def _check_keys(self, data: Memory, key: EntryKey, different: str) -> None:
        scope, code = self.scope, self.code
        for atom in key.keys:
            size = size_of(atom.type)
            if is_word(atom.type):
                code.branch("jne", code.load(data, size), scope.word(atom), different)
            else:
                blocks.jump_if_different(code, data, scope.block(atom), size, different)
            data = data.at(size)
