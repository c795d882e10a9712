"""A Sui chain that takes one step at a time, with a paused test VM for each package."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui.conversions import outcome_of, transaction_of, unpublished
from proofforge.harnesses.move.sui.live import LiveVm
from proofforge.harnesses.move.sui.script import live_message, mutates
from proofforge.harnesses.move.sui.toolchain import Toolchain
from proofforge.harnesses.move.transactions import Transaction
from proofforge.harnesses.protocol import Deploy, Executor, Outcome, Step, _ReplayedChain


class LivePackage:
    """`open_vm` gives a VM in which the package has just been published."""

    def __init__(self, abi: MoveAbi, open_vm: Callable[[], LiveVm], toolchain: Toolchain, size: int) -> None:
        self.abi, self.size = abi, size
        self._toolchain = toolchain
        self._vm = open_vm()

    def play(self, transaction: Transaction) -> Outcome:
        result = self._vm.attempt(live_message(self.abi, transaction), self._toolchain.time_limit)
        if isinstance(result, bytes):
            self.keep(transaction)
        return outcome_of(self.abi, transaction, result)

    def keep(self, transaction: Transaction) -> None:
        """For one that has succeeded in this state."""
        if mutates(self.abi, transaction):
            self._vm.keep(live_message(self.abi, transaction))

    def play_all(self, transactions: Sequence[Transaction]) -> list[Outcome]:
        """From the package's first transaction up to the first fault."""
        outcomes: list[Outcome] = []
        for transaction in transactions:
            outcomes.append(self.play(transaction))
            if outcomes[-1].fault is not None:
                break
        return [replace(outcomes[0], code_bytes=self.size), *outcomes[1:]]

    def close(self) -> None:
        self._vm.close()


Publish: TypeAlias = Callable[[Artifact, MoveAbi, str], LivePackage]


class LiveChain(_ReplayedChain):
    """Its history is replayed only to go back to a snapshot, and for a port."""

    def __init__(self, executor: Executor, publish: Publish, accounts: Accounts) -> None:
        super().__init__(executor)
        self._publish, self._accounts = publish, accounts
        self._packages: dict[str, LivePackage] = {}

    def step(self, step: Step) -> Outcome:
        if _is_port(step) or not (isinstance(step, Deploy) or step.to in self._packages):
            return super().step(step)
        if isinstance(step, Deploy):
            try:
                package = self._published(step)
            except PackageRefused as refusal:
                return unpublished(refusal)
            [outcome] = package.play_all([transaction_of(package.abi, step)])
        else:
            package = self._packages[step.to]
            outcome = package.play(transaction_of(package.abi, step))
        if outcome.failure is None and outcome.fault is None:
            self._history += ((step, outcome),)
            self._packages[package.abi.name] = package
        return outcome

    def restore(self, snapshot: object) -> None:
        before = self._history
        super().restore(snapshot)
        if self._history is before:
            return
        self.close()
        for step, _ in self._history:
            if isinstance(step, Deploy) and not _is_port(step):
                self._packages[step.name] = self._published(step)
            if package := self._packages.get(step.name if isinstance(step, Deploy) else step.to):
                package.keep(transaction_of(package.abi, step))

    def close(self) -> None:
        while self._packages:
            self._packages.popitem()[1].close()

    def _published(self, step: Deploy) -> LivePackage:
        return self._publish(step.artifact, MoveAbi(step.artifact, self._accounts, step.name), step.caller)


def _is_port(step: Step) -> bool:
    return isinstance(step, Deploy) and "executor" in step.artifact.details
