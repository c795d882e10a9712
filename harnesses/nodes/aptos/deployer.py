"""Deploys to any Aptos node, as an object that the signer owns. The official CLI compiles the package."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Final

from aptos_sdk import ed25519
from aptos_sdk.account import Account
from aptos_sdk.account_address import AccountAddress

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos.tokens import named_object
from proofforge.harnesses.nodes.aptos.chain import failure_of
from proofforge.harnesses.nodes.aptos.client import CLIENT_ERRORS, Rest, object_address, payload_of
from proofforge.harnesses.nodes.aptos.courier import AptosCourier
from proofforge.harnesses.nodes.aptos.localnet import LOCALNET, account_of
from proofforge.harnesses.nodes.aptos.package import DEPLOYMENT, Package, compile_package, digest_of, unhex
from proofforge.harnesses.nodes.deployment import Deployer, Recorded
from proofforge.harnesses.nodes.errors import CommandFailed, NodeError
from proofforge.harnesses.nodes.janitor import Janitor
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.keys import parse_secret, read_yaml, variable
from proofforge.harnesses.nodes.process import ProcessHost, find_program
from proofforge.harnesses.nodes.spec import Host
from proofforge.harnesses.protocol import MAIN, Outcome, Unavailable

_DIGEST: Final = "bytecodeSha256"


class AptosDeployer(Deployer):
    client_errors = CLIENT_ERRORS
    address_form = "0x and 64 hex digits, or one digit for a special address"
    fee_unit = "octas a unit of gas"

    def load_key(self) -> None:
        self._key = _find_key()
        self.progress.deployer = str(self._key.address())

    @staticmethod
    def is_address(text: str) -> bool:
        return re.fullmatch(r"0x(?:[0-9a-fA-F]{64}|[0-9a-fA-F])", text) is not None

    @classmethod
    def token_form(cls) -> str:
        return f"named by the address of its fungible asset's metadata: {cls.address_form}"

    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        abi, key = MoveAbi(artifact, _accounts(), MAIN), self._key
        with self._connected(journal) as (rest, courier, host):

            def publication() -> Signed | Outcome:
                number = rest.sequence_number(key)
                try:
                    package = compile_package(host, artifact, abi, object_address(key, number))
                except CommandFailed as refusal:
                    return Outcome(fault=f"the package cannot be compiled: {refusal}")
                return _noting(
                    package, courier.sign(payload_of(DEPLOYMENT, "publish", package.arguments), number)
                )

            courier.explain = lambda status: Outcome(fault=f"the package cannot be published: {status}")
            outcome = courier.deliver("publish", publication)
            if not (published := courier.landed("publish")):
                return outcome
            self._note(abi, object_address(key, published.facts["sequenceNumber"]), published)
            if (init := artifact.interface.init) is None:
                return outcome
            module = f"{self.progress.address}::{abi.module}"
            call = payload_of(module, abi.function(init)["name"], abi.arguments(init, args))
            courier.explain = lambda status: failure_of(abi, status, None)
            return courier.deliver("__init__", lambda: courier.sign(call, rest.sequence_number(key)))

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        """One transaction, since Aptos runs the migration as it publishes the code."""
        if not self.is_address(old.address):
            raise UsageError(f"the record's `{old.address}` is not an address, which is {self.address_form}")
        abi = MoveAbi(artifact, _accounts(), MAIN)
        address = abi.accounts.address(old.address)
        with self._connected(journal) as (rest, courier, host):

            def replacement() -> Signed | Outcome:
                try:
                    _require_code(rest, host, old, address)
                    package = compile_package(host, artifact, abi, address, args)
                except CommandFailed as refusal:
                    return Outcome(fault=f"the package cannot be compiled: {refusal}")
                payload = payload_of(DEPLOYMENT, "upgrade", [*package.arguments, address])
                return _noting(package, courier.sign(payload, rest.sequence_number(self._key)))

            courier.explain = lambda status: failure_of(abi, status, None)
            outcome = courier.deliver("upgrade", replacement)
            if upgraded := courier.landed("upgrade"):
                self._note(abi, address, upgraded)
            return outcome

    @contextmanager
    def _connected(self, journal: Journal) -> Iterator[tuple[Rest, AptosCourier, Host]]:
        if (program := find_program(LOCALNET)) is None:
            raise Unavailable(f"`aptos` must be on PATH to compile the package; {LOCALNET.how_to_get}")
        with ExitStack() as held:
            janitor, rest = Janitor(), held.enter_context(closing(Rest(self.url)))
            held.callback(janitor.sweep)
            journal.join(str(rest.info()["chain_id"]))
            courier = AptosCourier(journal, rest, self._key, self.priority_fee or 0)
            yield rest, courier, ProcessHost(LOCALNET, program, janitor)

    def _note(self, abi: MoveAbi, address: bytes, published: Signed) -> None:
        self.progress.address, details = f"0x{address.hex()}", self.progress.details
        details["module"] = abi.module
        if _DIGEST in published.facts:
            details[_DIGEST] = published.facts[_DIGEST]
        for name in ("token", "custody"):
            if seed := abi.details.get(f"{name}Seed"):
                details[name] = f"0x{named_object(address, seed).hex()}"


def _accounts() -> Accounts:
    return Accounts(lambda spelled: AccountAddress.from_str_relaxed(spelled).address)


def _noting(package: Package, prepared: Signed | Outcome) -> Signed | Outcome:
    if isinstance(prepared, Signed):
        prepared.facts[_DIGEST] = digest_of(package.modules)
    return prepared


def _require_code(rest: Rest, host: Host, old: Recorded, address: bytes) -> None:
    """Where the record has no digest of the bytecode, the old source is compiled again."""
    listed = rest.get(f"accounts/0x{address.hex()}/modules") or ()
    recorded, doubt = old.details.get(_DIGEST), ""
    if not recorded:
        abi, doubt = MoveAbi(old.artifact, _accounts()), ", or another version of `aptos` compiled it"
        recorded = digest_of(compile_package(host, old.artifact, abi, address).modules)
    if digest_of(unhex(module["bytecode"]) for module in listed) != recorded:
        raise NodeError(f"the code at {old.address} is not the build that the record describes{doubt}")


def _find_key() -> Account:
    if secret := variable("APTOS_PRIVATE_KEY"):
        return parse_secret("APTOS_PRIVATE_KEY", "an Ed25519 key", lambda: account_of(_parse(secret)))
    # The CLI keeps its profiles in the project's folder or one above it, or else in the user's.
    for folder in (Path.cwd(), *Path.cwd().parents, Path.home()):
        if (config := folder / ".aptos" / "config.yaml").exists():
            break
    else:
        raise UsageError("there is no key; run `aptos init`, or set APTOS_PRIVATE_KEY")
    name = variable("APTOS_PROFILE")
    wanted = "the profile that APTOS_PROFILE names" if name else "a profile `default`"
    return parse_secret(
        str(config), f"{wanted}, with an Ed25519 key", lambda: _profile(config, name or "default")
    )


def _profile(config: Path, name: str) -> Account:
    """The address is read too, because it does not follow from a key that has been rotated."""
    profile = read_yaml(config)["profiles"][name]
    return Account(AccountAddress.from_str_relaxed(profile["account"]), _parse(profile["private_key"]))


def _parse(text: str) -> ed25519.PrivateKey:
    return ed25519.PrivateKey.from_str(text, strict=False)
