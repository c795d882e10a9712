"""Bytes: length, indexing, slices that clamp as Python's do, and reading them as a number."""

from typing import Literal

from proofforge import Bytes, Contract, Event, bounded, emit, entry, to_u256, u8, u64, u256, view

Blob = Bytes[Literal[70]]


class Kept(Event):
    data: Blob
    length: u64


class ByteStrings(Contract):
    data: Blob

    @entry
    def keep(self, data: Blob) -> None:
        self.data = data
        emit(Kept(data, len(data)))

    @entry
    def drop_front(self, count: u8) -> Blob:
        self.data = self.data[count:]
        return self.data

    @view
    def stored_at(self, index: u256) -> u8:
        return self.data[index]

    @view
    def cut(self, data: Blob, start: u64, stop: u256) -> Blob:
        return data[start:stop]

    @view
    def has_magic(self, data: Blob) -> bool:
        return data[:4] == b'\x00"\\\xff'

    @view
    def number(self, data: Blob) -> u256:
        return to_u256(data[1:33])

    @view
    def short_number(self, data: Bytes[Literal[32]]) -> u256:
        return to_u256(data)

    @view
    def checksum(self, data: Blob) -> u64:
        weighted = 0
        for i in bounded(len(data), 70):
            weighted += (i + 1) * u64(data[i])
        return weighted
