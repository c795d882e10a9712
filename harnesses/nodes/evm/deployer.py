"""Deploys to any EVM node, with transactions that are signed here."""

import getpass
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from eth_account import Account
from eth_account.signers.local import LocalAccount
from web3 import Web3
from web3.types import Nonce
from web3.utils.address import get_create_address

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.failures import NOT_DEPLOYER
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.evm import proxy
from proofforge.harnesses.evm.tokens import bindings
from proofforge.harnesses.nodes.deployment import Deployer, Recorded
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.evm import client
from proofforge.harnesses.nodes.evm.client import Rpc, unhex
from proofforge.harnesses.nodes.evm.courier import EvmCourier
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.keys import parse_secret, read_text, variable
from proofforge.harnesses.protocol import Deploy, Outcome, Upgrade

_FIRST_NONCE: Final = Nonce(1)
"""Of a contract (EIP-161). A proxy creates its first implementation with it."""


class EvmDeployer(Deployer):
    client_errors = client.CLIENT_ERRORS
    address_form = "0x and 40 hex digits, in one case or with a right checksum"
    fee_unit = "wei a unit of gas"

    def load_key(self) -> None:
        self._key = _find_key()
        self.progress.deployer = self._key.address

    @staticmethod
    def is_address(text: str) -> bool:
        one_case = re.fullmatch(r"0x(?:[0-9a-f]{40}|[0-9A-F]{40})", text)
        return bool(one_case) or (text.startswith("0x") and Web3.is_checksum_address(text))

    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        courier, step = self._courier(journal), Deploy(artifact, tuple(args), self._key.address)
        for name, token in bindings(artifact.interface, args).items():
            if not courier.node.has_code(unhex(token)):
                raise NodeError(f"there is no contract at {token}, which is to be the asset `{name}`")
        outcome = courier.deliver("create", lambda: courier.prepare(lambda chain: chain.deploy(step)))
        if created := courier.landed("create"):
            self.progress.address = address = created.facts["address"]
            if artifact.interface.upgradeable:
                self.progress.details["implementation"] = get_create_address(address, _FIRST_NONCE)
        return outcome

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        if proxy.implementation(artifact) is None:
            raise UsageError(f"{old.address} has no proxy: it was not deployed as `upgradeable=True`")
        courier, step = self._courier(journal), Upgrade(artifact, tuple(args), self._key.address, old.address)

        def creation() -> Signed | Outcome:
            return self._objection(courier, old) or courier.prepare(lambda chain: chain.upload(step)[0])

        outcome = courier.deliver("implementation", creation)
        if (created := courier.landed("implementation")) is None:
            return outcome
        self.progress.details["implementation"] = address = created.facts["address"]

        def swap() -> Signed | Outcome:
            return self._objection(courier, old) or courier.prepare(
                lambda chain: chain.upgrade_to(unhex(address), step), address
            )

        outcome = courier.deliver("upgrade", swap)
        if courier.landed("upgrade"):
            self.progress.address = old.address
        return outcome

    def _objection(self, courier: EvmCourier, old: Recorded) -> Outcome | None:
        """What the proxy would say too, but only once the implementation is paid for."""
        if courier.node.code(courier.implementation_of(old.address)) != proxy.runtime(old.artifact):
            raise NodeError(f"{old.address} does not run the build of this record; is there a later record?")
        if courier.node.load(unhex(old.address), proxy.ADMIN_SLOT) != int(self._key.address, 16):
            return Outcome(failure=NOT_DEPLOYER)
        return None

    def _courier(self, journal: Journal) -> EvmCourier:
        rpc = Rpc(self.url)
        journal.join(str(int(rpc("eth_chainId"), 16)))
        return EvmCourier(journal, rpc, self._key, self.priority_fee)


def _find_key() -> LocalAccount:
    """The keystore's variables are Foundry's."""
    if secret := variable("ETH_PRIVATE_KEY"):
        return parse_secret("ETH_PRIVATE_KEY", "32 bytes in hex", lambda: _account(secret))
    if path := variable("ETH_KEYSTORE"):
        source, keystore = "the file that ETH_KEYSTORE names", Path(path)
    elif name := variable("ETH_KEYSTORE_ACCOUNT"):
        source, keystore = "the keystore that ETH_KEYSTORE_ACCOUNT names", Path("~/.foundry/keystores", name)
    else:
        raise UsageError("there is no key; set ETH_PRIVATE_KEY, ETH_KEYSTORE or ETH_KEYSTORE_ACCOUNT")
    sealed = parse_secret(source, "text", lambda: read_text(keystore))
    password = _password()
    return parse_secret(
        source, "a keystore that the password opens", lambda: _account(Account.decrypt(sealed, password))
    )


def _account(secret: str | bytes) -> LocalAccount:
    account: LocalAccount = Account.from_key(secret)
    return account


def _password() -> str:
    if path := variable("ETH_PASSWORD"):
        source = "the file that ETH_PASSWORD names"
        return parse_secret(source, "text", lambda: read_text(Path(path))).rstrip("\r\n")
    if not sys.stdin.isatty():
        raise UsageError("the keystore needs its password; set ETH_PASSWORD to a file that holds it")
    return getpass.getpass("The keystore's password: ")
