"""The steps that swap a deployed program's code and migrate its state. Each can be taken up again."""

from collections.abc import Callable
from functools import partial
from typing import Final

from solders.account import Account
from solders.instruction import Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import failures
from proofforge.compiler.contract.solana_keys import contract_address
from proofforge.harnesses.nodes.deployment import Recorded
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.journal import Signed
from proofforge.harnesses.nodes.solana.installation import SLOT_SECONDS, Installation, insist
from proofforge.harnesses.protocol import Outcome, Upgrade
from proofforge.harnesses.solana import loader
from proofforge.harnesses.storage.layout import layout_of

_NEW, _OLD = "", "old "
"""What the journal's steps start with, for the new code and for the way back."""
_VERSION_BYTES: Final = 8


class Replacement(Installation):
    """No simulation can run code before it is in place. So if the migration fails, the old code goes back."""

    def upgrade(self, old: Recorded, step: Upgrade) -> Outcome:
        self._program, journal = Pubkey.from_string(old.address), self._courier.journal
        # New code over the old state locks the contract, so that is taken up even if the journal is gone.
        unfinished = journal.attempts(f"{_NEW}swap") or not self._has_state_of(step.artifact)
        swapped = unfinished and self._runs(step.artifact)
        if not (swapped or self._runs(old.artifact)):
            raise NodeError(f"the program at {old.address} does not run the build that the record names")
        if not self._data().data[loader.AUTHORITY_AT :].startswith(b"\1" + bytes(self._key.pubkey())):
            return Outcome(failure=failures.NOT_DEPLOYER)
        if journal.attempts(f"{_OLD}buffer"):
            outcome = Outcome(fault="the migration failed in an earlier run, and the old code is back")
        elif objection := self._swap(_NEW, step.artifact):
            return Outcome(fault=f"the loader refused the program: {objection}")
        else:
            self._progress.address = old.address
            outcome = self._migrate(step)
            if self._has_state_of(step.artifact):
                return Outcome()
            if outcome.failure is None and outcome.fault is None:
                raise NodeError("the migration has landed, but the node does not show its state yet")
        if objection := self._swap(_OLD, old.artifact):
            raise NodeError(f"the migration failed, and the loader refused the old code: {objection}")
        self._progress.address = None
        journal.discard()
        return outcome

    def _migrate(self, step: Upgrade) -> Outcome:
        self._chain.book.program(step.name, self._program)
        program = self._chain.register(step, self._program)
        assert program.migration
        is_done = partial(self._has_state_of, step.artifact)
        return self._invoke("migration", program, program.migration, step.args, is_done)

    def _swap(self, prefix: str, artifact: Artifact) -> str | None:
        """Gives the loader's objection, if it has one."""
        payer, size = self._key.pubkey(), len(artifact.code)
        if not self._courier.journal.attempts("close"):
            if self._runs(artifact):
                return None
            self._write_buffer(artifact.code, prefix)
            steps: dict[str, Callable[[], Instruction | None]] = {
                "extend": lambda: loader.extension(self._program, self._data(), size, payer),
                "swap": lambda: (
                    None if self._runs(artifact) else loader.upgrade(self._program, self._buffer, payer)
                ),
            }
            for name, wanted in steps.items():
                outcome = self._courier.deliver(prefix + name, partial(self._change, wanted))
                if self._objection is not None:
                    break
                insist(outcome)
            else:
                del self._progress.details["buffer"]
                return None
        return self._give_up()

    def _change(self, wanted: Callable[[], Instruction | None]) -> Signed | Outcome:
        if (instruction := wanted()) is None:
            return Outcome()
        self.rpc.next_slot(SLOT_SECONDS)  # The loader changes a program once in a slot.
        return self._ask_loader([instruction])

    def _data(self) -> Account:
        return self.account(loader.data_address(self._program))

    def _runs(self, artifact: Artifact) -> bool:
        """Zeros follow the code."""
        code = self._data().data[loader.PROGRAM_DATA_HEADER_BYTES :]
        return code.rstrip(b"\0") == artifact.code.rstrip(b"\0")

    def _has_state_of(self, artifact: Artifact) -> bool:
        [at] = (each.at("offset") for each in layout_of(artifact) if each.name == ".version")
        stored = self.account(contract_address(self._program)).data[at : at + _VERSION_BYTES]
        return stored == int(artifact.metadata["upgrades"]["tag"]).to_bytes(_VERSION_BYTES, "little")
