"""Integers keep every bit on the way in, in storage, in events and on the way out."""

from proofforge import Contract, Event, Indexed, Struct, emit, entry, u8, u16, u32, u64, u128, u256, view


class Stored(Event):
    medium: u128
    large: u256


class Tagged(Event):
    small: Indexed[u8]
    large: Indexed[u256]
    flag: Indexed[bool]
    word: u64


class Narrow(Struct):
    byte: u8
    flag: bool
    short: u16
    half: u32
    word: u64


class WholeValues(Contract):
    byte: u8
    flag: bool
    short: u16
    half: u32
    word: u64
    large: u256

    @entry
    def store(self, medium: u128, large: u256) -> u128:
        self.large = large
        emit(Stored(medium, large))
        return medium

    @view
    def stored(self) -> u256:
        return self.large

    @view
    def same(self, word: u64) -> u64:
        return word

    @entry
    def tag(self, small: u8, large: u256, flag: bool, word: u64) -> None:
        emit(Tagged(small, large, flag, word))

    @entry
    def set_narrow(self, byte: u8, flag: bool, short: u16, half: u32, word: u64) -> None:
        self.byte = byte
        self.flag = flag
        self.short = short
        self.half = half
        self.word = word

    @entry
    def set_short(self, short: u16) -> None:
        self.short = short

    @entry
    def bump_byte(self) -> None:
        self.byte += 1

    @view
    def narrow(self) -> Narrow:
        return Narrow(self.byte, self.flag, self.short, self.half, self.word)
