"""Keccak-256 and SHA-256 over every hashable type, and over inputs of several blocks."""

from typing import Final, Literal

from proofforge import (
    Bytes,
    Contract,
    Hash,
    String,
    Struct,
    bounded,
    entry,
    keccak256,
    sha256,
    u8,
    u16,
    u32,
    u64,
    u128,
    u256,
    view,
)

EMPTY_SHA256: Final = Hash("0xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855")


class Digests(Struct):
    keccak: Hash
    sha: Hash


class Hashes(Contract):
    head: Hash

    @view
    def of_bytes(self, data: Bytes[Literal[420]]) -> Digests:
        return Digests(keccak256(data), sha256(data))

    @view
    def of_integers(self, a: u8, b: u16, c: u32, d: u64, e: u128, f: u256) -> Digests:
        return Digests(keccak256(a, b, c, d, e, f), sha256(f, e, d, c, b, a))

    @view
    def of_mixture(self, flag: bool, text: String[Literal[50]], digest: Hash, tail: u16) -> Digests:
        return Digests(keccak256(flag, text, digest, tail), sha256(digest, tail, flag, text))

    @view
    def of_constants(self) -> Digests:
        return Digests(keccak256("abc"), sha256(u32(1), True, b"\x00\xff"))

    @view
    def is_empty(self, data: Bytes[Literal[8]], start: u8) -> bool:
        return sha256(data[start:]) == EMPTY_SHA256

    @entry
    def extend(self, rounds: u8) -> Hash:
        for i in bounded(rounds, 4):
            self.head = keccak256(sha256(self.head, i), self.head)
        return self.head
