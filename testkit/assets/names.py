"""The tokens of one run by name, and the steps that a wallet takes with them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.limits import MAX_TOKEN_DECIMALS
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.contract.values import BadValue, Value, from_json, leaves
from proofforge.harnesses.protocol import MAIN, Clock, CreateAsset, Transfer
from proofforge.testkit.assets.kinds import SECOND_KINDS
from proofforge.testkit.scenario.script import ISSUER
from proofforge.testkit.scenario.spellings import Spellings

_ASSET: Final = t.Member("asset", t.ADDRESS)
CREATE: Final = Method("asset", (t.Member("name", t.ADDRESS),))
TRANSFER: Final = Method("transfer", (_ASSET, t.Member("to", t.ADDRESS), t.Member("amount", t.U128)))
BALANCE: Final = Method("balance", (_ASSET, t.Member("holder", t.ADDRESS)), t.U128, view=True)


class TokenNames:
    """Every method raises `BadValue` for what no chain, or not every chain, could do."""

    def __init__(
        self, interfaces: Mapping[str, Interface], spellings: Spellings, is_deployed: Callable[[str], bool]
    ) -> None:
        self._interfaces, self._spellings, self._is_deployed = interfaces, spellings, is_deployed
        self.created: list[str] = []

    def create(
        self, name: str, balances: Mapping[str, int], decimals: int, kinds: Iterable[str], clock: Clock
    ) -> CreateAsset:
        if not name or name in (
            MAIN,
            ISSUER,
            *self._interfaces,
            *self._spellings.actors,
            *balances,
            *self._by_name(),
        ):
            raise BadValue(f"`{name}` already names a token, a contract or an actor", ("name",))
        for kind in set(kinds) - set(SECOND_KINDS):
            raise BadValue(f"there is no kind `{kind}`; write {' or '.join(SECOND_KINDS)}", ("kind",))
        if type(decimals) is not int or not 0 <= decimals <= MAX_TOKEN_DECIMALS:
            raise BadValue(f"a token has from 0 to {MAX_TOKEN_DECIMALS} decimals", ("decimals",))
        given: dict[str, int] = {}
        for written, amount in balances.items():
            holder = self.holder(written)
            if holder in (MAIN, ISSUER, *self._interfaces, *given):
                raise BadValue(f"`{written}` is not an actor, or is named twice", ("balances", written))
            given[holder] = _amount(amount, ("balances", written))
        _amount(sum(given.values()), ("balances",))
        self.created.append(name)
        self._spellings.add_contract(name, ISSUER)
        return CreateAsset(
            name, tuple(each for each in given.items() if each[1]), decimals, frozenset(kinds), clock=clock
        )

    def token(self, written: str) -> str:
        """The name that harnesses know."""
        known = self._by_name()
        if written not in known:
            hint = nearest(written, known, "declare it under `[[asset]]`, or with `chain.asset`")
            raise BadValue(f"there is no token `{written}`; {hint}")
        if known[written] not in self.created and not self._is_deployed(known[written]):
            raise BadValue(f"the contract that issues `{written}` is not deployed yet")
        return known[written]

    def holder(self, written: str) -> str:
        if (name := self._spellings.name(written)) in ("", *self.created):
            raise BadValue(f"`{written}` is {'a token' if name else 'the unset address'}, and holds nothing")
        return name

    def transfer(self, token: str, caller: str, to: str, amount: int, clock: Clock) -> Transfer:
        step = Transfer(self.token(token), self.holder(to), _amount(amount, ("amount",)), caller, clock)
        if step.amount == 0 or step.to == caller:
            raise BadValue("NEAR's tokens refuse a transfer of nothing, and one to its sender")
        return step

    def check_arguments(self, method: Method, args: Sequence[Value], binding: Interface | None) -> None:
        """`binding` is the contract, if `method` deploys it."""
        bound = {asset.bound_by for asset in binding.assets} if binding else set()
        for param, arg in zip(method.params, args, strict=True):
            if param.name in bound:
                if self.token(str(arg)) != arg:
                    raise BadValue(f"a contract cannot bind its own token `{arg!s}`")
            elif named := set(_addresses(param.type, arg)).intersection(self.created):
                raise BadValue(f"`{min(named)}` is a token, which has no address on some chains")

    def _by_name(self) -> dict[str, str]:
        """An issued token goes by its contract's name, and the main contract's also by its variable's."""
        issuers = {name: name for name, each in self._interfaces.items() if each.issued}
        own = self._interfaces[MAIN].issued if MAIN in self._interfaces else None
        return {**({own.name: MAIN} if own else {}), **issuers, **{name: name for name in self.created}}


def _addresses(type_: t.Type, value: Value) -> Iterator[str]:
    return (str(leaf) for of, leaf in leaves(type_, value) if of == t.ADDRESS)


def _amount(written: object, path: tuple[str, ...]) -> int:
    amount = from_json(t.U128, written, path)
    assert isinstance(amount, int)
    return amount
