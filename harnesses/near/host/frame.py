"""What every host function works with: the call's gas, its registers and the contract's memory."""

from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near.vm import Context, FunctionCall
from proofforge.harnesses.wasm import metering
from proofforge.harnesses.wasm.machine import Instance, Trap

NO_LENGTH = 2**64 - 1
OUT_OF_GAS = "GasExceeded: the call ran out of gas"


class Frame:
    """Instructions are counted inside the module and host work here. They meet in `gas_burnt`."""

    instance: Instance

    def __init__(self, call: FunctionCall, context: Context) -> None:
        self.call = call
        self.context = context
        self.balance = context.balance + call.deposit
        self.result: bytes | int = b""
        self.gas_promised = 0
        self.registers: dict[int, bytes] = {}
        self._host_gas = 0

    def gas_burnt(self) -> int:
        return self._host_gas + self.call.gas - self.instance.counter(metering.GAS)

    def burn(self, gas: int) -> None:
        self._host_gas += gas
        if self._host_gas + self.gas_promised > self.call.gas:
            raise Trap(OUT_OF_GAS)

    def pay(self, price: near.Price, size: int) -> None:
        self.burn(price[0] + price[1] * size)

    def enter_outside_view(self, function: str) -> None:
        self.burn(near.HOST_CALL)
        if self.context.view:
            raise Trap(f"ProhibitedInView: a view may not call `{function}`")

    def read(self, size: int, address: int) -> bytes:
        self.pay(near.READ_MEMORY, size)
        return self.instance.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.pay(near.WRITE_MEMORY, len(data))
        self.instance.write(address, data)

    def operand(self, size: int, address: int) -> bytes:
        """Bytes from memory or, when no length is given, from the register that `address` names."""
        return self.register(address) if size == NO_LENGTH else self.read(size, address)

    def register(self, index: int) -> bytes:
        data = self.registers.get(index)
        if data is None:
            raise Trap(f"InvalidRegisterId: register {index} was never written")
        self.pay(near.READ_REGISTER, len(data))
        return data

    def set_register(self, index: int, data: bytes, *, copied: bool = True) -> None:
        self.pay(near.WRITE_REGISTER, len(data) if copied else 0)
        # nearcore refuses even to overwrite once the last register is taken.
        if len(self.registers) >= near.MAX_REGISTERS or len(data) > near.MAX_REGISTER_BYTES:
            raise Trap("MemoryAccessViolation: too many registers, or too much in one")
        self.registers[index] = data

    def decode(self, data: bytes) -> str:
        self.pay(near.UTF8_DECODING, len(data))
        try:
            return data.decode()
        except UnicodeDecodeError:
            raise Trap("BadUTF8: a host function was given text that is not UTF-8") from None


def check_limit(error: str, found: int, limit: int) -> None:
    if found > limit:
        raise Trap(f"{error}: {found:,} is past the limit of {limit:,}")
