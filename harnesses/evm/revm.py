"""revm, through pyrevm.

pyrevm never ends a transaction, so slots stay warm and its gas is not a chain's: no cost is reported.
Where that could hide that a transaction passes the cap, py-evm is asked whether it does.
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

from proofforge.harnesses.evm import rules
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.codec import Log
from proofforge.harnesses.evm.machine import Machine, Receipt, Transaction
from proofforge.harnesses.evm.rules import GAS_LIMIT
from proofforge.harnesses.protocol import MAIN, Chain, Clock, Executor

_REVERT = re.compile(r"Revert \{ gas_used: (\d+), output: 0x([0-9a-f]*) \}")
_WARM_GAS, _COLD_GAS, _DEAREST_ACCESS_GAS = 100, 2100, 22_100
_NEARLY_ALL_GAS = GAS_LIMIT * 9 // 10
"""Each caller keeps back a 64th, so a peer runs out before the transaction does."""
_NO_CODE = keccak(b"")
_CALL, _CREATES = 0xF1, (0xF0, 0xF5)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _History:
    """A snapshot is the transactions that led to it, since pyrevm's own can be restored only once."""

    transaction: Transaction
    earlier: "_History | None"


def _since(earlier: _History | None, latest: _History | None) -> list[Transaction]:
    transactions = []
    while latest is not None and latest is not earlier:
        transactions.append(latest.transaction)
        latest = latest.earlier
    return transactions[::-1]


class RevmMachine(Machine):
    def __init__(self) -> None:
        self.restore(None)

    def has_code(self, address: bytes) -> bool:
        return self._evm.basic(_hex(address)).code_hash not in (_NO_CODE, bytes(32))

    def load(self, address: bytes, slot: int) -> int:
        return int(self._evm.storage(_hex(address), slot) or 0)

    def touched_slots(self, address: bytes) -> list[int] | None:
        """Only the text of its journal lists them. The one transaction never ends, so that has them all."""
        account = re.search(rf"{_hex(address)}: Account .*?storage: (.*?), status: ", self._evm.journal_str)
        return account and [int(slot, 0) for slot in re.findall(r"(\w+): StorageSlot", account[1])]

    def snapshot(self) -> object:
        return self._history

    def restore(self, snapshot: object) -> None:
        assert snapshot is None or isinstance(snapshot, _History)
        self._evm = EVM(gas_limit=GAS_LIMIT, spec_id="CANCUN")
        self._clock: Clock | None = None
        self._contracts: set[str] = set()
        """Those that were deployed, called or paid, and so may have something to pay."""
        self._has_funds = False
        self._history: _History | None = None
        self._spent = self._spent_earlier = 0
        """The gas of the last run, and of the transactions before it, without their base."""
        self._meter: Machine | None = None
        self._metered: _History | None = None
        for transaction in _since(None, snapshot):
            self._record(transaction, self._attempt(transaction))

    def transact(self, transaction: Transaction) -> Receipt:
        checkpoint = self._evm.snapshot()
        receipt = self._attempt(transaction)
        in_doubt = receipt.halt is None and self._may_pass_cap(transaction)
        if in_doubt and (exhausted := self._exhaustion(transaction)):
            self._evm.revert(checkpoint)
            return exhausted
        self._evm.commit()
        self._record(transaction, receipt)
        if in_doubt:
            self._metered = self._history
        return receipt

    def ask(self, transaction: Transaction) -> Receipt:
        """A snapshot need not repeat it, but the slots that it reads stay warm."""
        receipt = self._run(transaction, transaction.data)
        self._spent_earlier += self._spent
        return receipt

    def _record(self, transaction: Transaction, receipt: Receipt) -> None:
        self._spent_earlier += self._spent
        self._contracts.update(_hex(payee) for payee, _ in receipt.transfers if self.has_code(payee))
        if not receipt.reverted and receipt.halt is None:
            self._history = _History(transaction, self._history)

    def _may_pass_cap(self, transaction: Transaction) -> bool:
        """Each access that was too cheap cost something now, and was cold in an earlier transaction."""
        too_cheap = min(self._spent // _WARM_GAS, self._spent_earlier // _COLD_GAS)
        most = self._spent + too_cheap * _DEAREST_ACCESS_GAS
        if transaction.creates:
            most += _creation_gas(transaction.data, rules.MAX_CODE_BYTES)
        return most > _NEARLY_ALL_GAS

    def _exhaustion(self, transaction: Transaction) -> Receipt | None:
        """How the transaction ends on py-evm, if it or a peer runs out of gas there."""
        from proofforge.harnesses.evm.pyevm import PyEvmMachine  # It takes a second to import.

        meter = self._meter = self._meter or PyEvmMachine()
        for earlier in _since(self._metered, self._history):
            meter.transact(earlier)
        self._metered = self._history
        receipt = meter.transact(transaction)
        ran_out = (receipt.halt or receipt.reverted) and (receipt.gas or 0) > _NEARLY_ALL_GAS
        return replace(receipt, gas=None, peer_gas=0) if ran_out else None

    def _attempt(self, transaction: Transaction) -> Receipt:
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
        return self._create(transaction) if transaction.creates else self._call(transaction, transaction.data)

    def _create(self, transaction: Transaction) -> Receipt:
        """The deployment's code runs at the chosen address, which a CREATE would not let us choose."""
        address = _hex(transaction.to)
        self._set_code(address, transaction.data)
        receipt = self._call(transaction, b"")
        if not (receipt.reverted or receipt.halt) and (objection := _objection_to(receipt.output)):
            receipt = Receipt(halt=objection)
        if receipt.reverted or receipt.halt is not None:
            self._set_code(address, b"")
            return receipt
        self._set_code(address, receipt.output)
        return replace(receipt, created=transaction.to)

    def _set_code(self, address: str, code: bytes) -> None:
        balance = self._evm.get_balance(address)
        nonce = max(self._evm.basic(address).nonce, 1)  # more, if the constructor created contracts
        self._evm.insert_account_info(address, AccountInfo(nonce=nonce, code_hash=keccak(code), code=code))
        self._evm.set_balance(address, balance)

    def _call(self, transaction: Transaction, data: bytes) -> Receipt:
        self._contracts.add(_hex(transaction.to))
        if not self._has_funds:
            return self._run(transaction, data)
        # Balances show whether anything was paid. Only then does the call run again, traced, for the order.
        evm, to = self._evm, _hex(transaction.to)
        unpaid = [
            evm.get_balance(address) + transaction.value * (address == to) for address in self._contracts
        ]
        checkpoint = evm.snapshot()
        receipt = self._run(transaction, data)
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
            receipt = self._run(transaction, data)
        evm.tracing = False  # type: ignore[misc]
        return replace(receipt, transfers=_transfers(trace.getvalue().splitlines()))

    def _run(self, transaction: Transaction, data: bytes) -> Receipt:
        evm = self._evm
        evm.reset_transient_storage()
        try:
            output = evm.message_call(_hex(transaction.sender), _hex(transaction.to), data, transaction.value)
        except RuntimeError as error:
            if reverted := _REVERT.fullmatch(str(error)):
                self._spent = int(reverted[1]) - rules.BASE_GAS
                return Receipt(bytes.fromhex(reverted[2]), reverted=True)
            self._spent = GAS_LIMIT
            return Receipt(halt=f"{rules.OUT_OF_GAS}: {error}" if "OutOfGas" in str(error) else str(error))
        result = evm.result
        assert result is not None
        self._spent = result.gas_used + result.gas_refunded - rules.BASE_GAS
        logs = tuple(
            Log(bytes.fromhex(log.address[2:]), tuple(log.data[0]), log.data[1]) for log in result.logs
        )
        return Receipt(output, logs=logs)


def _objection_to(code: bytes) -> str | None:
    """The checks of a CREATE, which a call does not make."""
    if len(code) > rules.MAX_CODE_BYTES:
        return f"the deployed code takes {len(code):,} bytes, of {rules.MAX_CODE_BYTES:,}"
    if code.startswith(b"\xef"):
        return "the deployed code starts with 0xef, which is reserved"
    return None


def _creation_gas(initcode: bytes, code_size: int) -> int:
    words = -(-len(initcode) // 32)
    copying = rules.INITCODE_WORD_GAS * words + rules.DEPLOYED_BYTE_GAS * code_size
    return rules.intrinsic_gas(initcode, creates=True) + copying


def _hex(address: bytes) -> str:
    return "0x" + address.hex()


def _transfers(trace: Iterable[str]) -> tuple[tuple[bytes, int], ...]:
    """The payments in an EIP-3155 trace. A call's result tops the stack at the next step of its own depth."""
    transfers: list[tuple[bytes, int]] = []
    open_calls: list[tuple[int, int, int]] = []
    """Each one's depth, the payments before it, and the funds of the contract that it creates."""
    for line in trace:
        step = json.loads(line)
        if "op" not in step:
            continue
        while open_calls and step["depth"] <= open_calls[-1][0]:
            _, earlier, endowment = open_calls.pop()
            if not (result := int(step["stack"][-1], 16) if step["stack"] else 0):
                del transfers[earlier:]
            elif endowment:
                transfers.insert(earlier, (result.to_bytes(32)[12:], endowment))
        if step["op"] in _CREATES:
            open_calls.append((step["depth"], len(transfers), int(step["stack"][-1], 16)))
        elif step["op"] == _CALL:
            open_calls.append((step["depth"], len(transfers), 0))
            if amount := int(step["stack"][-3], 16):
                transfers.append((int(step["stack"][-2], 16).to_bytes(32)[12:], amount))
    return tuple(transfers)


class RevmExecutor(Executor):
    def version(self) -> str:
        return f"pyrevm {version('pyrevm')} (Cancun)"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        return EvmChain(RevmMachine(), contracts)
