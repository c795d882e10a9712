"""NEAR's embedded executors. They share accounts, receipts and the codec, and differ in the VM."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from proofforge.harnesses.near.chain import NearChain
from proofforge.harnesses.near.host.wasmtime_vm import WasmtimeVm
from proofforge.harnesses.near.runner_vm import RunnerVm
from proofforge.harnesses.near.vm import Vm
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Deploy, Executor, Outcome, Step


class _NearExecutor(Executor):
    machine: Vm
    _planned_deployers: Mapping[str, str] = {}

    def start(self, contracts: Sequence[str] = (MAIN,)) -> NearChain:
        return NearChain(
            self.machine, {name: self._planned_deployers.get(name, DEPLOYER) for name in contracts}
        )

    def run(self, steps: Sequence[Step], predictions: Sequence[Outcome] = ()) -> list[Outcome]:
        self._planned_deployers = {step.name: step.caller for step in steps if isinstance(step, Deploy)}
        try:
            return super().run(steps, predictions)
        finally:
            self._planned_deployers = {}


class WasmtimeExecutor(_NearExecutor):
    def __init__(self) -> None:
        self.machine = WasmtimeVm()

    def version(self) -> str:
        return f"ProofForge's NEAR host (protocol 86) on wasmtime {version('wasmtime')}"


class RunnerExecutor(_NearExecutor):
    machine: RunnerVm

    def __init__(self) -> None:
        self.machine = RunnerVm()

    def version(self) -> str:
        return "near-vm-runner 0.37.4 (protocol 86), with ProofForge's accounts and receipts"

    def close(self) -> None:
        self.machine.close()
