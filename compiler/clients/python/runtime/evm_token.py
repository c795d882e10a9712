"""An ERC-20 token: one that a contract holds, or a contract that issues its own."""

from collections.abc import Callable

from . import abi
from .calls import Mode
from .errors import ChainError
from .evm_messages import EvmReply, EvmRequest
from .values import Type, lower

TOKEN_EVENTS = (
    "ddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef",  # Transfer
    "8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925",  # Approval
)
_AMOUNT = Type("uint", 256)
_BALANCE_OF, _TRANSFER, _APPROVE = "70a08231", "a9059cbb", "095ea7b3"


def approval(token: str, spender: str, amount: int) -> EvmRequest:
    return _request("entry", token, _APPROVE, spender, amount)


class Erc20:
    """The standard words no failure, so each method raises `ChainError` if the token refuses."""

    def __init__(self, address: str, transport: Callable[[EvmRequest], EvmReply]) -> None:
        self.address = address
        self._transport = transport

    def balance_of(self, holder: str) -> int:
        reply = self._transport(_request("view", self.address, _BALANCE_OF, holder))
        if reply.reverted or len(reply.output) < abi.WORD:
            raise ChainError(f"{self.address} does not answer `balanceOf`")
        return int.from_bytes(reply.output[: abi.WORD], "big")

    def transfer(self, to: str, amount: int) -> None:
        request = _request("entry", self.address, _TRANSFER, to, amount)
        self.balance_of(to)  # An address without code would grant anything.
        if not self._grants(request):
            raise ChainError(f"{self.address} refused the transfer")

    def approve(self, spender: str, amount: int) -> None:
        """Some tokens change an allowance only from zero."""
        request, reset = approval(self.address, spender, amount), approval(self.address, spender, 0)
        if not (self._grants(request) or (self._grants(reset) and self._grants(request))):
            raise ChainError(f"{self.address} refused the approval")

    def _grants(self, request: EvmRequest) -> bool:
        """Older tokens answer with nothing."""
        reply = self._transport(request)
        undone = reply.reverted or any(log.removed for log in reply.logs)
        return not undone and bytes(reply.output[: abi.WORD]) in (b"", abi.encode(_AMOUNT, 1))


def _request(mode: Mode, token: str, selector: str, account: str, *amounts: int) -> EvmRequest:
    abi.address_bytes(token)
    address = Type("address")
    words = [abi.encode(address, lower(address, account, "the account"))]
    words += [abi.encode(_AMOUNT, lower(_AMOUNT, amount, "the amount")) for amount in amounts]
    return EvmRequest(mode, token, bytes.fromhex(selector) + b"".join(words), 0)
