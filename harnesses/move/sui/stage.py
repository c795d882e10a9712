"""The packages and coins that share one test VM, and the Move that each step performs among them."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts, seed_of
from proofforge.harnesses.move.packages import refuse_value
from proofforge.harnesses.move.sui import arguments
from proofforge.harnesses.move.sui.versions import prefix_of
from proofforge.harnesses.move.transactions import Transaction
from proofforge.harnesses.protocol import (
    DEPLOYER,
    Call,
    CreateAsset,
    Deploy,
    Inapplicable,
    ReadBalance,
    Step,
    Transfer,
    Upgrade,
)
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BCS, BinaryValues

_FIRST_ARGUMENT: Final = 10
"""Its column in a row."""
_FIRST_ADDRESS: Final = 0xF000
_OTHER_PACKAGE: Final = "0xbad"
_MANY: Final = 2**16
_WALLET: Final = "&mut objects.wallet"
_PLAIN_MIGRATION: Final = Method("migrate", ())
_GENESIS: Final = (t.BoundedListType(t.ADDRESS, _MANY), t.BoundedListType(t.U64, _MANY))


def object_id(name: str) -> bytes:
    """The id that Sui gives the first object of the transaction that publishes under this name."""
    return hashlib.blake2b(b"\xf1" + seed_of(name) + bcs.integer(0), digest_size=32).digest()


@dataclass(frozen=True, slots=True)
class Action:
    """A case of the test module's dispatcher. Its code returns the BCS of its result, if it has one."""

    code: str = "return vector[]"
    params: tuple[t.Type, ...] = ()
    mutates: bool = False


@dataclass(frozen=True, slots=True)
class Play:
    """One transaction. It has no `abi` if it is a wallet's own."""

    action: Action
    args: Sequence[bytes]
    sender: str
    time: int
    abi: MoveAbi | None = None
    method: Method | None = None


@dataclass
class Package:
    name: str
    publisher: str
    position: int
    coins: Mapping[str, str]
    """The token behind each asset."""
    versions: list[Artifact] = field(default_factory=list)

    @property
    def address(self) -> str:
        return hex(_FIRST_ADDRESS + self.position)

    @property
    def module(self) -> str:
        return f"{self.address}::{self.versions[0].details['module']}"

    @property
    def state(self) -> str:
        """Its field of the test module's `Objects`."""
        return f"state_{self.position}"

    def has(self, version: Artifact) -> bool:
        return any(each.files == version.files for each in self.versions)

    def function(self, version: Artifact, name: str) -> str:
        position = [each.files for each in self.versions].index(version.files)
        return f"{self.module}::{prefix_of(position, len(self.versions))}{name}"


class Stage:
    """It holds all that `steps` deploy, create or upgrade to, from the start."""

    def __init__(self, steps: Sequence[Step], accounts: Accounts) -> None:
        self.accounts = accounts
        self.packages: dict[str, Package] = {}
        self.tokens: dict[str, str] = {}
        """The Move type of each."""
        self.created: list[str] = []
        self._values = BinaryValues(BCS, accounts.address, accounts.name)
        self._abis: dict[tuple[str, int], MoveAbi] = {}
        for step in steps:
            if isinstance(step, CreateAsset):
                self.tokens[step.name] = f"Token{len(self.created)}"
                self.created.append(step.name)
            elif isinstance(step, Deploy):
                self._add(step)
            elif isinstance(step, Upgrade) and not self.packages[step.name].has(step.artifact):
                self.packages[step.name].versions.append(step.artifact)
        self.events = list(
            dict.fromkeys(
                (package.name, event["name"])
                for package in self.packages.values()
                for version in package.versions
                for event in version.details["events"].values()
            )
        )
        """Each one's package and struct."""

    def _add(self, step: Deploy) -> None:
        if step.name in self.packages:
            raise Inapplicable(f"`{step.name}` holds coins, and cannot be deployed a second time")
        interface = step.artifact.interface
        given = dict(zip((param.name for param in interface.init_params), step.args, strict=False))
        coins = {
            each.name: str(given[each.bound_by]) if each.bound_by else step.name for each in interface.assets
        }
        package = Package(step.name, step.caller, len(self.packages), coins, [step.artifact])
        self.packages[step.name] = package
        if interface.issued:
            self.tokens[step.name] = f"{package.module}::{step.artifact.details['issuedCoin']}"
        for token in coins.values():
            self._type_of(token)

    def actions(self) -> Iterator[Action]:
        """All that a step could come to perform."""
        yield Action()
        for package in self.packages.values():
            for version in package.versions:
                interface = version.interface
                migration = _migration(version) if "migration" in version.details else None
                for method in filter(None, (interface.init, migration, *interface.entrypoints)):
                    yield self._calling(package, version, method)
        for token in self.tokens:
            yield from (self._transferring(token), self._reading(token))
        yield from map(self._creating, self.created)

    def play(self, step: Step, running: Mapping[str, Artifact]) -> Play:
        """`running` has each contract's version. Raises `KeyError` for a method that it lacks."""
        match step:
            case Deploy():
                interface = step.artifact.interface
                bound = {asset.bound_by for asset in interface.assets}
                pairs = zip(interface.init_params, step.args, strict=True)
                args = [arg for param, arg in pairs if param.name not in bound]
                return self._sent(step.name, step.artifact, interface.init, args, step)
            case Upgrade():
                return self._sent(step.name, step.artifact, _migration(step.artifact), step.args, step)
            case Call():
                refuse_value(step)
                method = self._abi(step.to, running[step.to]).method(step.method)
                return self._sent(step.to, running[step.to], method, step.args, step)
            case CreateAsset():
                holders, amounts = ([each[at] for each in step.balances] for at in (0, 1))
                if sum(amount for _, amount in step.balances) > t.U64.max:
                    raise Inapplicable(
                        f"Sui's coins count in a u64, which cannot hold the supply of `{step.name}`"
                    )
                return self._of_wallet(self._creating(step.name), (tuple(holders), tuple(amounts)), step)
            case Transfer():
                return self._of_wallet(self._transferring(step.token), (step.to, step.amount), step)
            case ReadBalance():
                return self._of_wallet(self._reading(step.token), (step.holder,), step)
            case _:
                assert_never(step)

    def raw(self, name: str, version: Artifact, transaction: Transaction) -> Play:
        abi, method, package = self._abi(name, version), transaction.method, self.packages[name]
        action = self._calling(package, version, method) if method else Action()
        return Play(action, transaction.args, transaction.sender, transaction.time, abi, method)

    def probe(self, step: Upgrade, old: Artifact) -> Play | None:
        """A call of the version that `step` has replaced, unless nothing can lock that one out."""
        if not old.details.get("checksVersion") and old.interface.init is None:
            return None
        for method in sorted(old.interface.entrypoints, key=lambda each: each.view):
            if " " not in method.name:  # Such a one reads storage, and is the harness's own.
                return self._sent(step.name, old, method, [values.zero(p.type) for p in method.params], step)
        return None

    def _abi(self, name: str, version: Artifact) -> MoveAbi:
        if (name, id(version)) not in self._abis:
            self._abis[name, id(version)] = MoveAbi(version, self.accounts, name)
        return self._abis[name, id(version)]

    def _sent(
        self,
        name: str,
        version: Artifact,
        method: Method | None,
        args: Sequence[Value],
        step: Deploy | Call | Upgrade,
    ) -> Play:
        encoded = self._abi(name, version).arguments(_on_wire(version, method), args) if method else ()
        return self.raw(name, version, Transaction(method, encoded, step.caller, step.clock.time))

    def _of_wallet(
        self, action: Action, args: Sequence[Value], step: CreateAsset | Transfer | ReadBalance
    ) -> Play:
        encoded = [self._values.encode(*pair) for pair in zip(action.params, args, strict=True)]
        return Play(action, encoded, step.caller if isinstance(step, Transfer) else DEPLOYER, step.clock.time)

    def _calling(self, package: Package, version: Artifact, method: Method) -> Action:
        details, migrates = version.details, method is _migration(version)
        special = "migration" if migrates else "initializer" if method is version.interface.init else None
        function = details[special] if special else details["functions"][method.name]
        params = _on_wire(version, method).params
        paid = {each.param: package.coins[each.asset] for each in method.paid}
        # Replays leave out what cannot mutate, and lending the state so has the compiler vouch for that.
        args = [f"&{'mut ' * function['mutatesState']}objects.{package.state}", *["&cap"] * migrates]
        for param, fetched in zip(params, _fetched([each.type for each in params]), strict=True):
            args.append(self._paying(paid[param.name], fetched) if param.name in paid else fetched)
        args += ["clock"] * function["takesClock"] + ["ctx"] * (not method.view)
        types = [
            self._type_of(package.coins[each.name]) for each in version.interface.assets if each.bound_by
        ]
        generics = f"<{', '.join(types)}>" if types and not method.view else ""
        code = f"{package.function(version, function['name'])}{generics}({', '.join(args)})"
        if migrates:
            code = f"let cap = {self._cap(package)}; {code}; std::unit_test::destroy(cap)"
        code = f"return encode({code})" if method.view and method.result else f"{code}; return vector[]"
        return Action(code, tuple(each.type for each in params), function["mutatesState"])

    def _cap(self, package: Package) -> str:
        """The publisher owns the package's own, and anyone can have that of some other package."""
        publisher = f"@0x{self.accounts.address(package.publisher).hex()}"
        owned = f"if (ctx.sender() == {publisher}) @{package.address} else @{_OTHER_PACKAGE}"
        return f"sui::package::test_publish(object::id_from_address({owned}), ctx)"

    def _paying(self, token: str, amount: str) -> str:
        return f"wallet::pay<{self._type_of(token)}>({_WALLET}, {self.number_of(token)}, {amount}, ctx)"

    def _creating(self, token: str) -> Action:
        call = f"wallet::create<{self._type_of(token)}>({_WALLET}, {', '.join(_fetched(_GENESIS))})"
        return Action(f"{call}; return vector[]", _GENESIS, mutates=True)

    def _transferring(self, token: str) -> Action:
        to, amount = _fetched(params := (t.ADDRESS, t.U128))
        call = f"transfer::public_transfer({self._paying(token, amount)}, {to})"
        return Action(f"{call}; return vector[]", params, mutates=True)

    def _reading(self, token: str) -> Action:
        [holder] = _fetched([t.ADDRESS])
        return Action(
            f"return encode(wallet::balance<{self._type_of(token)}>({_WALLET}, {holder}))", (t.ADDRESS,)
        )

    def number_of(self, token: str) -> int:
        return list(self.tokens).index(token)

    def _type_of(self, token: str) -> str:
        if token not in self.tokens:
            raise Inapplicable(f"on Sui a token is a type, and there is none for `{token}`")
        return self.tokens[token]


def _migration(version: Artifact) -> Method:
    return version.interface.migrate or _PLAIN_MIGRATION


def _on_wire(version: Artifact, method: Method) -> Method:
    """A type argument stands for each parameter that binds an asset."""
    if method is not version.interface.init:
        return method
    bound = {asset.bound_by for asset in version.interface.assets}
    return Method(method.name, tuple(param for param in method.params if param.name not in bound))


def _fetched(types: Sequence[t.Type]) -> list[str]:
    return [arguments.fetched(type_, _FIRST_ARGUMENT + 2 * at) for at, type_ in enumerate(types)]
