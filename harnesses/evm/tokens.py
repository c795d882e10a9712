"""ERC-20 tokens as a wallet knows them: by the standard's methods and events alone, whoever wrote them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from eth_abi.abi import encode
from eth_hash.auto import keccak

from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.evm.accounts import UNSET, AddressBook, hashed_address
from proofforge.harnesses.evm.codec import Log, selector
from proofforge.harnesses.evm.machine import Machine, Receipt, Transaction
from proofforge.harnesses.protocol import Clock, Movement, net_movements
from proofforge.harnesses.wire.errors import Undecodable

_TRANSFER: Final = keccak(b"Transfer(address,address,uint256)")
_APPROVAL: Final = keccak(b"Approval(address,address,uint256)")
_READER: Final = hashed_address("a wallet that reads")


def bindings(interface: Interface, args: Sequence[Value]) -> dict[str, str]:
    """The token of each asset that these arguments of `__init__` bind."""
    named = {param.name: arg for param, arg in zip(interface.init_params, args, strict=True)}
    return {asset.name: str(named[asset.bound_by]) for asset in interface.assets if asset.bound_by}


def request(method: str, account: bytes, amount: int) -> bytes:
    """Of `transfer` or `approve`."""
    return selector(f"{method}(address,uint256)") + encode(["address", "uint256"], [account, amount])


def is_granted(receipt: Receipt) -> bool:
    """Older tokens answer with nothing."""
    return not (receipt.reverted or receipt.halt) and receipt.output[:32] in (b"", (1).to_bytes(32))


@dataclass(frozen=True)
class _Known:
    issuers: frozenset[bytes] = frozenset()
    """Contracts that are their own token, and have events of their own too."""
    tokens: tuple[bytes, ...] = ()
    balances: Mapping[tuple[bytes, bytes], int] = field(default_factory=dict)
    """By token and holder, as last told."""


class Tokens:
    """Its methods raise `Undecodable` where a token does not tell a balance."""

    def __init__(self, machine: Machine, book: AddressBook) -> None:
        self._machine = machine
        self._book = book
        self.known = _Known()

    def add(self, token: bytes, *, is_issuer: bool) -> None:
        """It is new, so nobody held any."""
        known = self.known
        kept = {key: amount for key, amount in known.balances.items() if key[0] != token}
        issuers = known.issuers | {token} if is_issuer else known.issuers - {token}
        self.known = _Known(issuers, tuple(dict.fromkeys((*known.tokens, token))), kept)

    def has_logged(self, log: Log) -> bool:
        if log.address in self.known.issuers:
            return log.topics[:1] in ((_TRANSFER,), (_APPROVAL,))
        return log.address in self.known.tokens

    def balance(self, token: bytes, holder: bytes, clock: Clock) -> int:
        data = selector("balanceOf(address)") + holder.rjust(32, b"\0")
        receipt = self._machine.ask(Transaction(_READER, token, data, clock=clock))
        if receipt.reverted or receipt.halt or len(receipt.output) < 32:
            raise Undecodable(f"the token `{self._book.name(token)}` does not answer `balanceOf`")
        return int.from_bytes(receipt.output[:32])

    def movements(self, logs: Sequence[Log], clock: Clock) -> tuple[Movement, ...]:
        """Since they were last asked for. The logs only add to those who are asked about."""
        if not self.known.tokens:
            return ()
        before, name = self.known.balances, self._book.name
        holders = {*map(self._book.address, self._book.names), *_parties(logs)} - {UNSET}
        pairs = {*before, *((token, holder) for token in self.known.tokens for holder in holders)}
        after = {pair: self.balance(*pair, clock) for pair in sorted(pairs)}
        self.known = replace(self.known, balances=after)
        return net_movements(
            (name(token), name(holder), amount - before.get((token, holder), 0))
            for (token, holder), amount in after.items()
        )


def _parties(logs: Iterable[Log]) -> list[bytes]:
    return [topic[12:] for log in logs if log.topics[:1] == (_TRANSFER,) for topic in log.topics[1:3]]
