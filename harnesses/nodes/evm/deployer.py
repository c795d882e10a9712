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
from web3.types import Nonce
from web3.utils.address import get_create_address

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Receipt, Transaction
from proofforge.harnesses.nodes.courier import Courier, void_the_rest
from proofforge.harnesses.nodes.deployment import Deployer
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.evm import client
from proofforge.harnesses.nodes.evm.client import NodeMachine, Rpc
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.keys import parse_secret, read_text, variable
from proofforge.harnesses.protocol import Deploy, Outcome

_GAS_CAP: Final = 2**24
"""Of one transaction (EIP-7825)."""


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
        rpc = Rpc(self.url)
        journal.join(str(int(rpc("eth_chainId"), 16)))
        courier = _EvmCourier(journal, rpc, self._key, self.priority_fee)
        outcome = courier.deliver("create", lambda: courier.creation(artifact, args))
        if created := courier.landed("create"):
            self.progress.address = created.facts["address"]
        return outcome


class _Rehearsal(NodeMachine):
    """Tries a transaction on the node, and keeps its request."""

    request: dict[str, str]

    def transact(self, transaction: Transaction) -> Receipt:
        self.request = client.request_for(transaction)
        return self.objection(self.request) or Receipt()


class _EvmCourier(Courier):
    def __init__(self, journal: Journal, rpc: Rpc, key: LocalAccount, tip: int | None) -> None:
        super().__init__(journal)
        self._rpc = rpc
        self._key = key
        self._tip = tip

    def creation(self, artifact: Artifact, args: Sequence[Value]) -> Signed | Outcome:
        rpc, sender, rehearsal = self._rpc, self._key.address, _Rehearsal(self._rpc)
        outcome = EvmChain(rehearsal).deploy(Deploy(artifact, tuple(args), sender))
        if outcome.failure is not None or outcome.fault is not None:
            return outcome
        needed = int(rpc("eth_estimateGas", rehearsal.request), 16)
        cap = min(_GAS_CAP, int(rpc("eth_getBlockByNumber", "latest", False)["gasLimit"], 16))
        if needed > cap:
            raise NodeError(f"the deployment needs {needed:,} gas, and a transaction may use {cap:,}")
        fields = {
            "chainId": int(self.journal.contents.network),
            "nonce": int(rpc("eth_getTransactionCount", sender, "pending"), 16),
            # The margin covers a state that moves.
            "gas": min(needed * 6 // 5, cap),
            "data": rehearsal.request["data"],
        }
        prices = self._prices()
        most = min(needed * 6 // 5, cap) * max(prices.values())
        if (balance := int(rpc("eth_getBalance", sender, "latest"), 16)) < most:
            raise NodeError(f"{sender} has {balance:,} wei, and the gas may cost {most:,}")
        return self._sign(fields, prices)

    def renew(self, signed: Signed) -> Signed | None:
        """A node replaces a transaction only for a tenth more, in both the price and the tip."""
        before, wanted = signed.facts["prices"], self._prices()
        tip, price = min(before.values()), max(before.values())
        if min(wanted.values()) <= tip and max(wanted.values()) <= price:
            return None
        floors = {name: tip if name == "maxPriorityFeePerGas" else price for name in wanted}
        raised = {name: max(offer, floors[name] * 9 // 8 + 1) for name, offer in wanted.items()}
        return self._sign(signed.facts["fields"], raised)

    def send(self, signed: Signed) -> None:
        self._rpc("eth_sendRawTransaction", f"0x{signed.raw}")

    def look(self, waiting: Sequence[Signed]) -> None:
        rpc, facts = self._rpc, waiting[0].facts
        if int(rpc("eth_getTransactionCount", self._key.address, "latest"), 16) <= facts["fields"]["nonce"]:
            return
        for signed in waiting:
            if mined := rpc("eth_getTransactionReceipt", signed.hash):
                stands = client.succeeded(mined)
                fault = None if stands else "the transaction failed, though its simulation did not"
                signed.settle(Outcome(fault=fault), stands=stands)
                void_the_rest(waiting)
                return
        # With code at the address, the node may only be late with the receipt.
        if rpc("eth_getCode", facts["address"], "latest") == "0x":
            void_the_rest(waiting)

    def _prices(self) -> dict[str, int]:
        """Every EVM chain takes a legacy transaction. The margins cover a price that moves."""
        if self._tip is not None:
            base = self._rpc("eth_getBlockByNumber", "latest", False).get("baseFeePerGas")
            if base is not None:
                return {"maxFeePerGas": 2 * int(base, 16) + self._tip, "maxPriorityFeePerGas": self._tip}
        return {"gasPrice": int(self._rpc("eth_gasPrice"), 16) * 5 // 4 + (self._tip or 0)}

    def _sign(self, fields: Json, prices: dict[str, int]) -> Signed:
        signed = self._key.sign_transaction(fields | prices)
        address = get_create_address(self._key.address, Nonce(fields["nonce"]))
        facts = {"address": address, "prices": prices, "fields": fields}
        return Signed(hash=signed.hash.to_0x_hex(), raw=bytes(signed.raw_transaction).hex(), facts=facts)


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
