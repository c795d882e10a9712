"""Looks a map's entry up once for a run of statements that read and write it.

Such a run holds a reference to the entry from its first use to its last store. An absent entry is then
created early, which nothing can tell: the run does not otherwise touch that table, and it either reaches the
store or aborts.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.move.syntax import nodes as s

MAX_GAP: Final = 32
"""How many statements may lie between two stores of a run. It keeps the search linear."""

_READ: Final = "runtime::read"
_SLOT: Final = "runtime::slot"


class HeldEntries:
    """Works on flat statements. `value_types` has the Move type of each table's values."""

    def __init__(self, value_types: Mapping[s.Expr, str]) -> None:
        self._value_types = value_types
        self.references: dict[str, str] = {}
        """The new locals, with their types."""

    def block(self, block: s.Block) -> s.Block:
        rest, done = list(block), list[s.Stmt]()
        for start in range(len(rest)):
            if (lookup := _lookup(rest[start])) and (stop := _last_store(rest, start, lookup)) > start:
                table, key, zero = _table(lookup), *lookup.operands[1:]
                assert isinstance(table, s.Select)
                name = f"{table.field}_entry.{len(self.references)}"
                self.references[name] = f"{s.BORROW_MUT}{self._value_types[table]}"
                slot = s.apply(_SLOT, s.borrow(table, s.BORROW_MUT), key, zero)
                done.append(s.Assign((name,), operands=(slot,), span=rest[start].span))
                rest[start : stop + 1] = (_through(name, lookup, each) for each in rest[start : stop + 1])
            done.append(replace(rest[start], blocks=tuple(map(self.block, rest[start].blocks))))
        return tuple(done)


def _lookup(statement: s.Stmt) -> s.Expr | None:
    """The call that finds the entry, if the statement only loads or stores it, or a field of it."""
    if not isinstance(statement, s.Assign | s.Store):
        return None
    stores, place = isinstance(statement, s.Store), statement.operands[0]
    if stores and isinstance(place, s.Prefix):
        [place] = place.operands
    while isinstance(place, s.Select):
        [place] = place.operands
    return place if isinstance(place, s.Apply) and place.function == (_SLOT if stores else _READ) else None


def _table(lookup: s.Expr) -> s.Expr:
    return lookup.operands[0].operands[0]


def _uses(statement: s.Stmt, lookup: s.Expr) -> bool:
    own = _lookup(statement)
    return own is not None and (_table(own), own.operands[1]) == (_table(lookup), lookup.operands[1])


def _last_store(block: list[s.Stmt], start: int, lookup: s.Expr) -> int:
    """Of the run that begins at `start`, which is also the answer if there is no later one."""
    key = {term.name for term in s.terms(lookup.operands[1:2]) if isinstance(term, s.Name)}
    last = start
    for at in range(start, len(block)):
        if at > last + MAX_GAP or any(_ends_run(each, lookup, key) for each in s.statements((block[at],))):
            break
        if isinstance(block[at], s.Store) and _uses(block[at], lookup):
            last = at
    return last


def _ends_run(statement: s.Stmt, lookup: s.Expr, key: set[str]) -> bool:
    changed = {*s.names_changed_in_part(statement), *getattr(statement, "targets", ())}
    if isinstance(statement, s.Jump | s.While) or changed & key:
        return True
    return not _uses(statement, lookup) and any(_reaches(each, _table(lookup)) for each in statement.operands)


def _reaches(node: s.Expr, table: s.Expr) -> bool:
    """Whether it names the table, or anything that the table lies in."""
    if node in s.terms((table,)):
        return True
    if isinstance(node, s.Select) and all(isinstance(part, s.Select | s.Name) for part in s.terms((node,))):
        return False
    return any(_reaches(operand, table) for operand in node.operands)


def _through(reference: str, lookup: s.Expr, statement: s.Stmt) -> s.Stmt:
    def replaced(node: s.Expr) -> s.Expr:
        if isinstance(node, s.Apply):
            return s.dereference(s.Name(reference)) if node.function == _READ else s.Name(reference)
        return s.with_operands(node, (replaced(node.operands[0]),))

    if _uses(statement, lookup):
        return replace(statement, operands=(replaced(statement.operands[0]), *statement.operands[1:]))
    blocks = tuple(tuple(_through(reference, lookup, each) for each in inner) for inner in statement.blocks)
    return replace(statement, blocks=blocks)
