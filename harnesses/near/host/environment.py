"""Host functions for registers, the call's context, hashes, signatures, logs and panics."""

import hashlib

from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near import vm
from proofforge.harnesses.near.host.frame import NO_LENGTH, Frame, check_limit
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.wasm import secp256k1
from proofforge.harnesses.wasm.machine import Trap


class Panicked(Exception):
    """Unwinds the contract, with its message."""


class EnvironmentFunctions(Frame):
    def __init__(self, call: vm.FunctionCall, context: vm.Context) -> None:
        super().__init__(call, context)
        self.logs: list[str] = []
        self._log_bytes = 0

    def read_register(self, register: int, address: int) -> None:
        self.burn(near.HOST_CALL)
        self.write(address, self.register(register))

    def register_len(self, register: int) -> int:
        self.burn(near.HOST_CALL)
        return len(self.registers[register]) if register in self.registers else NO_LENGTH

    def write_register(self, register: int, size: int, address: int) -> None:
        self.burn(near.HOST_CALL)
        self.set_register(register, self.read(size, address))

    def input(self, register: int) -> None:
        self.burn(near.HOST_CALL)
        self.set_register(register, self.call.input, copied=False)

    def current_account_id(self, register: int) -> None:
        self.burn(near.HOST_CALL)
        self.set_register(register, self.context.account.encode())

    def random_seed(self, register: int) -> None:
        self.burn(near.HOST_CALL)
        self.set_register(register, vm.RANDOM_SEED)

    def signer_account_id(self, register: int) -> None:
        self.enter_outside_view("signer_account_id")
        self.set_register(register, self.context.signer.encode())

    def signer_account_pk(self, register: int) -> None:
        self.enter_outside_view("signer_account_pk")
        self.set_register(register, vm.SIGNER_KEY)

    def predecessor_account_id(self, register: int) -> None:
        self.enter_outside_view("predecessor_account_id")
        self.set_register(register, self.context.predecessor.encode())

    def refund_to_account_id(self, register: int) -> None:
        self.enter_outside_view("refund_to_account_id")
        self.set_register(register, (self.context.refund_to or self.context.predecessor).encode())

    def block_index(self) -> int:
        self.burn(near.HOST_CALL)
        return self.context.height

    def block_timestamp(self) -> int:
        self.burn(near.HOST_CALL)
        return self.context.timestamp_ns

    def epoch_height(self) -> int:
        self.burn(near.HOST_CALL)
        return vm.EPOCH_HEIGHT

    def prepaid_gas(self) -> int:
        self.enter_outside_view("prepaid_gas")
        return self.call.gas

    def used_gas(self) -> int:
        self.enter_outside_view("used_gas")
        return self.gas_burnt() + self.gas_promised

    def account_balance(self, address: int) -> None:
        self._give_amount(address, self.balance)

    def account_locked_balance(self, address: int) -> None:
        self._give_amount(address, 0)

    def attached_deposit(self, address: int) -> None:
        self._give_amount(address, self.call.deposit)

    def sha256(self, size: int, address: int, register: int) -> None:
        self.set_register(register, hashlib.sha256(self._to_hash(near.SHA256, size, address)).digest())

    def keccak256(self, size: int, address: int, register: int) -> None:
        data = self._to_hash(near.KECCAK256, size, address)
        self.set_register(register, _keccak(data, 256))

    def keccak512(self, size: int, address: int, register: int) -> None:
        data = self._to_hash(near.KECCAK512, size, address)
        self.set_register(register, _keccak(data, 512))

    def ripemd160(self, size: int, address: int, register: int) -> None:
        data = self.operand(size, address)
        self.pay(near.RIPEMD160_BLOCKS, (len(data) + 8) // 64 + 1)
        self.set_register(register, _ripemd160(data))

    def ecrecover(
        self, hash_size: int, hash_at: int, size: int, address: int, v: int, only_low_s: int, register: int
    ) -> int:
        self.burn(near.ECRECOVER)
        if len(compact := self.operand(size, address)) != 64 or v > 3:
            raise Trap("ECRecoverError: a signature is 64 bytes, and `v` is from 0 to 3")
        if len(digest := self.operand(hash_size, hash_at)) != 32 or only_low_s > 1:
            raise Trap("ECRecoverError: a hash is 32 bytes, and the malleability flag is 0 or 1")
        if v > 1:
            raise Inapplicable(
                "the contract calls `ecrecover` with a `v` over 1, which the wasmtime host lacks"
            )
        is_refused = only_low_s and int.from_bytes(compact[32:]) > secp256k1.ORDER // 2
        if is_refused or not (key := secp256k1.recover(digest, compact, v)):
            return 0
        self.set_register(register, key)
        return 1

    def log_utf8(self, size: int, address: int) -> None:
        self.burn(near.HOST_CALL)
        check_limit("NumberOfLogsExceeded", len(self.logs) + 1, near.MAX_LOGS)
        data = self._message(size, address)
        self.logs.append(self.decode(data))
        self.pay(near.LOG, len(data))
        self._log_bytes += len(data)

    def panic(self) -> None:
        self.burn(near.HOST_CALL)
        raise Panicked("explicit guest panic")

    def panic_utf8(self, size: int, address: int) -> None:
        self.burn(near.HOST_CALL)
        raise Panicked(self.decode(self._message(size, address)))

    def _give_amount(self, address: int, amount: int) -> None:
        self.burn(near.HOST_CALL)
        self.write(address, amount.to_bytes(16, "little"))

    def _to_hash(self, price: near.Price, size: int, address: int) -> bytes:
        data = self.operand(size, address)
        self.pay(price, len(data))
        return data

    def _message(self, size: int, address: int) -> bytes:
        """Without a length, a message ends at its first NUL. Even a panic's must fit beside the logs."""
        if size != NO_LENGTH:
            check_limit("TotalLogLengthExceeded", self._log_bytes + size, near.MAX_LOG_BYTES)
            return self.read(size, address)
        data = bytearray()
        while (byte := self.read(1, address + len(data))) != b"\0":
            data += byte
            check_limit("TotalLogLengthExceeded", self._log_bytes + len(data), near.MAX_LOG_BYTES)
        return bytes(data)


def _keccak(data: bytes, bits: int) -> bytes:
    from Crypto.Hash import keccak  # slow to import, and most contracts hash nothing

    return keccak.new(data=data, digest_bits=bits).digest()


def _ripemd160(data: bytes) -> bytes:
    from Crypto.Hash import RIPEMD160

    return RIPEMD160.new(data).digest()
