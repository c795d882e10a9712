"""The `aptos-localnet` executor: the official CLI's network of one validator, with its faucet."""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import Final

from aptos_sdk import ed25519
from aptos_sdk.account import Account
from aptos_sdk.account_address import AccountAddress

from proofforge.harnesses.move.accounts import Accounts, seed_of
from proofforge.harnesses.nodes.aptos.chain import AptosNodeChain
from proofforge.harnesses.nodes.aptos.client import CLIENT_ERRORS, Rest, object_address
from proofforge.harnesses.nodes.executor import NodeExecutor, Plan
from proofforge.harnesses.nodes.lifecycle import Node
from proofforge.harnesses.nodes.spec import Image, Launch, NodeSpec
from proofforge.harnesses.protocol import Chain

_FAUCET_PORT: Final = 1
_ACTOR_OCTAS: Final = 100 * 10**8


def _launch(address: str, ports: Sequence[int]) -> Launch:
    api, faucet, ready, metrics, admin, backup = ports
    # Only the faucet's and the readiness port have options. JSON is YAML too.
    override = {
        "api": {"address": f"{address}:{api}"},
        "inspection_service": {"port": metrics},
        "admin_service": {"port": admin},
        "storage": {"backup_service_address": f"127.0.0.1:{backup}"},
    }
    return Launch(
        [
            *("node", "run-localnet", "--test-dir", "localnet", "--force-restart", "--assume-yes"),
            *("--no-txn-stream", "--bind-to", address, "--test-config-override", "override.yaml"),
            *("--faucet-port", str(faucet), "--ready-server-listen-port", str(ready)),
        ],
        files={"override.yaml": json.dumps(override)},
        environment={"APTOS_DISABLE_TELEMETRY": "1"},
    )


LOCALNET: Final = NodeSpec(
    "aptos-localnet",
    "aptos",
    6,
    _launch,
    "install the Aptos CLI",
    image=Image("aptoslabs/tools:mainnet", published=2),
)


def account_of(key: ed25519.PrivateKey) -> Account:
    return Account(AccountAddress.from_key(key.public_key()), key)


class LocalnetExecutor(NodeExecutor):
    spec = LOCALNET
    client_errors = CLIENT_ERRORS

    def probe(self, node: Node) -> str | None:
        with closing(Rest(node.url())) as rest:
            commit = rest.info().get("git_hash") or "an unknown commit"
            return f"aptos localnet at {commit}" if rest.faucet_is_up(node.url(_FAUCET_PORT)) else None

    def open_chain(self, plan: Plan) -> Chain:
        node, rest = self.node, Rest(self.node.url())

        def actor(name: str) -> Account:
            return account_of(ed25519.PrivateKey.from_hex(seed_of(f"{plan.serial} {name}"), strict=False))

        accounts = Accounts(lambda name: actor(name).address().address)

        @functools.cache
        def signer(name: str) -> Account:
            accounts.address(name)  # so that it comes back by its name
            rest.fund(node.url(_FAUCET_PORT), account := actor(name), _ACTOR_OCTAS)
            return account

        sent: Counter[str] = Counter()
        for step in plan.deployments:
            accounts.bind(step.name, object_address(actor(step.caller), sent[step.caller]))
            sent[step.caller] += 2 if step.artifact.interface.init else 1
        return AptosNodeChain(rest, node.host, accounts, signer)
