"""Reads a transaction's receipts as an outcome, whether our runtime made them or a node did."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import assert_never

from proofforge.compiler.contract import failures
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.near import deposits, vm
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.protocol import AllocatorCounters, Emitted, Outcome, Payment
from proofforge.harnesses.wire.errors import Undecodable

_COUNTERS = ("alloc.allocations", "alloc.reuses", "alloc.deallocations", "alloc.peak_bytes")


@dataclass(frozen=True)
class OutcomeReader:
    codecs: Mapping[str, NearCodec]
    """By account."""
    name_of: Callable[[str], str]
    tokens: Collection[str] = ()
    """Accounts whose logs and refunds are no part of a trace."""

    def outcome(self, codec: NearCodec, method: Method, transaction: TransactionOutcome) -> Outcome:
        cost = transaction.gas_burnt
        executions = [execution for receipt in transaction.receipts for execution in receipt.executions]
        # A trap in a later receipt would otherwise hide behind a transaction that succeeded.
        for receipt in transaction.receipts:
            if isinstance(receipt.failure, vm.Aborted):
                return Outcome(fault=receipt.failure.reason, cost=cost)
            if asked := deposits.asked_for(receipt.failure):
                lack = f"{receipt.receiver} needs {asked:,} yoctoNEAR from {receipt.predecessor}"
                return Outcome(fault=f"MissingDeposit: {lack}", cost=cost)
        returns, failure = None, None
        try:
            events, payments = self._effects(transaction)
            match transaction.result:
                case bytes(returned):
                    forwarded = isinstance(executions[0].result, int)
                    returns = codec.result(method, b"" if forwarded and method.result is None else returned)
                case vm.Panic(message):
                    failure = message
                case vm.MethodNotFound():
                    failure = failures.BAD_INPUT
                case vm.Undeliverable():
                    failure = failures.PEER_FAILED
                case vm.Aborted(reason):
                    return Outcome(fault=reason, cost=cost)
                case other:
                    assert_never(other)
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}", cost=cost)
        counted = executions[0].counters if executions else None
        counters = AllocatorCounters(*(counted.get(name, 0) for name in _COUNTERS)) if counted else None
        later = cost - sum(execution.gas_burnt for execution in transaction.receipts[0].executions)
        return Outcome(returns, events, payments, failure, cost=cost, allocator=counters, peer_cost=later)

    def _effects(self, transaction: TransactionOutcome) -> tuple[tuple[Emitted, ...], tuple[Payment, ...]]:
        events: list[Emitted] = []
        payments: list[Payment] = []
        for receipt in transaction.receipts:
            sender = self.codecs.get(receipt.predecessor)
            is_ours = sender is not None and sender.demands is not None
            is_refund = is_ours and deposits.is_refund(receipt)
            if receipt.failure is None and not is_refund:
                receiver = self.name_of(receipt.receiver)
                # A contract that another contract deployed has no interface to read its logs by.
                if receipt.receiver not in self.tokens and (codec := self.codecs.get(receipt.receiver)):
                    for execution in receipt.executions:
                        events += codec.events(execution.logs, receiver)
                is_upgrades_stake = is_ours and receipt.receiver == receipt.predecessor
                if receipt.predecessor not in self.tokens and not is_upgrades_stake:
                    transfers = (each for each in receipt.actions if isinstance(each, vm.Transfer))
                    payments += (Payment(receiver, each.deposit) for each in transfers)
        return tuple(events), tuple(payments)
