"""Deploys to any EVM node, with a transaction that is signed here."""

import getpass
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from eth_account import Account
from eth_account.signers.local import LocalAccount
from web3 import Web3

from proofforge.compiler.artifact import Artifact
from proofforge.compiler.diagnostics import UsageError
from proofforge.compiler.values import Value
from proofforge.harnesses.evm.chain import EvmChain, Receipt, Transaction
from proofforge.harnesses.nodes.deployment import Deployer, Progress
from proofforge.harnesses.nodes.evm import client
from proofforge.harnesses.nodes.evm.client import NodeMachine, Rpc
from proofforge.harnesses.nodes.keys import parse_secret, read_text, variable
from proofforge.harnesses.protocol import Deploy, Outcome

_MINING_SECONDS: Final = 600


class EvmDeployer(Deployer):
    client_errors = client.CLIENT_ERRORS
    address_form = "0x and 40 hex digits, in one case or with a right checksum"

    def load_key(self) -> None:
        self._key = _find_key()
        self.progress.deployer = self._key.address

    @staticmethod
    def is_address(text: str) -> bool:
        one_case = re.fullmatch(r"0x(?:[0-9a-f]{40}|[0-9A-F]{40})", text)
        return bool(one_case) or (text.startswith("0x") and Web3.is_checksum_address(text))

    def deploy(self, artifact: Artifact, args: Sequence[Value]) -> Outcome:
        chain = EvmChain(_SigningMachine(Rpc(self.url), self._key, self.progress))
        return chain.deploy(Deploy(artifact, tuple(args), self._key.address))


class _SigningMachine(NodeMachine):
    """Sends nothing that the node's estimate says would fail."""

    def __init__(self, rpc: Rpc, key: LocalAccount, progress: Progress) -> None:
        super().__init__(rpc)
        self._key = key
        self._progress = progress

    def transact(self, transaction: Transaction) -> Receipt:
        rpc, progress = self.rpc, self._progress
        chain_id = int(rpc("eth_chainId"), 16)
        progress.network = str(chain_id)
        request = client.request_for(transaction)
        if reverted := self.objection(request):
            return reverted
        gas = int(rpc("eth_estimateGas", request), 16)
        # Every EVM chain takes a legacy transaction. The margins cover a price or a state that moves.
        signed = self._key.sign_transaction(
            {
                "chainId": chain_id,
                "nonce": int(rpc("eth_getTransactionCount", self._key.address, "pending"), 16),
                "gas": gas * 6 // 5,
                "gasPrice": int(rpc("eth_gasPrice"), 16) * 5 // 4,
                "data": transaction.data,
            }
        )
        progress.transactions.append(rpc("eth_sendRawTransaction", signed.raw_transaction.to_0x_hex()))
        mined = rpc.mined(progress.transactions[-1], _MINING_SECONDS)
        if not client.succeeded(mined):
            return Receipt(halt="the transaction failed, though the node's estimate did not")
        progress.address = Web3.to_checksum_address(mined["contractAddress"])
        return client.success(mined)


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
