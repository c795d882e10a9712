"""Benchmark: searching, sorting, proofs and parsing, as plain loops over lists and bytes."""

from typing import Literal

from proofforge import Bytes, Contract, Hash, List, bounded, keccak256, u64, u256, view

Numbers = List[u256, Literal[24]]


class Sequences(Contract):
    @view
    def sort(self, numbers: Numbers) -> Numbers:
        items = numbers.copy()
        for i in range(1, len(items)):
            key = items[i]
            j = i
            for _ in bounded(i, 24):
                if items[j - 1] <= key:
                    break
                items[j] = items[j - 1]
                j -= 1
            items[j] = key
        return items

    @view
    def search(self, items: Numbers, wanted: u256) -> u64:
        """The position of `wanted` among sorted items, or their number."""
        low = 0
        high = len(items)
        for _ in range(6):
            if low >= high:
                break
            middle = (low + high) // 2
            if items[middle] == wanted:
                return middle
            if items[middle] < wanted:
                low = middle + 1
            else:
                high = middle
        return len(items)

    @view
    def is_sorted(self, items: Numbers) -> bool:
        return all(items[i - 1] <= items[i] for i in range(1, len(items)))

    @view
    def reverse(self, numbers: Numbers) -> Numbers:
        items = numbers.copy()
        for i in bounded(len(items) // 2, 12):
            j = len(items) - 1 - i
            items[i], items[j] = items[j], items[i]
        return items

    @view
    def distinct(self, items: Numbers) -> Numbers:
        """Of sorted items."""
        kept: Numbers = []
        for item in items:
            if len(kept) == 0 or kept[-1] != item:
                kept.append(item)
        return kept

    @view
    def verify_proof(self, proof: List[Hash, Literal[20]], root: Hash, leaf: Hash) -> bool:
        node = leaf
        for sibling in proof:
            node = keccak256(node, sibling) if node < sibling else keccak256(sibling, node)
        return node == root

    @view
    def parse_decimal(self, text: Bytes[Literal[78]]) -> u256:
        assert len(text) > 0, "BadDigit"
        number: u256 = 0
        for character in text:
            assert 48 <= character <= 57, "BadDigit"
            number = number * 10 + u256(character - 48)
        return number

    @view
    def parse_hex(self, text: Bytes[Literal[64]]) -> u256:
        assert len(text) > 0, "BadDigit"
        number: u256 = 0
        for character in text:
            if 48 <= character <= 57:
                digit = character - 48
            else:
                letter = character | 32
                assert 97 <= letter <= 102, "BadDigit"
                digit = letter - 87
            number = number << 4 | u256(digit)
        return number
