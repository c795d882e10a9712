"""A call that writes every kind of state and emits, and only then fails."""

from typing import Literal

from proofforge import Array, Contract, Event, Map, String, Struct, emit, entry, u8, u64, view


class Snapshot(Struct):
    scalar: u64
    cell: u64
    label: String[Literal[8]]
    changed: u64
    created: bool
    kept: bool


class Touched(Event):
    scalar: u64


class Rollback(Contract):
    scalar: u64
    cells: Array[u64, Literal[2]]
    label: String[Literal[8]]
    entries: Map[u8, u64]

    def __init__(self) -> None:
        self.label = "before"
        self.entries[1] = 10
        self.entries[3] = 30

    def check(self, how: u8) -> None:
        assert how != 1, "Refused"

    @entry
    def touch(self, how: u8) -> None:
        self.scalar += 1
        self.cells[1] += 2
        self.label = "after"
        self.entries[1] += 1
        self.entries[2] = 20
        del self.entries[3]
        emit(Touched(self.scalar))
        self.check(how)
        self.cells[0] = u64(100 // (how ^ 2))
        if how == 3:
            self.scalar -= 100
        self.cells[how] += 1

    @view
    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.scalar, self.cells[1], self.label, self.entries[1], 2 in self.entries, 3 in self.entries
        )
