"""A backend may keep a map entry at hand between accesses. Every way of leaving one must save it."""

from proofforge import Contract, Map, Struct, bounded, entry, u8, u64, view


class Pair(Struct):
    left: u64
    right: u64


class OpenEntries(Contract):
    pairs: Map[u8, Pair]

    def total(self, key: u8) -> u64:
        return self.pairs[key].left + self.pairs[key].right

    @entry
    def rekey(self, key: u8, other: u8) -> None:
        """The key's variable changes between two writes."""
        self.pairs[key].left += 1
        key = other
        self.pairs[key].right += 10

    @entry
    def maybe(self, key: u8, other: u8, first: bool) -> u64:
        """The branches leave different entries changed."""
        self.pairs[key].left += 100
        if first:
            self.pairs[other].left += 1000
        else:
            self.pairs[key].right += 1000
        return self.total(key)

    @entry
    def until(self, count: u8, stop: u8) -> u64:
        """A loop is left by `continue`, `break` and `return`, each just after a write."""
        for key in bounded(count, 9):
            self.pairs[key].right += 1
            if key == 0:
                continue
            self.pairs[key].left += 2
            if key == stop:
                break
            if key == 5:
                return 5
        return 0

    @entry
    def renew(self, key: u8, other: u8) -> bool:
        """A change that `del` discards, unless the keys differ."""
        self.pairs[key].left = 7
        del self.pairs[other]
        return key in self.pairs

    @view
    def pair(self, key: u8) -> Pair:
        return self.pairs[key].copy()
