"""The steps that put a program on a cluster and initialise it. Each can be taken up again."""

import hmac
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.solana_keys import contract_address
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.nodes.deployment import Progress
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.solana.client import BATCH, Rpc
from proofforge.harnesses.nodes.solana.cluster import RpcChain, RpcCluster
from proofforge.harnesses.nodes.solana.courier import SolanaCourier
from proofforge.harnesses.protocol import Deploy, Outcome
from proofforge.harnesses.solana import loader
from proofforge.harnesses.solana.cluster import Receipt
from proofforge.harnesses.solana.program import Program

SLOT_SECONDS: Final = 0.4

_SHORT_OF_LAMPORTS: Final = 1
"""The System program's error. It is the one objection that a later run may not meet."""


class Installation(RpcCluster):
    """A cluster that takes its time over a program, and only simulates what is submitted."""

    def __init__(self, rpc: Rpc, key: Keypair, journal: Journal, price: int, progress: Progress) -> None:
        # They follow from the payer's key, so a later run has them and the journal holds no secret.
        program, buffer = (
            Keypair.from_seed(hmac.digest(key.secret(), f"{role} {journal.contents.salt}".encode(), "sha256"))
            for role in ("program", "buffer")
        )
        super().__init__(rpc, key, lambda _: program)
        self._key, self._program, self._buffer = key, program.pubkey(), buffer.pubkey()
        self._courier = SolanaCourier(journal, rpc, [key, program, buffer], price)
        self._chain = _OwnKeyChain(self, key)
        self._progress = progress
        self._objection: str | None = None

    def run(self, step: Deploy) -> Outcome:
        chain = self._chain
        if objection := chain.upload(step):
            return Outcome(fault=f"the loader refused the program: {objection}")
        program, state = chain.program(step.name), contract_address(self._program)
        self._progress.address = str(self._program)
        self._progress.details = {"programId": str(self._program), "stateAccount": str(state)}
        if mint := chain.assets.mints.get(step.name):
            self._progress.details["mint"] = str(mint)
        if program.initializer is None:
            return Outcome()
        return self._invoke(
            "__init__",
            program,
            program.initializer,
            chain.bindings(step),
            lambda: self.account(state).owner == self._program,
        )

    def _invoke(
        self, step: str, program: Program, method: Method, args: Sequence[Value], is_done: Callable[[], bool]
    ) -> Outcome:
        def prepare() -> Signed | Outcome:
            # A node that keeps no history forgets a transaction that has landed.
            if self._courier.journal.attempts(step) and is_done():
                return Outcome()
            self.rpc.next_slot(SLOT_SECONDS)
            outcome = self._chain.invoke(program, method, args, self._progress.deployer)
            return self._rehearsed if outcome.failure is None and outcome.fault is None else outcome

        return self._courier.deliver(step, prepare)

    def fund(self, account: Pubkey) -> None:
        """The funds are real, and are given to nobody."""

    def submit(self, instructions: Sequence[Instruction], payer: Keypair, commit: bool) -> Receipt:
        receipt, self._rehearsed = self._courier.rehearse(instructions)
        return receipt

    def deploy_program(self, name: str, program_id: Pubkey, elf: bytes, authority: Keypair) -> str | None:
        if not self._courier.journal.attempts("close"):
            self._write_buffer(elf)
            outcome = self._courier.deliver("program", partial(self._new_program, len(elf)))
            if self._objection is None:
                insist(outcome)
                return None
        return self._give_up()

    def _give_up(self) -> str:
        courier, payer = self._courier, self._key.pubkey()
        close = [loader.close_buffer(self._buffer, payer, payer)]
        insist(courier.deliver("close", lambda: self._signed(close) if self._has_buffer() else Outcome()))
        courier.journal.discard()
        self._progress.details.pop("buffer", None)
        return f"{self._objection or 'so an earlier run found'}; the buffer's rent is back with {payer}"

    def _has_buffer(self) -> bool:
        return self.account(self._buffer).owner == loader.UPGRADEABLE_LOADER

    def _new_buffer(self, size: int) -> Signed | Outcome:
        if self._has_buffer():
            return Outcome()
        rpc, payer = self.rpc, self._key.pubkey()
        # The loader hands the buffer's rent on to the program's data, so it is paid only once.
        rent = rpc.rent(loader.PROGRAM_DATA_HEADER_BYTES + size)
        if (balance := rpc.balance(payer)) < (total := rent + rpc.rent(loader.PROGRAM_BYTES)):
            raise NodeError(f"{payer} has {balance:,} lamports, and the rent alone is {total:,}")
        create = loader.create_account(payer, self._buffer, loader.BUFFER_HEADER_BYTES + size, rent)
        return self._signed([*create, loader.initialize_buffer(self._buffer, payer)])

    def _write_buffer(self, elf: bytes, prefix: str = "") -> None:
        insist(self._courier.deliver(f"{prefix}buffer", partial(self._new_buffer, len(elf))))
        self._progress.details["buffer"] = str(self._buffer)
        writes = list(enumerate(loader.writes(self._buffer, self._key.pubkey(), elf)))
        for start in range(0, len(writes), BATCH):
            steps = {
                f"{prefix}write {at}": partial(self._signed, [each])
                for at, each in writes[start : start + BATCH]
            }
            insist(self._courier.deliver_all(steps))
            attempts = self._courier.journal.attempts
            self._progress.unlisted.update(each.hash for step in steps for each in attempts(step))

    def _new_program(self, size: int) -> Signed | Outcome:
        if (account := self.rpc.account(self._program)) and account.executable:
            return Outcome()
        payer, rent = self._key.pubkey(), self.rpc.rent(loader.PROGRAM_BYTES)
        create = loader.create_account(payer, self._program, loader.PROGRAM_BYTES, rent)
        finish = loader.deploy(payer, self._program, self._buffer, payer, size)
        return self._ask_loader([*create, finish])

    def _ask_loader(self, instructions: Sequence[Instruction]) -> Signed | Outcome:
        receipt, signed = self._courier.rehearse(instructions)
        if receipt.error is None:
            return signed
        if receipt.instruction_error is not None and receipt.custom_code != _SHORT_OF_LAMPORTS:
            self._objection = loader.objection(receipt)
        return Outcome(fault=loader.objection(receipt))

    def _signed(self, instructions: Sequence[Instruction]) -> Signed | Outcome:
        receipt, signed = self._courier.rehearse(instructions)
        return signed if receipt.error is None else Outcome(fault=loader.objection(receipt))


class _OwnKeyChain(RpcChain):
    def __init__(self, cluster: RpcCluster, key: Keypair) -> None:
        super().__init__(cluster)
        self._key = key

    def signer(self, actor: str) -> Keypair:
        return self._key


def insist(outcome: Outcome) -> None:
    if outcome.fault is not None:
        raise NodeError(outcome.fault)
