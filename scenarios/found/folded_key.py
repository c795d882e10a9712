"""A written key that folds into one that the source only reads: the entry must still be writable."""

from proofforge import Contract, Map, entry, u8, u32


class FoldedKey(Contract):
    marks: Map[bool, u32]

    def __init__(self) -> None:
        self.marks[False] = 1
        self.marks[True] = 10

    @entry
    def mark(self, small: u8, value: u32) -> u32:
        self.marks[small >> 8 > 5] = value
        return self.marks[False] + self.marks[True]
