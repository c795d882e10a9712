"""State that no view reads, so that only the chain's storage can show a wrong write."""

from typing import Literal

from proofforge import Address, Contract, List, Map, String, Struct, caller, entry, i16, u8, u64

Note = String[Literal[40]]


class Visit(Struct):
    mood: i16 | None
    notes: List[Note, Literal[3]]


class UnreadState(Contract):
    stage: u8
    total: u64
    counts: Map[u64, u64]
    visits: Map[Address, Visit]
    pairs: Map[tuple[Address, u8], bool]

    @entry
    def open(self) -> None:
        self.stage = 2

    @entry
    def count(self, key: u64, other: u64) -> None:
        self.counts[key] += 5
        self.total += self.counts[other]

    @entry
    def visit(self, mood: i16 | None, note: Note) -> None:
        self.visits[caller()].mood = mood
        self.visits[caller()].notes.append(note)
        self.pairs[caller(), u8(len(self.visits[caller()].notes))] = True

    @entry
    def retract(self) -> None:
        self.visits[caller()].notes.pop()

    @entry
    def leave(self) -> None:
        del self.visits[caller()]
