"""A fungible asset on Aptos: one that a contract holds, or the one that it issues."""

import hashlib
from collections.abc import Callable

from .calls import Mode
from .errors import BadArgument, ChainError
from .json_values import read_digits
from .move import MoveReply, MoveRequest, address_bytes
from .values import Json, Type, lower

_AMOUNT = Type("uint", 64)


class FungibleAsset:
    """`address` is that of its metadata. Each method raises `ChainError` if the framework refuses."""

    def __init__(self, address: str, transport: Callable[[MoveRequest], MoveReply]) -> None:
        self.address = address
        self._transport = transport

    @staticmethod
    def issued_by(package: str, interface: Json) -> str:
        """The address of a contract's own token. `interface` is the `INTERFACE` of its client."""
        if not (seed := interface["chains"].get("aptos", {}).get("tokenSeed")):
            raise BadArgument(f"{interface['contract']} issues no token on aptos")
        return "0x" + hashlib.sha3_256(address_bytes(package) + seed.encode() + b"\xfe").hexdigest()

    def balance_of(self, holder: str) -> int:
        output = self._send("view", "balance", address_bytes(holder), address_bytes(self.address)).output
        try:
            return int.from_bytes(output, "little") if isinstance(output, bytes) else read_digits(output)
        except (ValueError, TypeError) as error:
            raise ChainError(f"{self.address} gave no balance: {error}") from error

    def transfer(self, to: str, amount: int) -> None:
        encoded = lower(_AMOUNT, amount, "the amount").to_bytes(8, "little")
        self._send("entry", "transfer", address_bytes(self.address), address_bytes(to), encoded)

    def _send(self, mode: Mode, function: str, *args: bytes) -> MoveReply:
        request = MoveRequest(
            mode, "0x1", "primary_fungible_store", function, args, ("0x1::fungible_asset::Metadata",)
        )
        if (reply := self._transport(request)).error is not None:
            raise ChainError(str(reply.error))
        return reply
