"""Runs a hand-written package, in one round of unit tests if it is known which steps fail.

An abort ends a test. So the walk plays all the steps that are taken to succeed and spells out what they
did, and each other step gets a probe. A wrong guess costs a round, and changes no answer.
"""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Final, TypeAlias

from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain, Unit
from proofforge.harnesses.move.sui.ports import aborts, sources
from proofforge.harnesses.move.sui.ports.script import SPELT_BYTES, Script, aborted_step
from proofforge.harnesses.move.sui.publishing import check_package
from proofforge.harnesses.move.sui.settlement import MAX_TESTS
from proofforge.harnesses.move.sui.toolchain import failures_in, stop_in
from proofforge.harnesses.protocol import Call, Deploy, ExecutorCrash, Outcome
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.errors import Undecodable

_USUAL_BYTES: Final = 16
_USUAL_EVENT_BYTES: Final = 80
"""Of what a step spells. If a run spells more, the rest takes another round."""
_PAYMENT_BYTES: Final = 40

_Round: TypeAlias = Callable[[str], Mapping[str, str | None]]


class PortPlayer:
    def __init__(self, toolchain: EmbeddedToolchain) -> None:
        self._toolchain = toolchain
        self._code_bytes = functools.lru_cache(maxsize=16)(self._compile_for_publishing)

    def play(
        self,
        deploy: Deploy,
        steps: Sequence[Deploy | Call],
        predictions: Sequence[Outcome],
        accounts: Accounts,
    ) -> list[Outcome]:
        """`steps` begin with `deploy`. Of a prediction it counts only whether it is a failure."""
        script = Script(deploy, steps, accounts)
        units = [
            Unit(name, {path: sources.opened(text) for path, text in files.items()}, edition)
            for name, files, edition in json.loads(deploy.artifact.code)
        ]
        addresses = script.addresses | {"proofforge": "0x0"}

        def run_round(module: str) -> Mapping[str, str | None]:
            wallet = Unit("proofforge", {"sources/wallet.move": module})
            return failures_in(self._toolchain.report_on([*units, wallet], addresses))

        guesses = {at for at, outcome in enumerate(predictions) if at and outcome.failure is not None}
        usual = _USUAL_BYTES + _USUAL_EVENT_BYTES * bool(deploy.artifact.details["events"])
        search = _Search(script, run_round, deploy.artifact.details["constants"], len(steps), guesses, usual)
        try:
            size = self._code_bytes(deploy.artifact.code, tuple(script.addresses.items()))
            first, *rest = search.outcomes()
        except PackageRefused as refusal:
            return [Outcome(fault=f"the package cannot be published: {refusal}")]
        return [replace(first, code_bytes=size), *rest]

    def _compile_for_publishing(self, packages: bytes, addresses: tuple[tuple[str, str], ...]) -> int:
        units = [Unit(*each) for each in json.loads(packages)]
        modules = self._toolchain.bytecode_of(units, dict(addresses))
        check_package(units[-1].files, modules)
        return sum(map(len, modules))


class _Search:
    def __init__(
        self,
        script: Script,
        run: _Round,
        constants: aborts.Constants,
        length: int,
        guesses: set[int],
        usual: int,
    ) -> None:
        self._script = script
        self._run = run
        self._constants = constants
        self._length = length
        self._guesses = guesses
        """Steps that are taken to abort, and have not been seen to."""
        self._aborted: dict[int, Outcome] = {}
        self._bytes = usual * length

    def outcomes(self) -> list[Outcome]:
        seen = b""
        while 0 not in self._aborted:
            probed = sorted(at for at in self._guesses if at < self._length)[: MAX_TESTS // 2]
            starts = range(len(seen), max(self._bytes, len(seen) + 1), SPELT_BYTES)[: MAX_TESTS // 2]
            tests = {f"probe_{at}": f"probe({at})" for at in probed} | {
                f"walk_{at}": f"walk({at})" for at in starts
            }
            told = self._run(self._script.module(self._length, {*self._guesses, *self._aborted}, tests))
            if tests.keys() - told.keys():
                raise ExecutorCrash("Sui's test runner gave no verdict on some tests")
            walk = told[f"walk_{starts[0]}"] or ""
            if not self._held({at: told[f"probe_{at}"] for at in probed}, walk):
                continue
            if (total := stop_in(walk).code) is None:
                raise ExecutorCrash(f"Sui's test VM did not tell what it saw: {stop_in(walk).cause}")
            seen += b"".join(self._script.spelt(told[f"walk_{at}"] or "") for at in starts)
            if len(seen) != min(total, starts[-1] + SPELT_BYTES):
                raise ExecutorCrash("Sui's test runner cut a stack trace short")
            if len(seen) == total:
                return self._read(bcs.Reader(seen))
            self._bytes = total
        return [self._aborted[0]]

    def _held(self, probes: Mapping[int, str | None], walk: str) -> bool:
        """Settles the steps up to the first wrong guess, and says whether none is left to settle."""
        surprise = aborted_step(walk)
        for at, told in probes.items():
            if surprise is not None and surprise < at:
                break
            self._guesses.remove(at)
            if told is None:
                return False
            self._settle(at, told)
            if self._length == at + 1 and self._aborted[at].fault:
                return False
        if surprise is not None and all(at > surprise for at in self._guesses):
            self._settle(surprise, walk)
        return surprise is None and not any(at < self._length for at in self._guesses)

    def _settle(self, step: int, told: str) -> None:
        failure = aborts.failure(told, self._constants)
        self._aborted[step] = Outcome(failure=failure, fault=None if failure else stop_in(told).cause)
        self._length = self._length if failure else step + 1

    def _read(self, reader: bcs.Reader) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for step in range(self._length):
            if step in self._aborted:
                outcomes.append(self._aborted[step])
                continue
            result, events = reader.blob(), [reader.blob() for _ in range(reader.length())]
            paid = [reader.take(_PAYMENT_BYTES) for _ in range(reader.length())]
            try:
                outcomes.append(self._script.outcome(step, result, events, paid))
            except Undecodable as error:
                return [*outcomes, Outcome(fault=str(error))]
        return outcomes
