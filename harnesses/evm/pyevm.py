"""py-evm, with no blocks or signatures. A cost is the whole transaction's gas.

Its last fork is Prague. Osaka has the same prices for all that we emit, and adds the cap on gas.
"""

# ruff: noqa: E402
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from proofforge.harnesses.evm.curve_precompiles import import_py_evm

import_py_evm()

from eth.abc import ComputationAPI
from eth.constants import BLANK_ROOT_HASH, CREATE_CONTRACT_ADDRESS
from eth.db.atomic import AtomicDB
from eth.exceptions import OutOfGas, Revert
from eth.vm.execution_context import ExecutionContext
from eth.vm.forks.prague.state import PragueState
from eth.vm.message import Message
from eth_typing import Address, BlockNumber, Hash32

from proofforge.harnesses.evm import rules
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.codec import Log
from proofforge.harnesses.evm.machine import Machine, Receipt, Transaction
from proofforge.harnesses.evm.rules import GAS_LIMIT
from proofforge.harnesses.protocol import MAIN, Chain, Clock, Executor

_COINBASE = Address(b"\xc0" * 20)
_SHA256 = (2).to_bytes(20)


class _NotingState(PragueState):
    """A trie keeps only the hashes of its slots."""

    written: set[tuple[bytes, int]]

    def set_storage(self, address: Address, slot: int, value: int) -> None:
        self.written.add((address, slot))
        super().set_storage(address, slot, value)


class PyEvmMachine(Machine):
    def __init__(self) -> None:
        self._database = AtomicDB()
        self._clock = Clock()
        self._written: set[tuple[bytes, int]] = set()
        self.state = self._state_at(BLANK_ROOT_HASH)

    def execute(self, transaction: Transaction) -> ComputationAPI:
        state, sender, to = self.state, Address(transaction.sender), Address(transaction.to)
        if transaction.clock != self._clock:
            self._clock = transaction.clock
            state.execution_context = _context(self._clock)
        if transaction.value and transaction.value > state.get_balance(sender):
            state.delta_balance(sender, transaction.value)
        # Whoever sends a transaction has an account, so paying them later does not cost what a new one does.
        if not state.get_nonce(sender):
            state.increment_nonce(sender)
        # What the last transaction wrote becomes the original value, and every slot turns cold again.
        state.lock_changes()
        state.clear_transient_storage()
        for address in (sender, to, _COINBASE):
            state.mark_address_warm(address)
        context = state.get_transaction_context_class()(gas_price=0, origin=sender)
        value, data = transaction.value, transaction.data
        gas = GAS_LIMIT - rules.intrinsic_gas(data, transaction.creates)
        if transaction.creates:
            message = Message(gas, CREATE_CONTRACT_ADDRESS, sender, value, b"", data, create_address=to)
            return state.computation_class.apply_create_message(state, message, context)
        message = Message(gas, to, sender, value, data, state.get_code(to))
        return state.computation_class.apply_message(state, message, context)

    def transact(self, transaction: Transaction) -> Receipt:
        computation = self.execute(transaction)
        spent = GAS_LIMIT - computation.get_gas_remaining()
        floor = rules.floor_gas(transaction.data)
        gas = max(_refunded(spent, computation.get_gas_refund()), floor)
        callees = list(_callees(computation))
        own_refund = computation.get_gas_refund() - sum(child.get_gas_refund() for child in callees)
        own = max(_refunded(spent - sum(child.get_gas_used() for child in callees), own_refund), floor)
        peer_gas = max(gas - own, 0)
        if computation.is_error:
            if isinstance(error := computation.error, Revert):
                return Receipt(computation.output, reverted=True, gas=gas, peer_gas=peer_gas)
            cause = rules.OUT_OF_GAS if isinstance(error, OutOfGas) else type(error).__name__
            return Receipt(halt=f"{cause}: {error}", gas=gas)
        logs = tuple(
            Log(address, tuple(topic.to_bytes(32) for topic in topics), bytes(data))
            for address, topics, data in computation.get_log_entries()
        )
        created = transaction.to if transaction.creates else None
        transfers = tuple(_transfers(computation))
        return Receipt(computation.output, False, None, logs, transfers, gas, created, peer_gas)

    def has_code(self, address: bytes) -> bool:
        return bool(self.state.get_code(Address(address)))

    def load(self, address: bytes, slot: int) -> int:
        return self.state.get_storage(Address(address), slot)

    def touched_slots(self, address: bytes) -> list[int]:
        return [slot for owner, slot in self._written if owner == address]

    def snapshot(self) -> object:
        self.state.persist()
        return self.state.state_root

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, bytes)
        self.state = self._state_at(Hash32(snapshot))

    def _state_at(self, root: Hash32) -> PragueState:
        state = _NotingState(self._database, _context(self._clock), root)
        state.written = self._written
        return state


def _context(clock: Clock) -> ExecutionContext:
    height = BlockNumber(clock.height)
    return ExecutionContext(_COINBASE, clock.time, height, 0, Hash32(bytes(32)), GAS_LIMIT, (), 1, 0, 0)


def _refunded(spent: int, refund: int) -> int:
    return spent - min(max(refund, 0), spent // rules.REFUND_QUOTIENT)


def _callees(computation: ComputationAPI) -> Iterator[ComputationAPI]:
    """A proxy's implementation is the contract itself, both as it is deployed and as it runs."""
    for child in computation.children:
        if child.msg.is_create or child.msg.code_address != child.msg.storage_address:
            yield from _callees(child)
        elif not _is_hashing(child):
            yield child


def _is_hashing(call: ComputationAPI) -> bool:
    """Asking the SHA-256 precompile is the contract's own work. Paying its address is not."""
    return call.msg.is_static and call.msg.code_address == _SHA256


def _transfers(computation: ComputationAPI) -> Iterator[tuple[bytes, int]]:
    for child in computation.children:
        if child.is_success:
            if child.msg.value and child.msg.should_transfer_value:
                yield child.msg.storage_address, child.msg.value
            yield from _transfers(child)


class PyEvmExecutor(Executor):
    def version(self) -> str:
        return f"py-evm {version('py-evm')} (Prague, with Osaka's cap on gas)"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> Chain:
        return EvmChain(PyEvmMachine(), contracts)
