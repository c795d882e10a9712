"""One name for each address, however a scenario or a test spells it.

The reference tells addresses apart by their names, and a chain by their bytes. So before either sees them,
all spellings of one address become one name, on every target alike. A chain's libraries load only if its
form is used.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.contract import base58
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, map_leaves
from proofforge.harnesses.protocol import DEPLOYER, Inapplicable

Deployers = Mapping[str, str]
"""Of each contract, by its name, in the order of deployment."""


@dataclass(frozen=True)
class _Form:
    """How some chains write addresses."""

    normal: Callable[[str], str | None]
    """The one text for all spellings of an address, or None if this is not the form."""
    derived: Callable[[str, Deployers], Iterable[str]]
    """The addresses that harnesses give a name."""
    unset: str | None = None


def _hex(text: str) -> str | None:
    return hex(int(text, 16)) if re.fullmatch("0[xX][0-9a-fA-F]{1,64}", text) else None


def _on_evm_and_move(name: str, _: Deployers) -> Iterable[str]:
    from proofforge.harnesses.evm.accounts import hashed_address
    from proofforge.harnesses.move.accounts import seed_of
    from proofforge.harnesses.move.sui.stage import object_id

    return (hex(int.from_bytes(derive(name))) for derive in (hashed_address, seed_of, object_id))


def _base58(text: str) -> str | None:
    return text if len(text) >= 32 and base58.decode_key(text) else None


def _on_solana(name: str, deployers: Deployers) -> Iterable[str]:
    from proofforge.compiler.contract.solana_keys import AddressBook

    return [str(AddressBook([name] if name in deployers else []).key(name))]


def _account_id(text: str) -> str | None:
    return text if text.endswith(".near") else None


def _on_near(name: str, deployers: Deployers) -> Iterable[str]:
    from proofforge.harnesses.near.accounts import AccountNames

    with suppress(Inapplicable):
        yield AccountNames(deployers).address_of(name)


def _bech32(text: str) -> str | None:
    return text.lower() if re.fullmatch("cosmwasm1[0-9a-z]{38,58}|COSMWASM1[0-9A-Z]{38,58}", text) else None


def _on_cosmwasm(name: str, deployers: Deployers) -> Iterable[str]:
    from proofforge.harnesses.cosmwasm.addresses import of_actor
    from proofforge.harnesses.cosmwasm.chain import nth_place

    return [nth_place(list(deployers).index(name) + 1).address if name in deployers else of_actor(name)]


_FORMS: Final = (
    _Form(_hex, _on_evm_and_move, unset="0x0"),
    _Form(_base58, _on_solana, unset="1" * 32),
    _Form(_account_id, _on_near),
    _Form(_bech32, _on_cosmwasm),
)


class Spellings:
    """An address goes by the name under which it was first met."""

    def __init__(self, actors: Iterable[str] = (DEPLOYER,)) -> None:
        self.actors = list(actors)
        """The names met so far that spell no address."""
        self._deployers: dict[str, str] = {}
        self._known = {name: name for name in ("", *self.actors)}
        self._by_address: dict[_Form, dict[str, str]] = {}

    @property
    def any_spelled_out(self) -> bool:
        return bool(self._by_address)

    def add_contract(self, name: str, deployer: str) -> None:
        self._deployers[name], self._known[name] = deployer, name
        for form in _FORMS:
            if form.normal(name) is not None:
                self._names(form)
        for form, names in self._by_address.items():
            names.update(dict.fromkeys(self._addresses(form, name), name))

    def name(self, written: str) -> str:
        if written not in self._known:
            self._known[written] = self._meet(written)
        return self._known[written]

    def value(self, type_: t.Type, value: Value) -> Value:
        return map_leaves(type_, value, lambda of, leaf: self.name(str(leaf)) if of == t.ADDRESS else leaf)

    def values(self, members: Iterable[t.Member], values: Iterable[Value]) -> tuple[Value, ...]:
        return tuple(self.value(member.type, each) for member, each in zip(members, values, strict=True))

    def _meet(self, written: str) -> str:
        for form in _FORMS:
            if (address := form.normal(written)) is not None:
                # Chains give back hex and Bech32 in lower case.
                return self._names(form).setdefault(
                    address, written if address == written else written.lower()
                )
        derived = [
            (names, each)
            for form, names in self._by_address.items()
            for each in self._addresses(form, written)
        ]
        name = next((names[address] for names, address in derived if address in names), written)
        for names, address in derived:
            names.setdefault(address, name)
        self.actors.append(written)
        return name

    def _names(self, form: _Form) -> dict[str, str]:
        if form not in self._by_address:
            names = self._by_address[form] = {form.unset: ""} if form.unset else {}
            for name in (*self.actors, *self._deployers):
                names.update(dict.fromkeys(self._addresses(form, name), self._known[name]))
        return self._by_address[form]

    def _addresses(self, form: _Form, name: str) -> Iterable[str]:
        """A peer may be named by an address."""
        return [address] if (address := form.normal(name)) else form.derived(name, self._deployers)
