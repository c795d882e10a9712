"""Finds what each transaction does, in as few rounds of unit tests as the predictions allow.

An abort ends a test and nothing undoes it. So one test, the walk, checks in a single pass all the
transactions that are expected to succeed, and each other one gets a probe, which first replays only the
earlier ones that changed the state. With right predictions that is one round. A wrong one costs further
rounds and changes no answer: an observation counts only once the VM has matched it or spelled it out.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, TypeAlias

from proofforge.harnesses.move.sui.observations import UNFORESEEN
from proofforge.harnesses.move.sui.toolchain import Stop

WINDOW: Final = 48
"""How many transactions a round probes one by one, when the walk cannot vouch for them."""
MAX_TESTS: Final = 600
"""Of one round, since a module holds only so many functions."""

WORD_BYTES: Final = 7
"""As `reveal` in replay.move.in has it."""

Round: TypeAlias = Callable[[Sequence[bytes | None], Mapping[str, str]], Mapping[str, Stop | None]]
"""Runs tests, given by name and body, over the first so many transactions and what is expected of each."""


def replays(mutating: Sequence[bool], expected: Sequence[bytes | None]) -> int:
    """How many transactions the probes play again, if the predictions hold."""
    total = changes = 0
    for mutates, observation in zip(mutating, expected, strict=True):
        total += changes * (observation is None)
        changes += mutates and observation is not None
    return total


class Settlement:
    """`expected` may be shorter than `mutating`. `replay_module` is where the tests' own aborts come from."""

    def __init__(
        self, run: Round, mutating: Sequence[bool], expected: Sequence[bytes | None], replay_module: str
    ) -> None:
        self._run = run
        self._mutating = mutating
        self._foreseen = len(expected)
        self._expected = [*expected, *[UNFORESEEN] * (len(mutating) - len(expected))]
        self._replay_module = replay_module
        self._settled: list[bytes | Stop] = []
        self._lengths: dict[int, int] = {}
        """Of the observations that differ from what was expected."""

    def settle(self, is_fatal: Callable[[int, Stop], bool]) -> list[bytes | Stop]:
        """Each transaction's observation or abort, up to the first fatal one."""
        trusting = True
        while (start := len(self._settled)) < len(self._expected):
            trusting = self._round(start, max(start, self._foreseen) if trusting else start)
            for step, result in enumerate(self._settled[start:], start):
                if isinstance(result, Stop) and is_fatal(step, result):
                    del self._settled[step + 1 :], self._expected[step + 1 :]
                    break
        self._reveal()
        return self._settled

    def _round(self, start: int, trusted: int) -> bool:
        """Settles what it can from `start` on, and says whether the predictions held."""
        aborting = [step for step in range(start, trusted) if self._expected[step] is None]
        trusted = aborting[MAX_TESTS] if len(aborting) > MAX_TESTS else trusted
        doubted = trusted == start or trusted >= self._foreseen
        stop = min(len(self._expected), trusted + WINDOW * doubted)
        tests = {f"step_{step}": f"probe({step})" for step in (*aborting[:MAX_TESTS], *range(trusted, stop))}
        verdicts = self._run(self._expected[:stop], {"all": f"walk({start}, {trusted})", **tests})
        walked, difference = trusted, verdicts["all"]
        if difference:
            # An abort of the contract's does not say which transaction it came from.
            code = self._own_code(difference)
            walked = start if code is None else code >> 32
            if code is not None:
                verdicts = {**verdicts, f"step_{walked}": difference}
            elif trusted == start:
                self._settled.append(difference)
                return False
        held = difference is None
        for step in range(start, stop):
            if f"step_{step}" not in verdicts and step >= walked:
                return False
            was_expected, verdict = self._expected[step] is not None, verdicts.get(f"step_{step}")
            succeeded = self._record(step, verdict)
            held &= succeeded == was_expected and step not in self._lengths
            if succeeded != was_expected and self._mutating[step]:
                # Every later test of this round began from the wrong state.
                return False
        return held

    def _record(self, step: int, verdict: Stop | None) -> bool:
        """Whether the transaction succeeded."""
        if verdict and (code := self._own_code(verdict)) is None:
            self._settled.append(verdict)
            self._expected[step] = None
            return False
        if verdict and code is not None:
            self._lengths[step] = code & 0xFFFFFFFF
            self._expected[step] = UNFORESEEN
        self._settled.append(self._expected[step] or UNFORESEEN)
        return True

    def _reveal(self) -> None:
        """Reads out the observations that nobody foresaw, a word to a test."""
        lengths = {step: length for step, length in self._lengths.items() if step < len(self._settled)}
        words = [(step, at) for step, length in lengths.items() for at in range(0, length, WORD_BYTES)]
        found = {step: bytearray() for step in lengths}
        for first in range(0, len(words), MAX_TESTS):
            batch = {f"word_{step}_{at}": (step, at) for step, at in words[first : first + MAX_TESTS]}
            verdicts = self._run(self._expected, {name: f"reveal{place}" for name, place in batch.items()})
            for name, (step, _) in batch.items():
                verdict = verdicts[name] or Stop("a test that had to abort did not")
                if (word := self._own_code(verdict)) is None:
                    self._settled[step] = verdict
                else:
                    found[step] += word.to_bytes(WORD_BYTES, "big")
        for step, observation in found.items():
            if not isinstance(self._settled[step], Stop):
                self._settled[step] = bytes(observation[: lengths[step]])

    def _own_code(self, stop: Stop) -> int | None:
        return stop.code if stop.module == self._replay_module else None
