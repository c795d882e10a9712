"""Checked arithmetic in code, unbounded arithmetic in claims, bytes and hashes."""

from typing import Literal

from proofforge import (
    Bytes,
    Contract,
    Hash,
    String,
    ensures,
    entry,
    keccak256,
    to_u256,
    u8,
    u64,
    u256,
    view,
    wrapping_add,
)


class Numbers(Contract):
    lock: Hash
    name: String[Literal[8]]

    def __init__(self, lock: Hash) -> None:
        self.lock = lock

    @view
    @ensures(lambda a, b, result: result == a + b <= 255)  # proved
    @ensures(lambda result: result != 255)  # refuted
    def add(self, a: u8, b: u8) -> u8:
        return a + b

    @view
    @ensures(lambda a, b, result: result == (a + b) % 2**64)  # proved
    @ensures(lambda a, result: result >= a)  # refuted
    def wrap(self, a: u64, b: u64) -> u64:
        return wrapping_add(a, b)

    @view
    @ensures(lambda a, b: a - b - 1 < a)  # proved
    @ensures(lambda a: (0 - a - 1) // 2 < 0 and (0 - a - 1) % 2 >= 0)  # proved
    @ensures(lambda a: (a + 1) // -2 < 0 and (a + 1) % -2 <= 0)  # proved
    @ensures(lambda a, b: a // b >= 0)  # refuted
    @ensures(lambda a, b: b == 0 or a // b <= a)  # proved
    def nothing(self, a: u64, b: u64) -> None:
        pass

    @view
    @ensures(lambda result: result < 256 and result % 16 == 0)  # proved
    def mask(self, a: u256) -> u256:
        return a & 0xF0

    @view
    @ensures(lambda a, result: result == a)  # proved
    @ensures(lambda b, result: result & b != 170)  # refuted
    def twice(self, a: u8, b: u8) -> u8:
        return a ^ b ^ b

    @view
    @ensures(lambda a, by, result: result >= a and (a == 0 or by < 64))  # proved
    @ensures(lambda result: result != 3 << 40)  # refuted
    def shift(self, a: u64, by: u8) -> u64:
        return a << by

    @view
    @ensures(lambda data, result: len(data) >= 2 and result == data[0] * 256 + data[1])  # proved
    @ensures(lambda result: result != 0xBEEF)  # refuted
    def head(self, data: Bytes[Literal[4]]) -> u256:
        assert len(data) > 1
        return to_u256(data[:2])

    @entry
    @ensures(lambda self, name: self.name == name and self.name != "")  # proved
    @ensures(lambda self: self.name != "root")  # refuted
    def rename(self, name: String[Literal[8]]) -> None:
        assert name != ""
        self.name = name

    @view
    @ensures(lambda a, b, result: result or a != b)  # proved
    @ensures(lambda a, b, result: not result or a == b)  # unknown
    def collide(self, a: u64, b: u64) -> bool:
        return keccak256(a) == keccak256(b)

    @view
    @ensures(lambda secret: secret == 0)  # refuted
    def unlock(self, secret: u64) -> None:
        assert keccak256(secret) == self.lock
