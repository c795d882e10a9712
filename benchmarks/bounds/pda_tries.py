"""Solana's costs without the luck of PDAs: what each call would cost if every first try succeeded.

The runtime does not say which addresses a program derived. So a twin of each program, which also logs
every bump that it is given, takes the same steps on a second chain. Only the bumps come from the twin.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from solders.instruction import Instruction as ChainInstruction
from solders.keypair import Keypair

from proofforge.compiler.backends.solana.assembler.elf import write_elf
from proofforge.compiler.backends.solana.cost.tariff import entry_try
from proofforge.compiler.backends.solana.syntax.parser import parse
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.pipeline import Build
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Chain,
    CreateAsset,
    Deploy,
    Executor,
    Outcome,
    ReadBalance,
    Transfer,
    Upgrade,
)
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.harnesses.solana.cluster import Receipt
from proofforge.harnesses.solana.litesvm import LiteSvmCluster, LiteSvmExecutor

PDA_TRY: Final = 1_500

_FIRST_BUMP: Final = 255
_BUMP_LOG: Final = "Program log: 0x"
_DERIVE: Final = "call sol_try_find_program_address"
_DERIVE_AND_LOG: Final = f"""
derive_and_log:
    mov64 r6, r5
    {_DERIVE}
    ldxb r1, [r6+0]
    mov64 r2, 0
    call sol_log_64_
    exit
"""
_DERIVE_ADDRESS: Final = "call derive_address\n"
_DERIVE_ADDRESS_AND_LOG: Final = f"""
derive_address_and_log:
    mov64 r6, r2
    {_DERIVE_ADDRESS}
    mov64 r7, r1
    mov64 r2, r6
    call sol_log_64_
    mov64 r1, r7
    exit
"""
"""The second number is the size of an entry's seeds, which decides the price of a try."""


class FirstTryChain(Chain):
    """`Outcome.cost` lacks the called contract's own tries after the first. Its peers' stay in."""

    def __init__(self, twins: dict[bytes, Artifact], contracts: Sequence[str]) -> None:
        self._twins = twins
        self._cluster = _RecordingCluster()
        self._real, self._twin = LiteSvmExecutor().start(contracts), SolanaChain(self._cluster, contracts)

    def deploy(self, step: Deploy) -> Outcome:
        twin = replace(step, artifact=self._twins[step.artifact.code])
        return self._without_retries(self._real.deploy(step), self._twin.deploy(twin))

    def call(self, step: Call) -> Outcome:
        return self._without_retries(self._real.call(step), self._twin.call(step))

    def upgrade(self, step: Upgrade) -> Outcome:
        self._twin.upgrade(replace(step, artifact=self._twins[step.artifact.code]))
        return self._real.upgrade(step)

    def create_asset(self, step: CreateAsset) -> Outcome:
        self._twin.create_asset(step)
        return self._real.create_asset(step)

    def transfer(self, step: Transfer) -> Outcome:
        self._twin.transfer(step)
        return self._real.transfer(step)

    def read_balance(self, step: ReadBalance) -> Outcome:
        return self._real.read_balance(step)

    def snapshot(self) -> object:
        return self._real.snapshot(), self._twin.snapshot()

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._real.restore(snapshot[0])
        self._twin.restore(snapshot[1])

    def _without_retries(self, real: Outcome, twin: Outcome) -> Outcome:
        if real.cost is None or real.fault is not None:
            return real
        if not real.agrees_with(twin):
            return replace(real, fault=f"the twin that logs its bumps did otherwise: {twin}")
        return replace(real, cost=real.cost - sum(_own_retries(self._cluster.logs)))


class FirstTryExecutor(Executor):
    """Runs the given builds, and no others."""

    def __init__(self, builds: Iterable[Build]) -> None:
        self._twins = {built.artifact.code: _logging_bumps(built) for built in builds}

    def version(self) -> str:
        return LiteSvmExecutor().version()

    def start(self, contracts: Sequence[str] = (MAIN,)) -> FirstTryChain:
        return FirstTryChain(self._twins, contracts)


class _RecordingCluster(LiteSvmCluster):
    def __init__(self) -> None:
        super().__init__()
        self.svm = self.svm.with_log_bytes_limit(None)
        self.logs: Sequence[str] = ()

    def submit(self, instructions: Sequence[ChainInstruction], payer: Keypair, commit: bool) -> Receipt:
        receipt = super().submit(instructions, payer, commit)
        self.logs = receipt.logs
        return receipt


def _logging_bumps(built: Build) -> Artifact:
    artifact = built.artifact
    text = built.output.assembly().replace(_DERIVE, "call derive_and_log") + _DERIVE_AND_LOG
    if _DERIVE_ADDRESS in text:
        text = text.replace(_DERIVE_ADDRESS, "call derive_address_and_log\n") + _DERIVE_ADDRESS_AND_LOG
    elf = write_elf(parse(text, {}), int(artifact.details["sbpf"].removeprefix("v")))
    return replace(artifact, files={**artifact.files, artifact.primary: elf})


def _own_retries(logs: Sequence[str]) -> Iterator[int]:
    """What the tries after the first cost, for each PDA."""
    depth = 0
    for line in logs:
        if line.startswith(_BUMP_LOG):
            if depth == 1:
                bump, seed_bytes = (int(each, 16) for each in line.removeprefix(_BUMP_LOG).split(",")[:2])
                yield (_FIRST_BUMP - bump) * (entry_try(seed_bytes) if seed_bytes else PDA_TRY)
        elif (verb := line.split()[2:3]) in (["invoke"], ["success"]):
            depth += 1 if verb == ["invoke"] else -1
