"""A CosmWasm chain in memory. A transaction commits whole or not at all."""

import hashlib
import zlib
from collections.abc import Callable, Collection, Mapping

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.cosmwasm.app import (
    QUERY_GAS,
    TRANSACTION_GAS,
    Actor,
    Event,
    Place,
    Receipt,
    attached_funds,
)
from proofforge.harnesses.cosmwasm.keeper import bank, gas
from proofforge.harnesses.cosmwasm.keeper.context import Context
from proofforge.harnesses.cosmwasm.keeper.errors import Code, Rejected
from proofforge.harnesses.cosmwasm.keeper.messages import Dispatcher, Done
from proofforge.harnesses.cosmwasm.keeper.state import State, StoredCode
from proofforge.harnesses.cosmwasm.vm import Vm
from proofforge.harnesses.protocol import Clock
from proofforge.harnesses.wire.errors import Undecodable
from proofforge.harnesses.wire.json_values import compact


class StandInApp:
    def __init__(self, machine: Vm) -> None:
        self.machine = machine
        self._state = State()

    def upload(self, sender: Actor, code_id: int, code: bytes) -> Receipt:
        def store(context: Context) -> Done:
            if reason := self.machine.store_code(code):
                raise Rejected(Code.CREATE_FAILED, reason)
            context.meter.charge(gas.COMPILE_BYTE * len(code) + gas.UPDATE_RECORD)
            self._state.put(self._state.codes, code_id, StoredCode(code, sender.address))
            checksum = hashlib.sha256(code).hexdigest()
            return Done([Event("store_code", (("code_checksum", checksum), ("code_id", str(code_id))))])

        # Clients compress the code, and unpacking it costs less than a unit of gas a byte.
        return self._transact(len(zlib.compress(code)) * 11 // 10, Clock(), store)

    def instantiate(self, sender: Actor, place: Place, message: Mapping[str, Json], clock: Clock) -> Receipt:
        bank.credit(self._state, sender.address, bank.read_coins(message.get("funds")))
        self._state.put(self._state.next_ids, "instance", place.instance_id + 1)
        return self._transact(
            _size(message),
            clock,
            lambda context: Dispatcher(context).instantiate(sender.address, place.address, message),
        )

    def transact(self, sender: Actor, message: Json, clock: Clock, owned: Collection[str] = ()) -> Receipt:
        bank.credit(self._state, sender.address, bank.read_coins(attached_funds(message, owned)))
        return self._transact(
            _size(message), clock, lambda context: Dispatcher(context).send(sender.address, message)
        )

    def query(self, request: Json, clock: Clock) -> Receipt:
        context = Context(self.machine, self._state, clock, QUERY_GAS, signed=False)
        return self._finish(context, "query", lambda context: Done(data=context.query(request)))

    def records(self, contract: str) -> Mapping[bytes, bytes] | None:
        return self._state.storage[contract]

    def snapshot(self) -> object:
        return self._state.copy()

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, State)
        self._state = snapshot.copy()

    def close(self) -> None:
        pass

    def _transact(self, size: int, clock: Clock, run: Callable[[Context], Done]) -> Receipt:
        def paid(context: Context) -> Done:
            context.meter.charge(gas.TRANSACTION + gas.TRANSACTION_BYTE * size)
            return run(context)

        context = Context(self.machine, self._state, clock, TRANSACTION_GAS, signed=True)
        return self._finish(context, "transaction", paid)

    def _finish(self, context: Context, what: str, run: Callable[[Context], Done]) -> Receipt:
        done, rejected = Done(), None
        try:
            with self._state.atomically():
                done = run(context)
        except Rejected as error:
            rejected = error
        except Undecodable as error:
            rejected = Rejected(Code.VM, f"undecodable message: {error}")
        except gas.OutOfGas:
            rejected = Rejected(Code.OUT_OF_GAS, f"a {what} may use {context.meter.limit:,} of the SDK's gas")
        self._state.commit()
        rejection = rejected.rejection if rejected else None
        return Receipt(done.data or b"", tuple(done.events), rejection, context.vm_gas, context.meter.used)


def _size(message: Json) -> int:
    """A transaction holds as bytes what this holds in base64."""
    return len(compact(message)) * 3 // 4
