"""The steps that put a program on a cluster and initialise it. Each can be taken up again."""

import hmac
from collections.abc import Sequence
from functools import partial
from typing import Final

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.compiler.contract.solana_keys import contract_address
from proofforge.harnesses.nodes.deployment import Progress
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.solana.client import BATCH, Rpc
from proofforge.harnesses.nodes.solana.cluster import RpcChain, RpcCluster
from proofforge.harnesses.nodes.solana.courier import SolanaCourier
from proofforge.harnesses.protocol import Deploy, Outcome
from proofforge.harnesses.solana import loader
from proofforge.harnesses.solana.cluster import Receipt

_SLOT_SECONDS: Final = 0.4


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
        self._progress = progress
        self._objection: str | None = None

    def run(self, step: Deploy) -> Outcome:
        chain = _OwnKeyChain(self, self._key)
        if objection := chain.upload(step):
            return Outcome(fault=f"the loader refused the program: {objection}")
        program, state = chain.program(step.name), contract_address(self._program)
        self._progress.address = str(self._program)
        self._progress.details = {"programId": str(self._program), "stateAccount": str(state)}
        if (initializer := program.initializer) is None:
            return Outcome()

        def prepare() -> Signed | Outcome:
            # A node that keeps no history forgets a transaction that has landed.
            account = self.rpc.account(state) if self._courier.journal.attempts("__init__") else None
            if account and account.owner == self._program:
                return Outcome()
            self.rpc.next_slot(_SLOT_SECONDS)
            outcome = chain.invoke(program, initializer, step.args, step.caller)
            return self._rehearsed if outcome.failure is None and outcome.fault is None else outcome

        return self._courier.deliver("__init__", prepare)

    def fund(self, account: Pubkey) -> None:
        """The funds are real, and are given to nobody."""

    def submit(self, instructions: Sequence[Instruction], payer: Keypair, commit: bool) -> Receipt:
        receipt, self._rehearsed = self._courier.rehearse(instructions)
        return receipt

    def deploy_program(self, name: str, program_id: Pubkey, elf: bytes, authority: Keypair) -> str | None:
        courier, payer = self._courier, self._key.pubkey()
        if not courier.journal.attempts("close"):
            _insist(courier.deliver("buffer", partial(self._new_buffer, len(elf))))
            self._progress.details["buffer"] = str(self._buffer)
            self._fill(elf)
            outcome = courier.deliver("program", partial(self._new_program, len(elf)))
            if self._objection is None:
                _insist(outcome)
                return None
        close = [loader.close_buffer(self._buffer, payer, payer)]
        _insist(courier.deliver("close", lambda: self._signed(close) if self._has_buffer() else Outcome()))
        courier.journal.discard()
        self._progress.details.clear()
        return f"{self._objection or 'so an earlier run found'}; the buffer's rent is back with {payer}"

    def _has_buffer(self) -> bool:
        return self.rpc.account(self._buffer) is not None

    def _new_buffer(self, size: int) -> Signed | Outcome:
        if self._has_buffer():
            return Outcome()
        rpc, payer = self.rpc, self._key.pubkey()
        # The loader hands the buffer's rent on to the program's data, so it is paid only once.
        rent = rpc.rent(loader.PROGRAM_DATA_HEADER_BYTES + size)
        if (balance := rpc.balance(payer)) < (total := rent + rpc.rent(loader.PROGRAM_BYTES)):
            raise NodeError(f"{payer} has {balance:,} lamports, and the rent alone is {total:,}")
        create = loader.create_account(payer, self._buffer, loader.BUFFER_HEADER_BYTES + size, rent)
        return self._signed([create, loader.initialize_buffer(self._buffer, payer)])

    def _fill(self, elf: bytes) -> None:
        writes = list(enumerate(loader.writes(self._buffer, self._key.pubkey(), elf)))
        for start in range(0, len(writes), BATCH):
            steps = {
                f"write {at}": partial(self._signed, [each]) for at, each in writes[start : start + BATCH]
            }
            _insist(self._courier.deliver_all(steps))
            attempts = self._courier.journal.attempts
            self._progress.unlisted.update(each.hash for step in steps for each in attempts(step))

    def _new_program(self, size: int) -> Signed | Outcome:
        if (account := self.rpc.account(self._program)) and account.executable:
            return Outcome()
        payer, rent = self._key.pubkey(), self.rpc.rent(loader.PROGRAM_BYTES)
        create = loader.create_account(payer, self._program, loader.PROGRAM_BYTES, rent)
        finish = loader.deploy(payer, self._program, self._buffer, payer, size)
        receipt, signed = self._courier.rehearse([create, finish])
        if receipt.error is None:
            return signed
        # A custom code is the system program's, for a lack of funds, which a later run may not have.
        if receipt.instruction_error is not None and receipt.custom_code is None:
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


def _insist(outcome: Outcome) -> None:
    if outcome.fault is not None:
        raise NodeError(outcome.fault)
