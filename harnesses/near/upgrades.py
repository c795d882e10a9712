"""The two transactions that can replace a contract's code, and migrate in the same receipt."""

from dataclasses import dataclass, replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import failures
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near import vm
from proofforge.harnesses.near.runtime import TransactionOutcome

MIGRATION: Final = Method("migrate_state", ())


@dataclass(frozen=True)
class Change:
    old: Artifact
    new: Artifact
    arguments: bytes
    gas: int = near.MAX_GAS

    @property
    def stake(self) -> int:
        """For all that the account can grow by. What it holds beyond its stake may be its users'."""
        stored: int = self.new.details["migrationStorageBytes"]
        return (max(len(self.new.code) - len(self.old.code), 0) + stored) * near.STAKE_PER_BYTE

    def by_deployer(self) -> vm.FunctionCall:
        written = len(self.arguments).to_bytes(4, "little") + self.arguments + self.new.code
        return vm.FunctionCall("upgrade_code", written, self.stake, self.gas)

    def by_key(self) -> tuple[vm.KeylessAction, ...]:
        """The account signs this itself, once it has the stake."""
        return vm.DeployContract(self.new.code), vm.FunctionCall(MIGRATION.name, self.arguments, 0, self.gas)


def named(transaction: TransactionOutcome) -> TransactionOutcome:
    """With the language's name for NEAR's own refusal of a stranger's code."""
    result = transaction.result
    is_stranger = isinstance(result, vm.Undeliverable) and "ActorNoPermission" in result.reason
    return replace(transaction, result=vm.Panic(failures.NOT_DEPLOYER)) if is_stranger else transaction
