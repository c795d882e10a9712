"""Finds the accounts of one call, as Anchor's client does, and by the sources that a port adds to the IDL.

A source has the form of an IDL's seed. Besides `const`, `arg` and `account`, its `kind` may be `caller`,
`deployer`, `program`, `actor`, `pda`, `token`, `owner` or `integer`. An instruction's `sources` go by
account.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Final

from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.solana_keys import AddressBook, derive
from proofforge.compiler.contract.values import Json, fits
from proofforge.harnesses.prebuilt import Unsupported
from proofforge.harnesses.protocol import DEPLOYER, Inapplicable
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.borsh import borsh
from proofforge.harnesses.solana.layouts import Layouts, NoSuchField, Typed, value_at
from proofforge.harnesses.wire.errors import Undecodable

MAX_SEEDS: Final = 15
MAX_SEED_BYTES: Final = 32

_NOWHERE: Final = Pubkey(b"no address has seeds like these.")
"""Stands in for an account that cannot exist, so that the program gets to refuse the call."""
_SIGNING: Final = ("actor", "deployer")


@dataclass(frozen=True)
class Sender:
    key: Pubkey
    book: AddressBook
    look_up: Callable[[Pubkey], Account] = lambda _: Account.default()
    deployer: str = DEPLOYER


@dataclass(frozen=True)
class Home:
    """The program whose instruction it is."""

    id: Pubkey
    published_id: Pubkey
    """Among constant seeds it stands for the id under which the program was deployed."""
    layouts: Callable[[], Layouts]


class Accounts:
    """Its methods raise `Inapplicable` for an account that cannot be found."""

    def __init__(self, home: Home, described: Json, arguments: Mapping[str, Typed], sender: Sender) -> None:
        self.keys: dict[str, Pubkey] = {}
        self.creations: dict[Pubkey, Instruction] = {}
        """For each token account that was asked for, and that the sender should create first."""
        self._home = home
        self._described = described
        self._declared = {account["name"]: account for account in described["accounts"]}
        self._sources: Mapping[str, Json] = described.get("sources", {})
        self._arguments = arguments
        self._sender = sender
        self._codec = borsh(sender.book)
        self._sought: list[str] = []

    def instruction(self) -> Instruction:
        """Only the sender and those whom the port names sign, so a program that wants more gets to refuse."""
        metas = [
            AccountMeta(key, signs and account.get("signer", False), account.get("writable", False))
            for name, account in self._declared.items()
            for key in [self.named(name)]
            for signs in [key == self._sender.key or self._cosigns(self._sources.get(name, {}), key)]
        ]
        unsent = self._described.get("unsent", ())
        data = b"".join(
            self._codec.encode(*each) for name, each in self._arguments.items() if name not in unsent
        )
        return Instruction(self._home.id, bytes(self._described["discriminator"]) + data, metas)

    def named(self, name: str) -> Pubkey:
        if name not in self.keys:
            if name in self._sought:
                raise Inapplicable(f"the IDL finds the account `{name}` by what that account holds")
            self._sought.append(name)
            self.keys[name] = self.key(self._source_of(name))
            self._sought.pop()
        return self.keys[name]

    def key(self, source: Json) -> Pubkey:
        data = self.seed(source)
        if len(data) != len(bytes(_NOWHERE)):
            raise Inapplicable(f"`{source.get('path', data.hex())}` is no address")
        return Pubkey(data)

    def seed(self, source: Json) -> bytes:
        match source["kind"]:
            case "const":
                value = bytes(source["value"])
                return bytes(self._home.id) if value == bytes(self._home.published_id) else value
            case "caller":
                return bytes(self._sender.key)
            case "program":
                return bytes(self._home.id)
            case "actor" | "deployer":
                return bytes(self._sender.book.key(source.get("name", self._sender.deployer)))
            case "pda":
                return bytes(self._pda(source))
            case "token":
                return bytes(self._token_account(source))
            case "owner":
                return bytes(self._sender.look_up(self.named(source["path"])).owner)
            case "integer":
                return self._integer(source)
            case "account" if "." not in source["path"]:
                return bytes(self.named(source["path"]))
            case "account" if source["path"] in self._sources:
                return self.seed(self._sources[source["path"]])
            case "account":
                field = self._field(source)
                return bytes(_NOWHERE) if field is None else self.as_seed(field)
            case "arg":
                return self.as_seed(self._argument(source["path"]))
        raise Inapplicable(f"the IDL has a seed of the unknown kind `{source['kind']}`")

    def as_seed(self, typed: Typed) -> bytes:
        data = self._codec.encode(*typed)
        return data[4:] if type(typed[0]) in (t.StringType, t.BytesType, t.BoundedListType) else data

    def _cosigns(self, source: Json, key: Pubkey) -> bool:
        """Nobody has the key of the unset address, or of one off the curve."""
        has_key = key.is_on_curve() and key != Pubkey.default()
        return source.get("kind") in _SIGNING or (source.get("signs", False) and has_key)

    def _source_of(self, name: str) -> Json:
        account = self._declared.get(name, {})
        if name in self._sources:
            return self._sources[name]
        if pda := account.get("pda"):
            return {**pda, "kind": "pda"}
        if "address" in account:
            return {"kind": "actor", "name": str(Pubkey.from_string(account["address"]))}
        for owned in self._declared:
            if f"The owner of `{owned}`" in account.get("docs", ()):
                return {"kind": "owner", "path": owned}
        for argument, (type_, _) in self._arguments.items():
            stated = f"The argument `{argument}`" in account.get("docs", ())
            if type_ == t.ADDRESS and (stated or (argument == name and not account.get("signer"))):
                return {"kind": "arg", "path": argument}
        if account.get("signer"):
            return {"kind": "caller"}
        for holder in account.get("relations", ()):
            if holder not in self._sought:
                return {"kind": "account", "path": f"{holder}.{name}"}
        raise Inapplicable(f"the IDL does not say how to find the account `{name}`")

    def _pda(self, source: Json) -> Pubkey:
        owner = self.key(source["program"]) if "program" in source else self._home.id
        seeds = tuple(map(self.seed, source["seeds"]))
        can_exist = len(seeds) <= MAX_SEEDS and all(len(each) <= MAX_SEED_BYTES for each in seeds)
        return derive(seeds, owner) if can_exist else _NOWHERE

    def _token_account(self, source: Json) -> Pubkey:
        owner, mint = self.key(source["owner"]), self.key(source["mint"])
        if (program := self._sender.look_up(mint).owner) not in tokens.PROGRAMS.values():
            return _NOWHERE
        address = tokens.associated_address(owner, mint, program)
        if source["create"] and not self._sender.look_up(address).data:
            self.creations[address] = tokens.create_associated(self._sender.key, owner, mint, program)
        return address

    def _integer(self, source: Json) -> bytes:
        type_ = (t.SignedType if source["signed"] else t.IntType)(source["bits"])
        value = self._argument(source["path"])[1]
        if not fits(type_, value):
            raise Inapplicable(f"a seed takes `{source['path']}` as {type_}, which cannot hold {value!r}")
        return self._codec.encode(type_, value)

    def _argument(self, path: str) -> Typed:
        name, *fields = path.split(".")
        if (found := argument_named(name, self._arguments)) is None:
            raise Inapplicable(f"a seed is `{name}`, which is no argument")
        try:
            return value_at(self._arguments[found], fields)
        except NoSuchField as error:
            raise Inapplicable(f"a seed is `{path}`, but {error}") from None

    def _field(self, source: Json) -> Typed | None:
        """None if the account is absent or of another type, which the program can refuse by itself."""
        name, *fields = source["path"].split(".")
        account = self._sender.look_up(self.named(name))
        try:
            return self._home.layouts().read(account, None, fields, self._codec) if account.data else None
        except Undecodable:
            return None
        except NoSuchField as error:
            raise Inapplicable(f"an account is found by `{source['path']}`, but {error}") from None
        except Unsupported as error:
            raise Inapplicable(f"`{source['path']}` cannot be read, because of `{error}`") from None


def argument_named(name: str, known: Iterable[str]) -> str | None:
    """Rust spells an argument that only `#[instruction]` uses with an underscore, on either side."""
    alike = [each for each in known if each.lstrip("_") == name.lstrip("_")]
    return name if name in alike else next(iter(alike), None)
