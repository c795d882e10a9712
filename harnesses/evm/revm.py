"""revm, through pyrevm.

pyrevm never ends a transaction, so slots stay warm and its gas is not a chain's: no cost is reported.
"""

import contextlib
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from eth_hash.auto import keccak
from pyrevm import EVM, AccountInfo, BlockEnv

from proofforge.harnesses.evm.chain import GAS_LIMIT, EvmChain, Machine, Receipt, Transaction
from proofforge.harnesses.evm.codec import Log
from proofforge.harnesses.protocol import MAIN, Chain, Clock, Executor

_REVERT = re.compile(r"Revert \{ gas_used: \d+, output: 0x([0-9a-f]*) \}")
_MAX_CODE_BYTES = 24_576
_CALL = 0xF1


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _History:
    """A snapshot is the transactions that led to it, since pyrevm's own can be restored only once."""

    transaction: Transaction
    earlier: "_History | None"


class RevmMachine(Machine):
    def __init__(self) -> None:
        self.restore(None)

    def snapshot(self) -> object:
        return self._history

    def restore(self, snapshot: object) -> None:
        self._evm = EVM(gas_limit=GAS_LIMIT, spec_id="CANCUN")
        self._clock: Clock | None = None
        self._contracts: list[str] = []
        self._has_funds = False
        self._history: _History | None = None
        transactions = []
        while isinstance(snapshot, _History):
            transactions.append(snapshot.transaction)
            snapshot = snapshot.earlier
        for transaction in reversed(transactions):
            self.transact(transaction)

    def transact(self, transaction: Transaction) -> Receipt:
        evm, clock = self._evm, transaction.clock
        if clock != self._clock:
            self._clock = clock
            block = BlockEnv(
                number=clock.height, timestamp=clock.time, prevrandao=bytes(32), excess_blob_gas=0
            )
            evm.set_block_env(block)
        if transaction.value:
            self._has_funds = True
            sender = _hex(transaction.sender)
            evm.set_balance(sender, max(evm.get_balance(sender), transaction.value))
        receipt = self._create(transaction) if transaction.creates else self._call(transaction)
        if not receipt.reverted and receipt.halt is None:
            self._history = _History(transaction, self._history)
        return receipt

    def _create(self, transaction: Transaction) -> Receipt:
        """The deployment's code runs at the chosen address, which a CREATE would not let us choose."""
        address = _hex(transaction.to)
        self._set_code(address, transaction.data)
        receipt = self._run(transaction, b"")
        if len(receipt.output) > _MAX_CODE_BYTES and not receipt.reverted:
            receipt = Receipt(halt="the deployed code is too large")
        if receipt.reverted or receipt.halt is not None:
            self._set_code(address, b"")
            return receipt
        self._set_code(address, receipt.output)
        self._contracts.append(address)
        return replace(receipt, created=transaction.to)

    def _set_code(self, address: str, code: bytes) -> None:
        balance = self._evm.get_balance(address)
        self._evm.insert_account_info(address, AccountInfo(nonce=1, code_hash=keccak(code), code=code))
        self._evm.set_balance(address, balance)

    def _call(self, transaction: Transaction) -> Receipt:
        if not self._has_funds:
            return self._run(transaction, transaction.data)
        # Balances show whether anything was paid. Only then does the call run again, traced, for the order.
        evm, to = self._evm, _hex(transaction.to)
        unpaid = [
            evm.get_balance(address) + transaction.value * (address == to) for address in self._contracts
        ]
        checkpoint = evm.snapshot()
        receipt = self._run(transaction, transaction.data)
        if (
            receipt.reverted
            or receipt.halt
            or unpaid == [evm.get_balance(address) for address in self._contracts]
        ):
            evm.commit()
            return receipt
        evm.revert(checkpoint)
        evm.tracing = True  # type: ignore[misc]
        with contextlib.redirect_stdout(io.StringIO()) as trace:
            receipt = self._run(transaction, transaction.data)
        evm.tracing = False  # type: ignore[misc]
        return replace(receipt, transfers=_transfers(trace.getvalue().splitlines()))

    def _run(self, transaction: Transaction, data: bytes) -> Receipt:
        evm = self._evm
        evm.reset_transient_storage()
        try:
            output = evm.message_call(_hex(transaction.sender), _hex(transaction.to), data, transaction.value)
        except RuntimeError as error:
            if reverted := _REVERT.fullmatch(str(error)):
                return Receipt(bytes.fromhex(reverted[1]), reverted=True)
            return Receipt(halt=str(error))
        result = evm.result
        assert result is not None
        logs = tuple(
            Log(bytes.fromhex(log.address[2:]), tuple(log.data[0]), log.data[1]) for log in result.logs
        )
        return Receipt(output, logs=logs)


def _hex(address: bytes) -> str:
    return "0x" + address.hex()


def _transfers(trace: Iterable[str]) -> tuple[tuple[bytes, int], ...]:
    """The payments in an EIP-3155 trace. A call's result tops the stack at the next step of its own depth."""
    transfers: list[tuple[bytes, int]] = []
    open_calls: list[tuple[int, int]] = []
    for line in trace:
        step = json.loads(line)
        if "op" not in step:
            continue
        while open_calls and step["depth"] <= open_calls[-1][0]:
            _, earlier = open_calls.pop()
            if not step["stack"] or not int(step["stack"][-1], 16):
                del transfers[earlier:]
        if step["op"] == _CALL:
            open_calls.append((step["depth"], len(transfers)))
            if amount := int(step["stack"][-3], 16):
                transfers.append((int(step["stack"][-2], 16).to_bytes(32)[12:], amount))
    return tuple(transfers)


class RevmExecutor(Executor):
    def version(self) -> str:
        return f"pyrevm {version('pyrevm')} (Cancun)"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        return EvmChain(RevmMachine(), contracts)
