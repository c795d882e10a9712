"""CosmWasm's embedded executors. They share the bank, wasmd's rules and the codec, and differ in the VM."""

from collections.abc import Sequence
from importlib.metadata import version

from proofforge.harnesses.cosmwasm.chain import CosmWasmChain
from proofforge.harnesses.cosmwasm.host.wasmtime_vm import WasmtimeVm
from proofforge.harnesses.cosmwasm.wasmvm import Wasmvm
from proofforge.harnesses.protocol import MAIN, Executor


class WasmtimeExecutor(Executor):
    def version(self) -> str:
        return f"ProofForge's CosmWasm host on wasmtime {version('wasmtime')}"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> CosmWasmChain:
        return CosmWasmChain(WasmtimeVm(), contracts)


class WasmvmExecutor(Executor):
    def __init__(self) -> None:
        self.machine = Wasmvm()

    def version(self) -> str:
        return "wasmvm 3.0.10, with ProofForge's bank and event rules"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> CosmWasmChain:
        return CosmWasmChain(self.machine, contracts)

    def close(self) -> None:
        self.machine.close()
