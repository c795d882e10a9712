"""NEAR's embedded executors. They share accounts, receipts and the codec, and differ in the VM."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from proofforge.harnesses.near import wallet
from proofforge.harnesses.near.chain import NearChain
from proofforge.harnesses.near.host.wasmtime_vm import WasmtimeVm
from proofforge.harnesses.near.runner_vm import RunnerVm
from proofforge.harnesses.near.vm import Vm
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Executor, Step, deployments_in


class _NearExecutor(Executor):
    machine: Vm

    def unchecked_with_assets(self) -> Mapping[str, str]:
        return wallet.UNCHECKED

    def start(self, contracts: Sequence[str] = (MAIN,)) -> NearChain:
        return self._chain(dict.fromkeys(contracts, DEPLOYER))

    def start_for(self, steps: Sequence[Step]) -> NearChain:
        return self._chain({step.name: step.caller for step in deployments_in(steps)})

    def _chain(self, deployers: Mapping[str, str]) -> NearChain:
        return NearChain(self.machine, deployers)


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
