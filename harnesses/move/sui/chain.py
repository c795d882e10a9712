"""A Sui chain that takes one step at a time, with a paused test VM for each stage."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui import storage
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.observations import outcome_of, unpublished, with_probe
from proofforge.harnesses.move.sui.publishing import Publisher
from proofforge.harnesses.move.sui.script import ADDRESS_NAME, live_message, live_package
from proofforge.harnesses.move.sui.stage import Play, Stage
from proofforge.harnesses.move.sui.toolchain import Stop
from proofforge.harnesses.protocol import (
    Call,
    CreateAsset,
    Deploy,
    Executor,
    Inapplicable,
    Outcome,
    Step,
    Upgrade,
    _ReplayedChain,
)
from proofforge.harnesses.storage.contents import Stored

_COINS: Final = -1


class Parting:
    """Says which steps share a stage. Contracts cannot call each other here, so only coins join them."""

    def __init__(self) -> None:
        self.stages: list[int] = []
        """A number for each step so far."""
        self.of_contract: dict[str, int] = {}

    def stage_of(self, step: Step) -> int:
        """If it came next."""
        if isinstance(step, Deploy):
            return _COINS if step.artifact.interface.assets else len(self.stages)
        if isinstance(step, Call | Upgrade):
            return self.of_contract[step.to if isinstance(step, Call) else step.name]
        return _COINS

    def add(self, step: Step) -> None:
        self.stages.append(self.stage_of(step))
        if isinstance(step, Deploy):
            self.of_contract[step.name] = self.stages[-1]


class LiveStage:
    """Its packages have just been published. Raises `PackageRefused`."""

    def __init__(self, stage: Stage, toolchain: EmbeddedToolchain) -> None:
        self.stage = stage
        self.running: dict[str, Artifact] = {}
        self._actions = list(stage.actions())
        self._toolchain = toolchain
        self._vm = toolchain.live(live_package(stage, self._actions), ADDRESS_NAME)

    def send(self, play: Play) -> bytes | Stop:
        message = live_message(self.stage, self._actions, play)
        result = self._vm.attempt(message, self._toolchain.time_limit)
        if isinstance(result, bytes) and play.action.mutates:
            self._vm.keep(message)
        return result

    def play(self, play: Play) -> Outcome:
        return outcome_of(self.stage, play, self.send(play))

    def play_all(self, plays: Sequence[Play]) -> list[Outcome]:
        """Up to the first fault."""
        outcomes: list[Outcome] = []
        for play in plays:
            outcomes.append(self.play(play))
            if outcomes[-1].fault is not None:
                break
        return outcomes

    def step(self, step: Step) -> Outcome:
        outcome = self.play(self.stage.play(step, self.running))
        if isinstance(step, Deploy | Upgrade) and _succeeded(outcome):
            if isinstance(step, Upgrade) and (probe := self.stage.probe(step, self.running[step.name])):
                outcome = with_probe(outcome, self.play(probe))
            self.running[step.name] = step.artifact
        return outcome

    def repeat(self, step: Step) -> None:
        """One that has succeeded in this state."""
        if (play := self.stage.play(step, self.running)).action.mutates:
            self._vm.keep(live_message(self.stage, self._actions, play))
        if isinstance(step, Deploy | Upgrade):
            self.running[step.name] = step.artifact

    def close(self) -> None:
        self._vm.close()


class LiveChain(_ReplayedChain):
    """Its history is played again when a stage gains a package or a coin, for a snapshot, and for a port."""

    def __init__(
        self, executor: Executor, toolchain: EmbeddedToolchain, publisher: Publisher, accounts: Accounts
    ) -> None:
        super().__init__(executor)
        self._toolchain, self._publisher, self._accounts = toolchain, publisher, accounts
        self._parting = Parting()
        self._live: dict[int, LiveStage] = {}

    def step(self, step: Step) -> Outcome:
        number = self._parting.stage_of(step)
        if is_port(step if isinstance(step, Deploy) else self._opening(number)):
            outcome = super().step(step)
            if _succeeded(outcome):
                self._parting.add(step)
            return outcome
        if isinstance(step, Deploy | Upgrade):
            with suppress(Inapplicable):
                step = replace(step, artifact=storage.with_readers(step.artifact))
        try:
            outcome = self._take(step, number)
        except PackageRefused as refusal:
            return unpublished(refusal)
        # A version stays published though its migration fails.
        if _succeeded(outcome) or (isinstance(step, Upgrade) and outcome.fault is None):
            self._history += ((step, outcome),)
            self._parting.add(step)
        elif isinstance(step, Deploy):
            self._drop(number)
        return outcome

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        if is_port(self._opening(number := self._parting.of_contract[name])):
            return super().storage(name, artifact, predicted)
        clock, live = self._history[-1][0].clock, self._opened(number)
        return storage.read(
            lambda call: live.step(replace(call, clock=clock)), name, artifact, predicted, self._accounts
        )

    def restore(self, snapshot: object) -> None:
        before = self._history
        super().restore(snapshot)
        if self._history is not before:
            self.close()
            self._parting = Parting()
            for step, _ in self._history:
                self._parting.add(step)

    def close(self) -> None:
        for number in list(self._live):
            self._drop(number)

    def _take(self, step: Step, number: int) -> Outcome:
        if isinstance(step, CreateAsset):
            # It cannot fail, so no VM is compiled for it alone.
            Stage([step], self._accounts).play(step, {})
            self._drop(number)
            return Outcome()
        if not isinstance(step, Deploy | Upgrade):
            return self._opened(number).step(step)
        size = self._publisher.check(step, [earlier for earlier, _ in self._history_of(number)])
        live = self._live.get(number)
        if isinstance(step, Deploy) or not (live and live.stage.packages[step.name].has(step.artifact)):
            self._drop(number)
        return replace(self._opened(number, [step]).step(step), code_bytes=size)

    def _opened(self, number: int, coming: Sequence[Step] = ()) -> LiveStage:
        if number not in self._live:
            history = self._history_of(number)
            live = LiveStage(Stage([*(s for s, _ in history), *coming], self._accounts), self._toolchain)
            for step, outcome in history:
                if _succeeded(outcome):
                    live.repeat(step)
            self._live[number] = live
        return self._live[number]

    def _history_of(self, number: int) -> list[tuple[Step, Outcome]]:
        return [each for each, own in zip(self._history, self._parting.stages, strict=True) if own == number]

    def _opening(self, number: int) -> Step | None:
        return None if number == _COINS else self._history[number][0]

    def _drop(self, number: int) -> None:
        if live := self._live.pop(number, None):
            live.close()


def is_port(step: Step | None) -> bool:
    return isinstance(step, Deploy) and "executor" in step.artifact.details


def _succeeded(outcome: Outcome) -> bool:
    return outcome.failure is None and outcome.fault is None
