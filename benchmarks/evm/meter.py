"""py-evm with a meter: each call's execution gas, and the least that its storage and logs could cost."""

from dataclasses import dataclass

from proofforge.harnesses.evm import rules
from proofforge.harnesses.evm.pyevm import PyEvmMachine

_COLD_READ, _SET, _RESET = 2100, 20_000, 2900
_LOG, _TOPIC, _LOGGED_BYTE = 375, 375, 8


@dataclass(frozen=True)
class Reading:
    gas: int
    """Without the transaction's base, its calldata and any refund, which no compiler decides."""
    floor: int
    """One cold read of each slot that it touched, one write of each that it changed, and its logs."""
    transaction: int
    """What the sender pays, with the base, the calldata and its floor price, but no refund."""


class MeteredMachine(PyEvmMachine):
    def __init__(self):
        super().__init__()
        self.readings: list[Reading] = []
        self._first_seen: dict[int, int] = {}
        self._read = self.state.get_storage
        self.state.get_storage = self._noting_read

    def _noting_read(self, address, slot, from_journal=True):
        """A write reads its slot first, to be priced."""
        value = self._read(address, slot, from_journal)
        self._first_seen.setdefault(slot, value)
        return value

    def execute(self, transaction):
        self._first_seen = {}
        computation = super().execute(transaction)
        floor = _COLD_READ * len(self._first_seen)
        for slot, before in self._first_seen.items():
            if self._read(transaction.to, slot) != before:
                floor += _RESET if before else _SET
        for _, topics, data in computation.get_log_entries():
            floor += _LOG + _TOPIC * len(topics) + _LOGGED_BYTE * len(data)
        gas, data = computation.get_gas_used(), transaction.data
        whole = max(gas + rules.intrinsic_gas(data, transaction.creates), rules.floor_gas(data))
        self.readings.append(Reading(gas, floor, whole))
        return computation
