"""The stand-in's fungible assets as a wallet meets them, and the movements that their stores show."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.contract.failures import INSUFFICIENT_FUNDS
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos.vm import (
    FRAMEWORK_ADDRESS,
    FunctionId,
    MoveVm,
    Receipt,
    Storage,
    resource_key,
)
from proofforge.harnesses.protocol import (
    CreateAsset,
    Inapplicable,
    Movement,
    Outcome,
    ReadBalance,
    Transfer,
    net_movements,
)
from proofforge.harnesses.wire import bcs

_MOST: Final = 2**64 - 1
_STRUCT_TAG: Final = b"\7"
_METADATA: Final = (
    _STRUCT_TAG + FRAMEWORK_ADDRESS + bcs.text("fungible_asset") + bcs.text("Metadata") + bcs.sequence([])
)
_CREATE: Final = FunctionId(FRAMEWORK_ADDRESS, "primary_fungible_store", "create_for_harness")
_TRANSFER: Final = FunctionId(FRAMEWORK_ADDRESS, "primary_fungible_store", "transfer", (_METADATA,))
_BALANCE: Final = FunctionId(FRAMEWORK_ADDRESS, "primary_fungible_store", "balance", (_METADATA,))
_TOO_LITTLE: Final = ("fungible_asset", 0x10004)


def named_object(creator: bytes, seed: str) -> bytes:
    return hashlib.sha3_256(creator + seed.encode() + b"\xfe").digest()


@dataclass(frozen=True)
class Tokens:
    """A contract's balance is its custody's, together with any gifts to its own address."""

    vm: MoveVm
    storage: Storage
    accounts: Accounts
    issued: Mapping[str, bytes]
    custodies: Mapping[str, bytes]
    """Both are by the contract's name."""

    def address(self, token: str) -> bytes:
        return self.issued.get(token) or self.accounts.address(token)

    def create(self, step: CreateAsset) -> Outcome:
        if any(amount > _MOST for _, amount in step.balances):
            raise Inapplicable("a balance on Aptos is a u64")
        holders = bcs.sequence([self.accounts.address(holder) for holder, _ in step.balances])
        amounts = bcs.sequence([bcs.integer(amount) for _, amount in step.balances])
        args = [bcs.integer(step.decimals, 8), holders, amounts]
        return Outcome(
            fault=self.vm.transact(self.storage, step.clock, self.address(step.name), _CREATE, args).error
        )

    def transfer(self, step: Transfer) -> Outcome:
        if step.amount > _MOST:
            return Outcome(failure=INSUFFICIENT_FUNDS)
        args = [self.address(step.token), self.accounts.address(step.to), bcs.integer(step.amount)]
        receipt = self.vm.transact(
            self.storage, step.clock, self.accounts.address(step.caller), _TRANSFER, args
        )
        if receipt.abort() == _TOO_LITTLE:
            return Outcome(failure=INSUFFICIENT_FUNDS, cost=receipt.gas)
        return Outcome(fault=receipt.error, cost=receipt.gas, movements=self.movements(receipt))

    def balance(self, step: ReadBalance) -> Outcome:
        total = 0
        for holder in filter(None, (self.accounts.address(step.holder), self.custodies.get(step.holder))):
            receipt = self.vm.view(self.storage, step.clock, _BALANCE, [holder, self.address(step.token)])
            if receipt.error:
                return Outcome(fault=receipt.error)
            total += int(receipt.result)
        return Outcome(total)

    def movements(self, receipt: Receipt) -> tuple[Movement, ...]:
        return net_movements(self._changes(receipt))

    def _changes(self, receipt: Receipt) -> Iterator[tuple[str, str, int]]:
        """A store begins with its token and its balance, and the stand-in's object with its owner."""
        for write in receipt.writes:
            store = write.key[:32]
            if write.key != resource_key(store, FRAMEWORK_ADDRESS, "fungible_asset", "FungibleStore"):
                continue
            owner = self.storage.get(resource_key(store, FRAMEWORK_ADDRESS, "object", "ObjectCore"), store)[
                :32
            ]
            for sign, value in ((-1, write.previous), (1, write.value)):
                if value:
                    token, amount = value[:32], int.from_bytes(value[32:40], "little")
                    yield self._name(token, self.issued), self._name(owner, self.custodies), sign * amount

    def _name(self, address: bytes, of_contracts: Mapping[str, bytes]) -> str:
        owners = (name for name, each in of_contracts.items() if each == address)
        return next(owners, self.accounts.name(address))
