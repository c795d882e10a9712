"""A value that the branches inside a loop pick: Move declares it without a value, once a round."""

from proofforge import Contract, bounded, u64, view


class ChoiceInLoop(Contract):
    @view
    def total(self, rounds: u64, parts: u64) -> u64:
        total = 0
        for i in bounded(rounds, 4):
            total += 100 if i == 0 else 12 // parts
        return total
