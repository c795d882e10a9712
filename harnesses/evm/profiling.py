"""Charges each opcode that py-evm runs to a place in the source, by the artifacts' `sourceMap`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from eth.abc import ComputationAPI
from eth.vm.forks.prague.computation import PragueComputation

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Receipt, Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import Call, Deploy, Step, ends_run

Place = tuple[str, str]
"""An artifact's key and a source position of its map, or else no key and one of the following."""

DISPATCH: Final = ("", "finding the entrypoint")
UNMAPPED: Final = ("", "code that has no source map, such as a proxy or another's token")
TRANSACTION: Final = ("", "the transaction's base cost and calldata, less refunds")

_RUNTIME = "contract.bin-runtime"


def profile(steps: Sequence[Step], artifacts: Mapping[str, Artifact]) -> Counter[Place]:
    """The gas of all the calls, whose costs it adds up to. Other steps are left out."""
    machine, gas = _ProfilingMachine(), Counter[Place]()
    for key, artifact in artifacts.items():
        machine.learn(key, artifact)
    chain = EvmChain(machine, [step.name for step in steps if isinstance(step, Deploy)])
    for step in steps:
        machine.transactions.clear()
        outcome = chain.step(step)
        if isinstance(step, Call):
            # A wallet may send others around it, such as a token's approval.
            gas.update(next((each for each in machine.transactions if each.total() == outcome.cost), {}))
        if ends_run(step, outcome):
            break
    return gas


class _ProfilingMachine(PyEvmMachine):
    def __init__(self) -> None:
        super().__init__()
        self.transactions: list[Counter[Place]] = []
        self._gas: Counter[Place] = Counter()
        self._maps: dict[bytes, dict[int, Place]] = {}
        self._places: dict[ComputationAPI, Place] = {}
        self._charged = 0
        metered = {code: _Metered(self._run, logic) for code, logic in PragueComputation.opcodes.items()}

        class Profiled(PragueComputation):
            opcodes: Any = metered

        self.state.computation_class = Profiled

    def learn(self, key: str, artifact: Artifact) -> None:
        stretches = [entry for entry in artifact.metadata.get("sourceMap", ()) if "end" in entry]
        if stretches and _RUNTIME in artifact.files:
            self._maps[bytes.fromhex(artifact.files[_RUNTIME].decode())] = {
                offset: (key, entry["source"])
                for entry in stretches
                for offset in range(entry["position"], entry["end"])
            }

    def transact(self, transaction: Transaction) -> Receipt:
        self._charged, self._places, self._gas = 0, {}, Counter()
        receipt = super().transact(transaction)
        self._gas[TRANSACTION] += (receipt.gas or 0) - self._charged
        self.transactions.append(self._gas.copy())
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
            self._gas[place] += own


class _Metered:
    def __init__(self, run: Callable[[Any, ComputationAPI], None], logic: Any) -> None:
        self._run, self._logic = run, logic
        self.mnemonic = getattr(logic, "mnemonic", "")

    def __call__(self, computation: ComputationAPI) -> None:
        self._run(self._logic, computation)
