"""What a wallet does with a chain's tokens: the bank's messages, and CW20's as the standard spells them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.cosmwasm.app import Actor, App, Receipt, binary
from proofforge.harnesses.protocol import Clock
from proofforge.harnesses.wire.errors import Undecodable, brief
from proofforge.harnesses.wire.json_values import compact, parse

_BANK: Final = "native"


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    name: str
    """A denomination, or a contract's address."""

    @staticmethod
    def of_bank(denom: str) -> "Token":
        return Token(_BANK, denom)

    @staticmethod
    def of_cw20(address: str) -> "Token":
        return Token("cw20", address)

    @property
    def is_coin(self) -> bool:
        return self.kind == _BANK

    def __str__(self) -> str:
        """As the argument that binds an asset."""
        return f"{self.kind}:{self.name}"


@dataclass(frozen=True)
class Wallet:
    app: App
    clock: Clock

    def balance(self, token: Token, holder: str) -> int:
        """Raises `Undecodable`."""
        if token.is_coin:
            request: Json = {"bank": {"balance": {"address": holder, "denom": token.name}}}
        else:
            question = binary(compact({"balance": {"address": holder}}))
            request = {"wasm": {"smart": {"contract_addr": token.name, "msg": question}}}
        receipt = self.app.query(request, self.clock)
        if receipt.rejection:
            raise Undecodable(f"`{token}` tells no balance: {receipt.rejection.text}")
        match parse(receipt.data):
            case {"balance": str(amount)} | {"amount": {"amount": str(amount)}} if amount.isdecimal():
                return int(amount)
        raise Undecodable(f"expected a balance, found {brief(receipt.data)}")

    def transfer(self, sender: Actor, token: Token, to: str, amount: int, *, mints: bool = False) -> Receipt:
        """With `mints`, the bank first makes the coins."""
        if not token.is_coin:
            return self._tell(sender, token, {"transfer": {"recipient": to, "amount": str(amount)}})
        message = {
            "bank": {"send": {"to_address": to, "amount": [{"denom": token.name, "amount": str(amount)}]}}
        }
        return self.app.transact(sender, message, self.clock, () if mints else (token.name,))

    def send(self, sender: Actor, token: Token, contract: str, amount: int, message: bytes) -> Receipt:
        fields = {"contract": contract, "amount": str(amount), "msg": binary(message)}
        return self._tell(sender, token, {"send": fields})

    def pay(
        self, sender: Actor, contract: str, message: bytes, value: Sequence[Json], paid: Mapping[Token, int]
    ) -> Receipt:
        """Attaches the coins, and allows the CW20s for this one call.

        It attaches no more than the sender has, so that a short payment is the contract's to refuse.
        """
        coins = {
            token.name: min(amount, self.balance(token, sender.address))
            for token, amount in paid.items()
            if token.is_coin
        }
        funds = [
            *value,
            *({"denom": denom, "amount": str(amount)} for denom, amount in coins.items() if amount),
        ]
        allowed = [token for token in paid if not token.is_coin]
        for token in allowed:
            self._tell(
                sender, token, {"increase_allowance": {"spender": contract, "amount": str(paid[token])}}
            )
        receipt = self._execute(sender, contract, message, funds, tuple(coins))
        for token in allowed if receipt.rejection else ():
            self._tell(
                sender, token, {"decrease_allowance": {"spender": contract, "amount": str(t.U128.max)}}
            )
        return receipt

    def _tell(self, sender: Actor, token: Token, message: Json) -> Receipt:
        return self._execute(sender, token.name, compact(message), [], ())

    def _execute(
        self, sender: Actor, contract: str, message: bytes, funds: list[Json], owned: Sequence[str]
    ) -> Receipt:
        fields = {"contract_addr": contract, "msg": binary(message), "funds": funds}
        return self.app.transact(sender, {"wasm": {"execute": fields}}, self.clock, owned)
