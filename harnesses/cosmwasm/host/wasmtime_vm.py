"""Runs one CosmWasm entry point on wasmtime: regions, storage, addresses and gas."""

import struct
from collections.abc import Mapping
from typing import NoReturn

from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.cosmwasm.host.prepare import prepare
from proofforge.harnesses.cosmwasm.vm import GAS_LIMIT, Execution, Invocation
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.wasm import metering
from proofforge.harnesses.wasm.binary import InvalidModule
from proofforge.harnesses.wasm.json_values import Undecodable, compact, parse
from proofforge.harnesses.wasm.machine import Instance, Trap

_REGION = struct.Struct("<III")
_MAX_KEY_BYTES = 64 << 10
_MAX_VALUE_BYTES = 128 << 10
_MAX_ADDRESS_BYTES = 256
_MAX_MESSAGE_BYTES = 2 << 20
_MAX_REPLY_BYTES = 64 << 20
_HOST_CALL_GAS = 18_000
_OUT_OF_GAS = "the call ran out of gas"


class _Host:
    instance: Instance

    def __init__(self, stored: Mapping[bytes, bytes], read_only: bool) -> None:
        self._stored = stored
        self._read_only = read_only
        self._host_gas = 0
        self._allocating = False
        self.writes: dict[bytes, bytes | None] = {}

    def db_read(self, key_region: int) -> int:
        self._burn(_HOST_CALL_GAS)
        key = self.take(key_region, _MAX_KEY_BYTES)
        value = self.writes[key] if key in self.writes else self._stored.get(key)
        return 0 if value is None else self._answer(value)

    def db_write(self, key_region: int, value_region: int) -> None:
        key = self._key_to_change(key_region)
        self.writes[key] = self.take(value_region, _MAX_VALUE_BYTES)

    def db_remove(self, key_region: int) -> None:
        self.writes[self._key_to_change(key_region)] = None

    def addr_validate(self, region: int) -> int:
        self._burn(_HOST_CALL_GAS)
        address = self.take(region, _MAX_ADDRESS_BYTES)
        self._burn(28_700 + 1400 * len(address))
        return 0 if addresses.is_valid(address.decode(errors="replace")) else self._answer(b"invalid address")

    def debug(self, region: int) -> None:
        self._burn(_HOST_CALL_GAS)

    def abort(self, region: int) -> None:
        raise Trap(f"the contract aborted: {self.take(region, _MAX_MESSAGE_BYTES).decode(errors='replace')}")

    def __getattr__(self, name: str) -> NoReturn:
        raise Inapplicable(f"the contract calls `{name}`, which the wasmtime host lacks")

    def gas_used(self) -> int:
        return self._host_gas + GAS_LIMIT - self.instance.counter(metering.GAS)

    def give(self, data: bytes) -> int:
        """Put `data` in a region that the contract allocates."""
        region = self.instance.call("allocate", len(data))
        offset, capacity, _ = self._region(region)
        if len(data) > capacity:
            raise Trap(f"`allocate` was asked for {len(data)} bytes and gave {capacity}")
        self._burn(230_000 + 570 * len(data))
        self.instance.write(offset, data)
        self.instance.write(region, _REGION.pack(offset, capacity, len(data)))
        return region

    def take(self, region: int, limit: int) -> bytes:
        offset, _, length = self._region(region)
        if length > limit:
            raise Trap(f"a region holds {length:,} bytes, and the limit is {limit:,}")
        self._burn(200_000 + 115 * length)
        return self.instance.read(offset, length)

    def _answer(self, data: bytes) -> int:
        if self._allocating:
            raise Trap("`allocate` called a host function that needs `allocate`")
        self._allocating = True
        region = self.give(data)
        self._allocating = False
        return region

    def _region(self, address: int) -> tuple[int, int, int]:
        offset, capacity, length = _REGION.unpack(self.instance.read(address, _REGION.size))
        if not address or not offset or length > capacity or offset + capacity >= 2**32:
            raise Trap(
                f"the region at {address} is invalid: offset {offset}, capacity {capacity}, length {length}"
            )
        return offset, capacity, length

    def _key_to_change(self, region: int) -> bytes:
        self._burn(_HOST_CALL_GAS)
        if self._read_only:
            raise Trap("a query may not write to storage")
        return self.take(region, _MAX_KEY_BYTES)

    def _burn(self, gas: int) -> None:
        self._host_gas += gas
        if self._host_gas > GAS_LIMIT:
            raise Trap(_OUT_OF_GAS)


class WasmtimeVm:
    def store_code(self, code: bytes) -> str | None:
        try:
            prepare(code)
        except InvalidModule as error:
            return f"CosmWasm would refuse the module: {error}"
        return None

    def run(self, code: bytes, invocation: Invocation, storage: Mapping[bytes, bytes]) -> Execution:
        host = _Host(storage, read_only=invocation.entry == "query")
        try:
            with prepare(code).instantiate(host) as host.instance:
                return _execute(host, invocation)
        except Trap as trap:
            return Execution(aborted=f"the module cannot be instantiated: {trap}")


def _execute(host: _Host, invocation: Invocation) -> Execution:
    context = [invocation.env] if invocation.info is None else [invocation.env, invocation.info]
    reply, aborted = None, None
    try:
        host.instance.start(GAS_LIMIT)
        regions = [host.give(argument) for argument in (*map(compact, context), invocation.message)]
        region = host.instance.call(invocation.entry, *regions)
        written = host.take(region, _MAX_REPLY_BYTES)
        host.instance.call("deallocate", region)
        reply = parse(written)
    except Trap as trap:
        aborted = str(trap)
    except Undecodable as error:
        aborted = f"undecodable reply: {error}"
    gas = host.gas_used()
    if gas > GAS_LIMIT:
        return Execution(GAS_LIMIT, aborted=_OUT_OF_GAS)
    return Execution(gas, reply, host.writes, aborted)
