"""The Sui executor. It takes a foreseen run in one round of unit tests, and any other step by step."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused, sources_of
from proofforge.harnesses.move.sui import live, observations
from proofforge.harnesses.move.sui.chain import LiveChain, LivePackage
from proofforge.harnesses.move.sui.conversions import failure_of, outcome_of, transaction_of, unpublished
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.frameworks import RealFramework, StandIn
from proofforge.harnesses.move.sui.official import OfficialToolchain
from proofforge.harnesses.move.sui.ports.player import PortPlayer
from proofforge.harnesses.move.sui.publishing import check_package
from proofforge.harnesses.move.sui.script import live_module, mutates, object_id, replay_module
from proofforge.harnesses.move.sui.settlement import Settlement, replays
from proofforge.harnesses.move.sui.storage import run_reading_storage
from proofforge.harnesses.move.sui.toolchain import Stop, Toolchain
from proofforge.harnesses.move.transactions import MoveExecutor, Transaction
from proofforge.harnesses.protocol import (
    DEPLOYER,
    MAIN,
    Chain,
    Deploy,
    ExecutorCrash,
    Inapplicable,
    Outcome,
    Step,
    ends_run,
)

REPLAYS_PER_STEP: Final = 25
"""The test VM replays about this many transactions in the time that a paused VM takes over one."""

_TRIAL: Final = {"sources/trial.move": "module trial::trial; #[test] fun stops() { abort 7 }"}


class SuiExecutor(MoveExecutor):
    def __init__(self, toolchain: Toolchain | None = None) -> None:
        self.toolchain = toolchain or _choose_toolchain()
        self._code_bytes = functools.lru_cache(maxsize=64)(self._compile_for_publishing)

    def version(self) -> str:
        return self.toolchain.version

    def unchecked(self) -> Mapping[str, str]:
        return {"Sui's caps on gas and on the verifier's work": "its test VM has no meter"}

    def address_id(self, name: str, deployments: Sequence[Deploy]) -> bytes:
        return object_id(name)

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        if not self._can_pause():
            return super().start(contracts)
        return LiveChain(self, self._publish, Accounts(object_id, contracts))

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        return run_reading_storage(self._run_apart, steps, predictions)

    def _run_apart(self, steps: Sequence[Step], predictions: Sequence[Outcome]) -> list[Outcome]:
        """Contracts cannot call each other here, so each deployment runs apart from the others."""
        accounts = Accounts(object_id, (step.name for step in steps if isinstance(step, Deploy)))
        latest: dict[str, int] = {}
        deployments: dict[int, list[int]] = {}
        for at, step in enumerate(steps):
            if isinstance(step, Deploy):
                latest[step.name] = at
            deployments.setdefault(at if isinstance(step, Deploy) else latest[step.to], []).append(at)
        found: dict[int, Outcome] = {}
        for first, own in deployments.items():
            deploy = steps[first]
            assert isinstance(deploy, Deploy)
            hints = [predictions[at] for at in own if at < len(predictions)]
            if "executor" in deploy.artifact.details:
                played = self._play_port(deploy, [steps[at] for at in own], hints, accounts)
            else:
                abi = MoveAbi(deploy.artifact, accounts, deploy.name)
                transactions = [transaction_of(abi, steps[at]) for at in own]
                played = self._play(deploy.artifact, abi, deploy.caller, transactions, hints)
            found.update(zip(own, played, strict=False))
        outcomes: list[Outcome] = []
        for at, step in enumerate(steps):
            outcomes.append(found[at])
            if ends_run(step, found[at]):
                break
        return outcomes

    def run_raw(
        self, artifact: Artifact, transactions: Sequence[Transaction], predictions: Sequence[Outcome] = ()
    ) -> list[Outcome]:
        abi = MoveAbi(artifact, Accounts(object_id, (MAIN,)))
        return self._play(artifact, abi, DEPLOYER, transactions, predictions)

    def close(self) -> None:
        self.toolchain.close()

    def _can_pause(self) -> bool:
        return live.AVAILABLE and isinstance(self.toolchain, EmbeddedToolchain)

    def _publish(self, artifact: Artifact, abi: MoveAbi, publisher: str) -> LivePackage:
        """Raises `PackageRefused`."""
        toolchain, sources = self.toolchain, sources_of(artifact)
        assert isinstance(toolchain, EmbeddedToolchain)
        size = self._code_bytes(tuple(sources.items()), abi.module)
        sources[f"sources/{abi.module}_replay.move"] = live_module(abi, publisher)
        return LivePackage(abi, functools.partial(toolchain.live, sources, abi.module), toolchain, size)

    def _play_port(
        self, deploy: Deploy, steps: Sequence[Step], predictions: Sequence[Outcome], accounts: Accounts
    ) -> list[Outcome]:
        details = deploy.artifact.details
        raise Inapplicable(
            f"the stand-in framework lacks {', '.join(details['notInStandIn'])}; "
            f"`--executor {details['executor']}` runs this package on Sui's own"
        )

    def _play(
        self,
        artifact: Artifact,
        abi: MoveAbi,
        publisher: str,
        transactions: Sequence[Transaction],
        predictions: Sequence[Outcome],
    ) -> list[Outcome]:
        """Publishes the package and sends it transactions, up to the first fault."""
        sources = sources_of(artifact)
        replay = f"{abi.module}_replay"

        def run_round(
            expected: Sequence[bytes | None], tests: Mapping[str, str]
        ) -> Mapping[str, Stop | None]:
            script = replay_module(abi, publisher, transactions[: len(expected)], expected, tests)
            verdicts = self.toolchain.test({**sources, f"sources/{replay}.move": script}, abi.module)
            if missing := tests.keys() - verdicts.keys():
                raise ExecutorCrash(
                    f"Sui's test runner gave no verdict on {len(missing)} of {len(tests)} tests"
                )
            return verdicts

        hinted = zip(transactions, predictions, strict=False)
        expected = [observations.predict(abi, each.method, outcome) for each, outcome in hinted]
        mutating = [mutates(abi, each) for each in transactions]
        settlement = Settlement(run_round, mutating, expected, replay)
        foreseen = len(expected) == len(transactions)
        cheap = foreseen and replays(mutating, expected) <= REPLAYS_PER_STEP * len(transactions)
        try:
            if not cheap and self._can_pause():
                with closing(self._publish(artifact, abi, publisher)) as package:
                    return package.play_all(transactions)
            size = self._code_bytes(tuple(sources.items()), abi.module)
            results = settlement.settle(lambda stop: failure_of(abi, stop) is None)
        except PackageRefused as refusal:
            return [unpublished(refusal)]
        first, *rest = (outcome_of(abi, *pair) for pair in zip(transactions, results, strict=False))
        return [replace(first, code_bytes=size), *rest]

    def _compile_for_publishing(self, files: tuple[tuple[str, str], ...], address_name: str) -> int:
        """The bytecode's size. Only such a build meets Sui's rules for objects, entries and events."""
        modules = self.toolchain.bytecode(dict(files), address_name)
        check_package(dict(files), modules)
        return sum(map(len, modules))


class SuiFrameworkExecutor(SuiExecutor):
    def __init__(self) -> None:
        toolchain = EmbeddedToolchain(RealFramework())
        super().__init__(toolchain)
        self._ports = PortPlayer(toolchain)

    def _play_port(
        self, deploy: Deploy, steps: Sequence[Step], predictions: Sequence[Outcome], accounts: Accounts
    ) -> list[Outcome]:
        return self._ports.play(deploy, steps, predictions, accounts)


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
