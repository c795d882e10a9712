"""A NEP-141 token: one that a contract holds, or a contract that issues its own."""

import json
import re
from collections.abc import Callable

from . import json_values
from .calls import Mode
from .errors import ChainError
from .near_messages import NODE_PREFIX, NearReply, NearRequest
from .values import Json, Type, lower

_ADDRESS, _AMOUNT = Type("address"), Type("uint", 128)
_MOST_REGISTRATION = 10**23
"""0.1 NEAR. The token names the price, and those in wide use ask an eighth of this or less."""
_LACKS = re.compile(r"doesn't have enough balance|The account (\S+) is not registered")


def request(mode: Mode, receiver: str, method: str, deposit: int = 0, **args: Json) -> NearRequest:
    return NearRequest(mode, receiver, method, json_values.compact(args), deposit, deposit)


def lacks_tokens(panic: str, receiver: str) -> bool:
    """The standard words no failure, so this knows only the words of NEAR's library, and ours."""
    found = _LACKS.search(panic)
    return found is not None and found[1] != receiver


class Nep141:
    """Each method raises `ChainError` if the token refuses."""

    def __init__(self, address: str, transport: Callable[[NearRequest], NearReply]) -> None:
        self.address = address
        self._transport = transport

    def balance_of(self, holder: str) -> int:
        return self._amount(self._ask("view", self.address, "ft_balance_of", account_id=_account(holder)))

    def register(self, holder: str) -> None:
        """Pays for the holder's entry, unless it has one."""
        if self._ask("view", self.address, "storage_balance_of", account_id=_account(holder)) is None:
            bounds = self._ask("view", self.address, "storage_balance_bounds")
            price = self._amount(bounds.get("min") if isinstance(bounds, dict) else None)
            if price > _MOST_REGISTRATION:
                raise ChainError(f"{self.address} asks {price} yoctoNEAR to register an account")
            self._ask(
                "entry", self.address, "storage_deposit", price, account_id=holder, registration_only=True
            )

    def transfer(self, to: str, amount: int, memo: str | None = None) -> None:
        """The recipient must be registered."""
        written = str(lower(_AMOUNT, amount, "the amount"))
        self._ask(
            "entry", self.address, "ft_transfer", 1, receiver_id=_account(to), amount=written, memo=memo
        )

    def owed(self, contract: str, holder: str) -> int:
        """What that contract has sent to the holder, and this token has not delivered."""
        debt = {"token_id": self.address, "account_id": _account(holder)}
        return self._amount(self._ask("view", contract, "owed_balance_of", 0, **debt))

    def claim(self, contract: str, holder: str) -> bool:
        """Has the contract send that again. Whether it was delivered: if not, it stays owed."""
        debt = {"token_id": self.address, "account_id": _account(holder)}
        return self._ask("entry", contract, "claim_owed", 1, **debt) is True

    def _ask(self, mode: Mode, receiver: str, method: str, deposit: int = 0, **args: Json) -> Json:
        reply = self._transport(request(mode, receiver, method, deposit, **args))
        if reply.panic is not None:
            raise ChainError(f"`{method}` of {receiver} failed: {reply.panic.removeprefix(NODE_PREFIX)}")
        try:
            return json.loads(reply.output or b"null")
        except ValueError:
            raise ChainError(f"`{method}` of {receiver} did not answer in JSON") from None

    def _amount(self, written: Json) -> int:
        if not (isinstance(written, str) and re.fullmatch("[0-9]{1,39}", written)):
            raise ChainError(f"{written!r:.100} is no amount of {self.address}")
        return int(written)


def _account(name: str) -> Json:
    return lower(_ADDRESS, name, "the account")
