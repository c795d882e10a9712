"""What holding and issuing an asset means: the tokens' balances, and a contract's own count of them.

A token goes by a name. An issued one has the name of its contract.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Asset, Function, Module
from proofforge.compiler.reference.operators import fit, require


@dataclass(frozen=True)
class Balance:
    """A key of the world's storage."""

    token: str
    holder: str


@dataclass(frozen=True)
class _Binding:
    contract: str
    asset: str


@dataclass(frozen=True)
class Tokens:
    """As one transaction sees them."""

    storage: Mapping[Hashable, Any]
    write: Callable[[Hashable, Any], None]
    lends: bool = False
    """Whether a wallet may pay what it lacks."""

    def add(self, token: str, holder: str, change: int) -> None:
        self.write(key := Balance(token, holder), self.storage.get(key, 0) + change)

    def transfer(self, token: str, src: str, dst: str, amount: int) -> None:
        require(self.lends or amount <= self.storage.get(Balance(token, src), 0), f.INSUFFICIENT_FUNDS)
        self.add(token, src, -amount)
        self.add(token, dst, amount)

    def bind(self, contract: str, module: Module, args: tuple[Value, ...]) -> None:
        named = (
            dict(zip((param.name for param in module.init.params), args, strict=True)) if module.init else {}
        )
        taken: set[Value] = {"", contract}
        for asset in module.assets:
            if asset.bound_by:
                require((token := named[asset.bound_by]) not in taken, f.BAD_INPUT)
                taken.add(token)
                self.write(_Binding(contract, asset.name), token)

    def token_of(self, contract: str, asset: Asset) -> str:
        return contract if asset.issued else str(self.storage[_Binding(contract, asset.name)])

    def collect(
        self, contract: str, module: Module, entry: Function, args: tuple[Value, ...], caller: str
    ) -> None:
        for asset, amount in amounts_paid(module, entry, args):
            if self.lends and asset.issued:  # Only what others hold can be lent.
                in_wallets = self._count(contract, asset.supply) - self._count(contract, asset.held)
                require(amount <= in_wallets, f.INSUFFICIENT_FUNDS)
            self.transfer(self.token_of(contract, asset), caller, contract, amount)

    def credit(self, contract: str, module: Module, entry: Function, args: tuple[Value, ...]) -> None:
        for asset, amount in amounts_paid(module, entry, args):
            self.write((contract, asset.held.name), fit(self._count(contract, asset.held) + amount, t.U128))

    def move(self, contract: str, op: n.AssetOp, asset: Asset, to: str, amount: int) -> None:
        require(op is n.AssetOp.BURN or to not in ("", contract), f.BAD_INPUT)
        token = self.token_of(contract, asset)
        held, supply = self._count(contract, asset.held), self._count(contract, asset.supply)
        match op:
            case n.AssetOp.SEND:
                require(amount <= held, f.INSUFFICIENT_FUNDS)
                self.write((contract, asset.held.name), held - amount)
                self.add(token, contract, -amount)
                self.add(token, to, amount)
            case n.AssetOp.MINT:
                require(asset.issued and supply + amount <= asset.issued.max_supply, f.OVERFLOW)
                self.write((contract, asset.supply.name), supply + amount)
                self.add(token, to, amount)
            case n.AssetOp.BURN:
                require(amount <= held, f.INSUFFICIENT_FUNDS)
                self.write((contract, asset.held.name), held - amount)
                self.write((contract, asset.supply.name), supply - amount)
                self.add(token, contract, -amount)
            case _:
                assert_never(op)

    def _count(self, contract: str, counter: n.State) -> int:
        return int(self.storage.get((contract, counter.name), 0))


def amounts_paid(module: Module, entry: Function, args: tuple[Value, ...]) -> list[tuple[Asset, int]]:
    """Those that are not zero."""
    named: dict[str, Any] = dict(zip((param.name for param in entry.params), args, strict=True))
    return [(module.asset(each.asset), named[each.param]) for each in entry.paid if named[each.param]]


def movements(
    before: Mapping[Hashable, Any], after: Mapping[Hashable, Any]
) -> tuple[tuple[str, str, int], ...]:
    """Each balance among the keys of `before` that has changed: its token, its holder and the change."""
    old = {key: was if isinstance(was, int) else 0 for key, was in before.items() if isinstance(key, Balance)}
    return netted((key.token, key.holder, after[key] - was) for key, was in old.items())


def netted(changes: Iterable[tuple[str, str, int]]) -> tuple[tuple[str, str, int], ...]:
    totals = Counter[tuple[str, str]]()
    for token, holder, change in changes:
        totals[token, holder] += change
    return tuple(sorted((*key, change) for key, change in totals.items() if change))
