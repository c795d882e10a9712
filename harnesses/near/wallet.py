"""What a wallet does with NEP-141 tokens. It speaks only the standards to them, so any token will do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final

from proofforge.compiler.contract import failures
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.near import deposits, vm
from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near.codec import NearCodec, notices
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.wire.errors import Undecodable, brief
from proofforge.harnesses.wire.json_values import compact, parse

UNCHECKED: Final[Mapping[str, str]] = {
    "Registration with NEP-141 tokens": (
        "the executor registers holders, funds the storage that a payment adds, and claims what a `send` "
        "left owed; on a network somebody must do each"
    )
}
"""What a `Wallet` does unasked, for reports."""


@dataclass(frozen=True)
class Wallet:
    """All names are accounts. Its methods raise `Undecodable` where a token does not keep to the standard."""

    transact: Callable[[str, str, vm.FunctionCall], TransactionOutcome]
    view: Callable[[str, str, bytes], TransactionOutcome]

    def send(self, signer: str, receiver: str, method: str, deposit: int, **args: Json) -> TransactionOutcome:
        return self.transact(signer, receiver, vm.FunctionCall(method, compact(args), deposit, near.MAX_GAS))

    def balance(self, token: str, holder: str) -> int:
        return _amount(self._ask(token, "ft_balance_of", account_id=holder))

    def register(self, signer: str, token: str, holder: str) -> None:
        """A token without NEP-145 needs nothing."""
        known = self.view(token, "storage_balance_of", compact({"account_id": holder})).result
        if isinstance(known, bytes) and parse(known) is None:
            bounds = self._ask(token, "storage_balance_bounds")
            least = _amount(bounds.get("min") if isinstance(bounds, dict) else bounds)
            self.send(signer, token, "storage_deposit", least, account_id=holder, registration_only=True)

    def transfer(self, signer: str, token: str, to: str, amount: int) -> TransactionOutcome:
        self.register(signer, token, to)
        sent = self.send(signer, token, "ft_transfer", 1, receiver_id=to, amount=str(amount))
        return sent if isinstance(sent.result, bytes) else self._refused(sent, signer, token, amount)

    def pay(
        self, signer: str, token: str, contract: str, amount: int, message: str, codec: NearCodec
    ) -> TransactionOutcome:
        """As if the entry had been called: its receipt comes first, and has the result."""
        self.register(signer, token, contract)
        for may_top_up in (True, False):
            sent = self.send(
                signer, token, "ft_transfer_call", 1, receiver_id=contract, amount=str(amount), msg=message
            )
            entry = next((r for r in sent.receipts if (r.predecessor, r.receiver) == (token, contract)), None)
            if entry is None:
                return self._refused(sent, signer, token, amount)
            if not (may_top_up and (asked := deposits.asked_for(entry.failure))):
                break
            self.send(signer, contract, "storage_deposit", asked + codec.least_storage_deposit)
        assert entry
        results = [compact(data) for each in entry.executions for data in notices(each.logs, "result")]
        others = (receipt for receipt in sent.receipts if receipt is not entry)
        return TransactionOutcome(entry.failure or b"".join(results), (entry, *others))

    def claim(self, signer: str, contract: str, token: str, to: str) -> TransactionOutcome:
        self.register(signer, token, to)
        return self.send(signer, contract, "claim_owed", 1, token_id=token, account_id=to)

    def _refused(self, sent: TransactionOutcome, signer: str, token: str, amount: int) -> TransactionOutcome:
        """The standard leaves the wording of a failure to each token."""
        if isinstance(sent.result, vm.Aborted):
            return sent
        lacks = self.balance(token, signer) < amount
        return replace(sent, result=vm.Panic(failures.INSUFFICIENT_FUNDS if lacks else failures.PEER_FAILED))

    def _ask(self, token: str, method: str, **args: Json) -> Json:
        answer = self.view(token, method, compact(args)).result
        if not isinstance(answer, bytes):
            raise Undecodable(f"`{method}` of the token {token} failed: {answer}")
        return parse(answer)


def left_owed(transaction: TransactionOutcome) -> Iterator[tuple[str, str, str]]:
    """The contract, the token and the recipient of each transfer that was not delivered."""
    for receipt in (each for each in transaction.receipts if each.failure is None):
        for execution in receipt.executions:
            for owed in notices(execution.logs, "owed"):
                yield receipt.receiver, owed["token_id"], owed["account_id"]


def _amount(written: Json) -> int:
    if not (isinstance(written, str) and written.isascii() and written.isdigit()):
        raise Undecodable(f"a token gave {brief(compact(written))} for an amount")
    return int(written)
