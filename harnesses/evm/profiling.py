"""Charges each opcode that py-evm runs to a place in the source, by the artifacts' `sourceMap`."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Final

from eth.abc import ComputationAPI
from eth.vm.forks.prague.computation import PragueComputation

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.evm.chain import EvmChain, Receipt, Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import Call, Deploy, Step, ends_run

Place = tuple[str, str]
"""A contract's name and a source position of its map, or else no name and one of the following."""

DISPATCH: Final = ("", "finding the entrypoint")
UNMAPPED: Final = ("", "code that has no source map")
TRANSACTION: Final = ("", "the transaction's base cost and calldata, less refunds")

_RUNTIME = "contract.bin-runtime"


def profile(steps: Sequence[Step]) -> Counter[Place]:
    """The gas of all the calls, whose costs it adds up to. Deployments are left out."""
    machine = _ProfilingMachine()
    chain = EvmChain(machine, [step.name for step in steps if isinstance(step, Deploy)])
    for step in steps:
        if artifact := getattr(step, "artifact", None):
            machine.learn(getattr(step, "name", ""), artifact)
        machine.is_counting = isinstance(step, Call)
        if ends_run(step, chain.step(step)):
            break
    return machine.gas


class _ProfilingMachine(PyEvmMachine):
    def __init__(self) -> None:
        super().__init__()
        self.gas: Counter[Place] = Counter()
        self.is_counting = False
        self._maps: dict[bytes, dict[int, Place]] = {}
        self._places: dict[ComputationAPI, Place] = {}
        self._charged = 0
        metered = {code: _Metered(self._run, logic) for code, logic in PragueComputation.opcodes.items()}
        self.state.computation_class = type("Profiled", (PragueComputation,), {"opcodes": metered})

    def learn(self, name: str, artifact: Artifact) -> None:
        stretches = [entry for entry in artifact.metadata.get("sourceMap", ()) if "end" in entry]
        if stretches and _RUNTIME in artifact.files:
            self._maps[bytes.fromhex(artifact.files[_RUNTIME].decode())] = {
                offset: (name, entry["source"])
                for entry in stretches
                for offset in range(entry["position"], entry["end"])
            }

    def transact(self, transaction: Transaction) -> Receipt:
        self._charged, self._places = 0, {}
        receipt = super().transact(transaction)
        if self.is_counting:
            self.gas[TRANSACTION] += (receipt.gas or 0) - self._charged
        return receipt

    def _run(self, logic: Callable[..., None], computation: ComputationAPI) -> None:
        """A shared routine is in no stretch of the map, so it is charged to the line that called it."""
        places = self._maps.get(computation.msg.code)
        place = UNMAPPED
        if places is not None:
            latest = self._places.get(computation, DISPATCH)
            place = self._places[computation] = places.get(computation.code.program_counter - 1, latest)
        meter = computation.get_gas_meter()
        left, charged = meter.gas_remaining, self._charged
        try:
            logic(computation=computation)
        finally:
            own = left - meter.gas_remaining - (self._charged - charged)  # less what a callee's opcodes took
            self._charged += own
            if self.is_counting:
                self.gas[place] += own


class _Metered:
    def __init__(self, run: Callable[[Any, ComputationAPI], None], logic: Any) -> None:
        self._run, self._logic = run, logic
        self.mnemonic = getattr(logic, "mnemonic", "")

    def __call__(self, computation: ComputationAPI) -> None:
        self._run(self._logic, computation)
