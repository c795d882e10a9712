"""The tokens of one run, and how a transaction changed their balances."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from proofforge.harnesses.cosmwasm.app import Receipt
from proofforge.harnesses.cosmwasm.wallet import Token, Wallet


@dataclass
class Tokens:
    denoms: dict[str, str] = field(default_factory=dict)
    """By the token's name."""
    balances: dict[str, dict[str, int]] = field(default_factory=dict)
    """As each CW20 last told them, by its address and the holder's."""
    bound: dict[str, dict[str, Token]] = field(default_factory=dict)
    """By the contract's name and the asset's."""
    silent: set[str] = field(default_factory=set)
    """The contracts that only stand for an asset. Their events belong to no trace."""

    def copy(self) -> "Tokens":
        balances = {token: dict(holders) for token, holders in self.balances.items()}
        return Tokens(dict(self.denoms), balances, dict(self.bound), set(self.silent))

    def add_coin(self, name: str) -> None:
        """A name may hold what a denomination may not."""
        self.denoms[name] = f"asset/{hashlib.sha256(name.encode()).hexdigest()[:16]}"

    def coin_changes(self, receipt: Receipt) -> Iterator[tuple[str, str, int]]:
        """Each with the token's name and the holder's address, as the bank reports them."""
        names = {denom: name for name, denom in self.denoms.items()}
        for sender, recipient, denom, amount in bank_transfers(receipt):
            if denom in names:
                yield from ((names[denom], sender, -amount), (names[denom], recipient, amount))

    def cw20_changes(
        self, receipt: Receipt, wallet: Wallet, holders: Sequence[str]
    ) -> Iterator[tuple[str, str, int]]:
        """Each with the token's address and the holder's. Events may lie, so a token that ran is asked."""
        ran = {dict(event.attributes).get("_contract_address") for event in receipt.events}
        for token in (each for each in self.balances if each in ran):
            known = self.balances[token]
            for holder in holders:
                balance = wallet.balance(Token.of_cw20(token), holder)
                yield token, holder, balance - known.get(holder, 0)
                known[holder] = balance


def bank_transfers(receipt: Receipt) -> Iterator[tuple[str, str, str, int]]:
    """Each with its sender, recipient, denomination and amount."""
    for moved in (dict(event.attributes) for event in receipt.events if event.type == "transfer"):
        for coin in moved["amount"].split(","):
            denom = coin.lstrip("0123456789")
            yield moved["sender"], moved["recipient"], denom, int(coin.removesuffix(denom))
