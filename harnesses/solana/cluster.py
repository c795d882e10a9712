"""What a VM or a node must offer, and what it says about a transaction."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from solders.account import Account
from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey
from solders.transaction_status import (
    InstructionErrorCustom,
    InstructionErrorFieldless,
    TransactionErrorInstructionError,
    TransactionErrorInsufficientFundsForRent,
)

from proofforge.harnesses.protocol import Clock, Inapplicable
from proofforge.harnesses.solana.payments import Move


@dataclass(frozen=True)
class Receipt:
    logs: Sequence[str]
    cost: int
    error: object = None
    """A transaction error of solders, or text."""
    return_data: tuple[Pubkey, bytes] | None = None
    moves: Sequence[Move] = ()
    inner: Sequence[bytes] = ()
    """The data of each instruction that a program invoked, in order."""

    @property
    def instruction_error(self) -> object:
        return self.error.err if isinstance(self.error, TransactionErrorInstructionError) else None

    @property
    def custom_code(self) -> int | None:
        error = self.instruction_error
        return error.code if isinstance(error, InstructionErrorCustom) else None

    @property
    def trapped(self) -> bool:
        """The runtime reports running out of compute units as it does most other traps."""
        return self.instruction_error in (
            InstructionErrorFieldless.ComputationalBudgetExceeded,
            InstructionErrorFieldless.ProgramFailedToComplete,
        )

    @property
    def short_of_rent(self) -> bool:
        return isinstance(self.error, TransactionErrorInsufficientFundsForRent)

    @property
    def lacks_authority(self) -> bool:
        return self.instruction_error == InstructionErrorFieldless.IncorrectAuthority

    @property
    def reentered(self) -> bool:
        return self.instruction_error == InstructionErrorFieldless.ReentrancyNotAllowed


class Cluster(ABC):
    needs_keys: ClassVar[bool] = True
    """Whether a program's id and every signer must have a private key."""

    @abstractmethod
    def fund(self, account: Pubkey) -> None:
        """Makes sure that the account can pay fees and rent."""

    @abstractmethod
    def set_clock(self, clock: Clock) -> None: ...

    @abstractmethod
    def deploy_program(self, name: str, program_id: Pubkey, elf: bytes, authority: Keypair) -> str | None:
        """Gives the loader's objection, if it has one. The id's key is `addresses.program_keypair(name)`."""

    @abstractmethod
    def submit(self, instructions: Sequence[Instruction], payer: Keypair, commit: bool) -> Receipt:
        """Runs a transaction that only the payer signs. A failure changes nothing but the payer's balance."""

    @abstractmethod
    def change_program(self, program: Pubkey, instruction: Instruction, payer: Keypair) -> Receipt:
        """Submits one of the loader's, which takes a slot to itself. The program can be called afterwards."""

    @abstractmethod
    def account(self, key: Pubkey) -> Account:
        """An empty one if there is none."""

    @abstractmethod
    def rent(self, size: int) -> int:
        """The lamports that exempt an account of that size."""

    def set_up(self, instructions: Sequence[Instruction], payer: Keypair, what: str) -> None:
        """A transaction that must succeed, and is no part of a step's cost."""
        receipt = self.submit(instructions, payer, commit=True)
        if receipt.error is not None:
            raise Inapplicable(f"cannot set up `{what}`: {' '.join(receipt.logs[-1:]) or receipt.error}")

    def owned_by(self, program: Pubkey) -> dict[Pubkey, bytes]:
        """The data of each of its accounts."""
        raise Inapplicable("this executor does not read storage")

    def snapshot(self) -> object:
        raise Inapplicable("this executor takes no snapshots")

    def restore(self, snapshot: object) -> None:
        raise Inapplicable("this executor takes no snapshots")

    def close(self) -> None:  # noqa: B027 (most clusters hold nothing)
        """Frees what the cluster holds."""
