"""The Sui executor. The test VM runs no transactions, so it cannot step: a whole run goes in at once."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused, refuse_value, sources_of
from proofforge.harnesses.move.sui import observations
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.frameworks import RealFramework, StandIn
from proofforge.harnesses.move.sui.official import OfficialToolchain
from proofforge.harnesses.move.sui.ports.player import PortPlayer
from proofforge.harnesses.move.sui.publishing import check_package
from proofforge.harnesses.move.sui.script import mutates, object_id, replay_module
from proofforge.harnesses.move.sui.settlement import Settlement
from proofforge.harnesses.move.sui.storage import run_reading_storage
from proofforge.harnesses.move.sui.toolchain import Stop, Toolchain
from proofforge.harnesses.move.transactions import MoveExecutor, Transaction
from proofforge.harnesses.protocol import (
    DEPLOYER,
    MAIN,
    Deploy,
    ExecutorCrash,
    Inapplicable,
    Outcome,
    Step,
    ends_run,
)
from proofforge.harnesses.wire.errors import Undecodable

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
                transactions = [_transaction(abi, steps[at]) for at in own]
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
        settlement = Settlement(run_round, [mutates(abi, each) for each in transactions], expected, replay)
        try:
            size = self._code_bytes(tuple(sources.items()), abi.module)
            results = settlement.settle(lambda stop: _failure(abi, stop) is None)
        except PackageRefused as refusal:
            return [Outcome(fault=f"the package cannot be published: {refusal}")]
        first, *rest = (_outcome(abi, *pair) for pair in zip(transactions, results, strict=False))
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


def _transaction(abi: MoveAbi, step: Step) -> Transaction:
    if isinstance(step, Deploy):
        method = abi.interface.init
    else:
        refuse_value(step)
        method = abi.method(step.method)
    return Transaction(
        method, abi.arguments(method, step.args) if method else (), step.caller, step.clock.time
    )


def _failure(abi: MoveAbi, stop: Stop) -> str | None:
    return abi.failure(stop.module, stop.code) if stop.module else None


def _outcome(abi: MoveAbi, transaction: Transaction, result: bytes | Stop) -> Outcome:
    if isinstance(result, Stop):
        failure = _failure(abi, result)
        return Outcome(failure=failure, fault=result.cause if failure is None else None)
    try:
        return observations.interpret(abi, transaction.method, result)
    except Undecodable as error:
        return Outcome(fault=str(error))
