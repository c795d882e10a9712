"""What the front end rewrites in other terms: `match`, an enum's `.value`, and a reversed `bounded`."""

from enum import Enum, auto
from typing import Literal

from proofforge import Array, Contract, String, bounded, entry, u8, u64, u128, view


class Support(Enum):
    FOR = 2
    AGAINST = 0
    ABSTAIN = 1


class Weight(Enum):
    SMALL = 7
    HUGE = 2**100
    HUGER = auto()


def weight_of(word: String[Literal[8]]) -> Weight:
    match word:
        case "" | "small":
            return Weight.SMALL
        case "huge":
            return Weight.HUGE
        case _:
            return Weight.HUGER


class Ballot(Contract):
    tally: Array[u128, Literal[3]]

    @entry
    def vote(self, support: Support, word: String[Literal[8]]) -> Array[u128, Literal[3]]:
        self.tally[support.value] += weight_of(word).value
        return self.tally.copy()

    @view
    def leaning(self, support: Support) -> u8:
        match support:
            case Support.FOR if self.tally[2] == 0:
                return 1
            case Support.FOR | Support.ABSTAIN:
                return 2
            case Support.AGAINST:
                return 3

    @view
    def countdown(self, count: u64) -> u64:
        digits = 0
        for digit in reversed(bounded(count, 9)):
            digits = digits * 10 + digit
        return digits
