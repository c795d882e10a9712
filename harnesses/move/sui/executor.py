"""The Sui executor. It takes a foreseen run in one round of unit tests, and any other step by step."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui import live, observations
from proofforge.harnesses.move.sui.chain import LiveChain, LiveStage, Parting, is_port
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.frameworks import RealFramework, StandIn
from proofforge.harnesses.move.sui.official import OfficialToolchain
from proofforge.harnesses.move.sui.ports.player import PortPlayer
from proofforge.harnesses.move.sui.publishing import Publisher
from proofforge.harnesses.move.sui.schedule import play_steps
from proofforge.harnesses.move.sui.script import ADDRESS_NAME, REPLAY_MODULE, replay_package
from proofforge.harnesses.move.sui.settlement import Settlement, replays
from proofforge.harnesses.move.sui.stage import Play, Stage, object_id
from proofforge.harnesses.move.sui.storage import run_reading_storage
from proofforge.harnesses.move.sui.toolchain import Stop, Toolchain
from proofforge.harnesses.move.transactions import MoveExecutor, Transaction
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Chain,
    CreateAsset,
    Deploy,
    ExecutorCrash,
    Inapplicable,
    Outcome,
    Step,
    Upgrade,
    ends_run,
)

REPLAYS_PER_STEP: Final = 25
"""The test VM replays about this many transactions in the time that a paused VM takes over one."""

_TRIAL: Final = {"sources/trial.move": "module trial::trial; #[test] fun stops() { abort 7 }"}


class SuiExecutor(MoveExecutor):
    def __init__(self, toolchain: Toolchain | None = None) -> None:
        self.toolchain = toolchain or _choose_toolchain()
        self._publisher = Publisher(self.toolchain)

    def version(self) -> str:
        return self.toolchain.version

    def unchecked(self) -> Mapping[str, str]:
        return {"Sui's caps on gas and on the verifier's work": "its test VM has no meter"}

    def unchecked_in_upgrades(self) -> Mapping[str, str]:
        reason = "its test VM cannot upgrade a package, so all versions ran side by side under one id"
        return {"Sui's own upgrade, and the id in the real UpgradeCap": reason}

    def address_id(self, name: str, deployments: Sequence[Deploy | CreateAsset]) -> bytes:
        return object_id(name)

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        if not (pausing := self._pausing()):
            return super().start(contracts)
        return LiveChain(self, pausing, self._publisher, Accounts(object_id, contracts))

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        return run_reading_storage(self._run_apart, steps, predictions)

    def _run_apart(self, steps: Sequence[Step], predictions: Sequence[Outcome]) -> list[Outcome]:
        accounts = Accounts(object_id, (step.name for step in steps if isinstance(step, Deploy)))
        parting, stages = Parting(), dict[int, list[int]]()
        for at, step in enumerate(steps):
            parting.add(step)
            stages.setdefault(parting.stages[at], []).append(at)
        found: dict[int, Outcome] = {}
        for positions in stages.values():
            own, hints = (
                [steps[at] for at in positions],
                [predictions[at] for at in positions if at < len(predictions)],
            )
            if isinstance(own[0], Deploy) and is_port(own[0]):
                played = self._play_port(own[0], own, hints, accounts)
            else:
                played = self._run_together(own, hints, accounts)
            found.update(zip(positions, played, strict=False))
        outcomes: list[Outcome] = []
        for at, step in enumerate(steps):
            outcomes.append(found[at])
            if ends_run(step, found[at]):
                break
        return outcomes

    def run_raw(
        self, artifact: Artifact, transactions: Sequence[Transaction], predictions: Sequence[Outcome] = ()
    ) -> list[Outcome]:
        stage = Stage([Deploy(artifact)], Accounts(object_id, (MAIN,)))
        try:
            self._publisher.check(Deploy(artifact), ())
        except PackageRefused as refusal:
            return [observations.unpublished(refusal)]
        return self._play(stage, [stage.raw(MAIN, artifact, each) for each in transactions], predictions)

    def close(self) -> None:
        self.toolchain.close()

    def _pausing(self) -> EmbeddedToolchain | None:
        return self.toolchain if live.AVAILABLE and isinstance(self.toolchain, EmbeddedToolchain) else None

    def _run_together(
        self, steps: Sequence[Step], predictions: Sequence[Outcome], accounts: Accounts
    ) -> list[Outcome]:
        sizes: dict[int, int] = {}
        refused: list[Outcome] = []
        for at, step in enumerate(steps):
            try:
                if isinstance(step, Deploy | Upgrade):
                    sizes[at] = self._publisher.check(step, steps[:at])
            except PackageRefused as refusal:
                steps, refused = steps[:at], [observations.unpublished(refusal)]
                break
        played = play_steps(Stage(steps, accounts), steps, predictions, self._play) if steps else []
        return [*(replace(each, code_bytes=sizes.get(at)) for at, each in enumerate(played)), *refused]

    def _play_port(
        self, deploy: Deploy, steps: Sequence[Step], predictions: Sequence[Outcome], accounts: Accounts
    ) -> list[Outcome]:
        details = deploy.artifact.details
        raise Inapplicable(
            f"the stand-in framework lacks {', '.join(details['notInStandIn'])}; "
            f"`--executor {details['executor']}` runs this package on Sui's own"
        )

    def _play(self, stage: Stage, plays: Sequence[Play], predictions: Sequence[Outcome]) -> list[Outcome]:
        """Publishes the packages and sends the transactions, up to the first fault."""

        def run_round(
            expected: Sequence[bytes | None], tests: Mapping[str, str]
        ) -> Mapping[str, Stop | None]:
            package = replay_package(stage, plays[: len(expected)], expected, tests)
            verdicts = self.toolchain.test(package, ADDRESS_NAME)
            if missing := tests.keys() - verdicts.keys():
                raise ExecutorCrash(
                    f"Sui's test runner gave no verdict on {len(missing)} of {len(tests)} tests"
                )
            return verdicts

        expected = [observations.predict(stage, *pair) for pair in zip(plays, predictions, strict=False)]
        mutating = [each.action.mutates for each in plays]
        foreseen = len(expected) == len(plays)
        cheap = foreseen and replays(mutating, expected) <= REPLAYS_PER_STEP * len(plays)
        try:
            if not cheap and (pausing := self._pausing()):
                with closing(LiveStage(stage, pausing)) as paused:
                    return paused.play_all(plays)
            results = Settlement(run_round, mutating, expected, REPLAY_MODULE).settle(
                lambda at, stop: observations.failure_of(plays[at], stop) is None
            )
        except PackageRefused as refusal:
            return [observations.unpublished(refusal)]
        return [observations.outcome_of(stage, *pair) for pair in zip(plays, results, strict=False)]


class SuiFrameworkExecutor(SuiExecutor):
    def __init__(self) -> None:
        toolchain = EmbeddedToolchain(RealFramework())
        super().__init__(toolchain)
        self._ports = PortPlayer(toolchain)

    def _play_port(
        self, deploy: Deploy, steps: Sequence[Step], predictions: Sequence[Outcome], accounts: Accounts
    ) -> list[Outcome]:
        calls = [step for step in steps if isinstance(step, Deploy | Call)]
        if len(calls) < len(steps):
            raise Inapplicable("the test VM cannot upgrade a hand-written package")
        return self._ports.play(deploy, calls, predictions, accounts)


def _choose_toolchain() -> Toolchain:
    """The official CLI if it is on PATH and passes a trial, since its options and its output may change."""
    try:
        official = OfficialToolchain.on_path()
        if official is None:
            return EmbeddedToolchain(StandIn())
        stop = official.test(_TRIAL, "trial").get("stops")
        if stop and (stop.module, stop.code) == ("trial", 7):
            return official
    except (PackageRefused, ExecutorCrash):
        pass
    embedded = EmbeddedToolchain(StandIn())
    embedded.version += "; the `sui` on PATH failed a trial and was set aside"
    return embedded
