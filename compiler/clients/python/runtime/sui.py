"""A package on Sui, where each version has an id of its own, and a token is a type."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from .calls import AnyCall, Contract
from .errors import BadArgument
from .move import CoinPayment, Move, MoveReply, MoveRequest, SharedObject, argument, function_of
from .values import Json

_COIN_TYPE = re.compile(r"0x[0-9a-fA-F]{1,64}::\w+::\w+(<[\w:<>, ]+>)?", re.ASCII)


class Sui(Move):
    name = "sui"

    def __init__(
        self,
        package: str | Sequence[str],
        state: str,
        transport: Callable[[MoveRequest], MoveReply] | None = None,
    ) -> None:
        """`state` is the id of the shared `State` object.

        Once it has been upgraded, `package` lists the id of every version, oldest first. Calls go to the
        last, and an event or a coin has the id of the version that first declared it.
        """
        self._lists_versions = not isinstance(package, str)
        self._versions = [package] if isinstance(package, str) else list(package)
        if not self._versions:
            raise BadArgument("a Sui package has at least one id")
        super().__init__(self._versions[-1], state, transport)

    def coin_type(self, interface: Json) -> str:
        """By which wallets know the token that the contract issues. It takes the client's `INTERFACE`."""
        section = self._section_of(interface)
        if "issuedCoin" not in section:
            raise BadArgument("this contract issues no token")
        return f"{self._versions[0]}::{section['module']}::{section['issuedCoin']}"

    def _section_of(self, document: Json) -> Json:
        section = super()._section_of(document)
        if section.get("version", 1) > 1 and not self._lists_versions:
            raise BadArgument("this package is an upgrade; list the ids of all its versions, oldest first")
        return section

    def _is_ours(self, package: str, module: str, *modules: str) -> bool:
        return module in modules and int(package, 16) in (int(each, 16) for each in self._versions)

    def _request(self, call: AnyCall, section: Json, value: int) -> MoveRequest:
        method, function, document = call.method, function_of(call, section), call.contract.document
        given = dict(zip(method.params.names, call.args, strict=True))
        coins: dict[str, str] = {}
        for asset in document["assets"] if method.mode != "view" else ():
            if asset["boundBy"]:
                named = (
                    given.pop(asset["boundBy"]) if method.mode == "init" else self._token_of(asset["name"])
                )
                coins[asset["name"]] = _checked(named)
        arguments: list[bytes | SharedObject | CoinPayment] = [
            SharedObject(self.address, function["mutatesState"])
        ]
        for name, type_ in zip(method.params.names, method.params.parts, strict=True):
            if name in method.paid:
                if given[name] >> 64:  # Nobody has that much of any coin.
                    raise call.contract.failure("InsufficientFunds")
                arguments.append(
                    CoinPayment(coins.get(method.paid[name]) or self.coin_type(document), given[name])
                )
            elif name in given:
                arguments.append(argument(type_, given[name]))
        arguments += [SharedObject("0x6", mutable=False)] * function["takesClock"]
        return MoveRequest(
            method.mode, self.package, section["module"], function["name"], arguments, [*coins.values()]
        )

    def _failure(self, contract: Contract[Any], section: Json, reply: MoveReply) -> str | None:
        if isinstance(reply.error, str) and reply.error.startswith("InsufficientCoinBalance"):
            return "InsufficientFunds"
        return super()._failure(contract, section, reply)


def _checked(coin: str) -> str:
    if not _COIN_TYPE.fullmatch(coin):
        raise BadArgument(f"{coin!r:.100} is not a coin's type, such as 0x2::sui::SUI")
    return coin
