"""Presence, deletion and partial writes of map entries, flat and nested."""

from typing import Literal

from proofforge import (
    Address,
    Array,
    Contract,
    Map,
    String,
    Struct,
    bounded,
    caller,
    entry,
    u8,
    u64,
    u256,
    view,
)

Scores = Array[u8, Literal[3]]


class Record(Struct):
    active: bool
    weight: u256
    scores: Scores
    label: String[Literal[40]]


class MapEntries(Contract):
    plain: Map[u64, u64]
    links: Map[u64, u64]
    records: Map[u64, Record]
    deep: Map[Address, Map[u8, Map[u64, Scores]]]

    @entry
    def put(self, key: u64, value: u64) -> None:
        self.plain[key] = value

    @entry
    def remove(self, key: u64) -> None:
        del self.plain[key]

    @entry
    def read(self, key: u64) -> u64:
        return self.plain[key]

    @view
    def has(self, key: u64) -> bool:
        return key in self.plain

    @entry
    def recreate(self, key: u64) -> bool:
        del self.plain[key]
        missing = key not in self.plain
        self.plain[key] += 0
        return missing and key in self.plain

    @entry
    def link_run(self, count: u64) -> None:
        for i in bounded(count, 5):
            self.links[i] = i + 1

    @view
    def follow(self, start: u64) -> u64:
        """Each key comes from the entry before it, so no client can know the keys in advance."""
        return self.links[self.links[self.links[start]]]

    @entry
    def put_record(self, key: u64, record: Record) -> None:
        self.records[key] = record.copy()

    @entry
    def set_score(self, key: u64, index: u64, score: u8) -> None:
        self.records[key].scores[index] = score

    @entry
    def move_record(self, src: u64, dst: u64) -> None:
        self.records[dst] = self.records[src].copy()
        del self.records[src]

    @view
    def record(self, key: u64) -> Record:
        return self.records[key].copy()

    @view
    def has_record(self, key: u64) -> bool:
        return key in self.records

    @entry
    def bump_deep(self, row: u8, column: u64) -> Scores:
        self.deep[caller()][row][column][column % 3] += 1
        return self.deep[caller()][row][column].copy()

    @entry
    def remove_deep(self, row: u8, column: u64) -> bool:
        present = column in self.deep[caller()][row]
        del self.deep[caller()][row][column]
        return present
