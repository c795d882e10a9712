"""Aggregates that the source never names, and so cannot release, take nothing from the heap in a loop."""

from typing import Final, Literal

from proofforge import Array, Bytes, Contract, entry, u8, u32, u64, u256, view

Weights = Array[u64, Literal[32]]
Ledger = Array[u256, Literal[130]]

NIBBLES: Final = Array[u32, Literal[16]](
    0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
    0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C, 0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
)  # fmt: skip
LIMITS: Final = Array[u64, Literal[2]](3, 300)


def weight(weights: Weights, at: u64) -> u64:
    return weights[at % len(weights)]


class UnnamedValues(Contract):
    weights: Weights
    ledger: Ledger

    @view
    def crc32(self, data: Bytes[Literal[300]]) -> u32:
        crc: u32 = 0xFFFFFFFF
        for byte in data:
            crc ^= u32(byte)
            for _ in range(2):
                crc = NIBBLES[crc & 15] ^ (crc >> 4)
        return crc ^ 0xFFFFFFFF

    @entry
    def weigh(self, at: u8, amount: u64) -> u64:
        self.weights[at] = amount
        summed = 0
        for i in range(160):
            summed += weight(self.weights, i)
        return summed

    @view
    def limits(self, which: u8) -> u64:
        """A constant serves as a bound inside the loop that reads it, and again after that loop."""
        summed = 0
        for _ in range(2):
            summed += LIMITS[which]
            for _ in range(LIMITS[0]):
                summed += 1
        return summed + LIMITS[1 - which]

    @entry
    def restart(self, at: u8) -> u256:
        """The zeros that clear the ledger are more than a frame holds on Solana."""
        before = self.ledger[129]
        self.ledger = Ledger()
        self.ledger[at] += 7
        return before + self.ledger[at]
