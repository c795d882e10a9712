"""A map for every type of key."""

from enum import Enum
from typing import Literal

from proofforge import (
    Address,
    Array,
    Bytes,
    Contract,
    Hash,
    Map,
    String,
    entry,
    u8,
    u16,
    u32,
    u64,
    u128,
    u256,
    view,
)

Text = String[Literal[40]]
Blob = Bytes[Literal[40]]
Sums = Array[u64, Literal[6]]


class Side(Enum):
    BUY = 0
    SELL = 1


class MapKeys(Contract):
    by_u8: Map[u8, u64]
    by_u16: Map[u16, u64]
    by_u32: Map[u32, u64]
    by_u64: Map[u64, u64]
    by_u128: Map[u128, u64]
    by_u256: Map[u256, u64]
    by_bool: Map[bool, u64]
    by_side: Map[Side, u64]
    by_address: Map[Address, u64]
    by_hash: Map[Hash, u64]
    by_text: Map[Text, u64]
    by_blob: Map[Blob, u64]
    by_two_texts: Map[Text, Map[Text, u64]]

    @entry
    def count_integers(self, a: u8, b: u16, c: u32, d: u64, e: u128, f: u256) -> Sums:
        self.by_u8[a] += 1
        self.by_u16[b] += 1
        self.by_u32[c] += 1
        self.by_u64[d] += 1
        self.by_u128[e] += 1
        self.by_u256[f] += 1
        return Sums(
            self.by_u8[a], self.by_u16[b], self.by_u32[c], self.by_u64[d], self.by_u128[e], self.by_u256[f]
        )

    @entry
    def count_others(self, a: bool, b: Side, c: Address, d: Hash, e: Text, f: Blob) -> Sums:
        self.by_bool[a] += 1
        self.by_side[b] += 1
        self.by_address[c] += 1
        self.by_hash[d] += 1
        self.by_text[e] += 1
        self.by_blob[f] += 1
        return Sums(
            self.by_bool[a],
            self.by_side[b],
            self.by_address[c],
            self.by_hash[d],
            self.by_text[e],
            self.by_blob[f],
        )

    @entry
    def count_pair(self, first: Text, second: Text) -> u64:
        self.by_two_texts[first][second] += 1
        return self.by_two_texts[first][second]

    @view
    def constant_keys(self) -> Sums:
        return Sums(
            self.by_u8[0],
            self.by_u256[1 << 255],
            self.by_bool[True],
            self.by_side[Side.SELL],
            self.by_text["a"],
            self.by_blob[b"a\x00"],
        )

    @view
    def by_prefix(self, blob: Blob, length: u8) -> u64:
        return self.by_blob[blob[:length]]
