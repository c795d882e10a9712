"""The last four price samples, as a queue that wraps round a fixed array in storage."""

from typing import Final, Literal

from proofforge import Array, Contract, Event, Struct, block_time, bounded, emit, entry, u8, u64, u128, view

CAPACITY: Final = 4


class Sample(Struct):
    at: u64
    price: u128


class Evicted(Event):
    sample: Sample


class RingBuffer(Contract):
    head: u8
    size: u8
    samples: Array[Sample, Literal[4]]

    def slot(self, offset: u8) -> u8:
        return (self.head + offset) % CAPACITY

    def take_oldest(self) -> Sample:
        oldest = self.samples[self.head].copy()
        self.samples[self.head] = Sample(0, 0)
        self.head = self.slot(1)
        self.size -= 1
        return oldest

    @entry
    def push(self, price: u128) -> None:
        if self.size == CAPACITY:
            emit(Evicted(self.take_oldest()))
        self.samples[self.slot(self.size)] = Sample(block_time(), price)
        self.size += 1

    @entry
    def pop(self) -> Sample:
        assert self.size > 0, "Empty"
        return self.take_oldest()

    @view
    def average(self) -> u128:
        summed: u128 = 0
        for offset in bounded(self.size, CAPACITY):
            summed += self.samples[self.slot(offset)].price
        return summed // u128(self.size)

    @view
    def raw(self, index: u64) -> Sample:
        return self.samples[index].copy()

    @view
    def everything(self) -> Array[Sample, Literal[4]]:
        return self.samples.copy()
