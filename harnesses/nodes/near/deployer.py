"""Deploys to any NEAR node: to a new sub-account of the signer's, or to the signer's own account."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Final

from near.errors import ContractNotFoundError
from near.keys import KeyPair, KeyPairSigner, parse_key
from near.wire import AnyAction

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.near import vm
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.host.wasmtime_vm import WasmtimeVm
from proofforge.harnesses.near.outcomes import OutcomeReader
from proofforge.harnesses.near.runtime import Account, Runtime, TransactionOutcome
from proofforge.harnesses.near.upgrades import Change
from proofforge.harnesses.near.vm import Undeliverable, is_account_id
from proofforge.harnesses.nodes.deployment import Deployer, Recorded
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.keys import parse_secret, read_text, variable
from proofforge.harnesses.nodes.near.client import CLIENT_ERRORS, NEAR, Rpc
from proofforge.harnesses.nodes.near.courier import NearCourier
from proofforge.harnesses.protocol import Outcome

_INIT_GAS: Final = 100 * 10**12
"""Gas is bought ahead, and the limit would ask for a much larger balance."""
_UPGRADE_GAS: Final = 300 * 10**12
"""It also pays to pass the code on."""
_FUNDS_FOR_STATE: Final = NEAR
_KNOWS_DEPLOYER: Final = "knowsDeployer"
"""A key of the record. Only a contract that was upgradeable from its first version does."""


class NearDeployer(Deployer):
    client_errors = CLIENT_ERRORS
    address_form = "an account id"
    takes_account = True

    def load_key(self) -> None:
        signer = self.progress.deployer = variable("NEAR_ACCOUNT_ID")
        if not is_account_id(signer):
            raise UsageError("set NEAR_ACCOUNT_ID to the account that signs")
        self._signer = KeyPairSigner(signer, _find_key(signer))

    is_address = staticmethod(is_account_id)

    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        signer = self.progress.deployer
        account = self.account or f"{re.sub('[^a-z0-9]', '', artifact.interface.name.lower())}.{signer}"
        if not is_account_id(account) or signer not in (account, account.partition(".")[2]):
            raise UsageError(f"{signer} can deploy only to itself or to NAME.{signer}; give one as --account")
        codec = NearCodec(artifact, str, str)
        rpc = Rpc(self.url, self._signer)

        read = partial(_outcome, account, codec)

        def prepare() -> Signed | Outcome:
            room = self._room_for(rpc, account, artifact)
            if codec.init_method is not None:
                call = vm.FunctionCall(codec.init_method, codec.init_input(args), 0, _INIT_GAS)
                rehearsed = self._rehearse(rpc, account, artifact, call)
                # Later receipts go to contracts that only the node has.
                if rehearsed.receipts[0].failure is not None:
                    return read(rehearsed)
            return courier.sign(account, [*room, *rpc.installation(artifact, codec, args, _INIT_GAS)])

        courier = NearCourier(journal, rpc, self._signer, read)
        with rpc.client:
            journal.join(rpc.status()["chain_id"])
            outcome = courier.deliver("deploy", prepare)
        if courier.landed("deploy"):
            self.progress.address = account
            self.progress.details |= {_KNOWS_DEPLOYER: True} if artifact.interface.upgradeable else {}
        return outcome

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        """Through the contract if it knows its deployer, and otherwise with the key of its account."""
        account, codec, rpc = old.address, NearCodec(artifact, str, str), Rpc(self.url, self._signer)
        change = Change(old.artifact, artifact, codec.migration_input(args), _UPGRADE_GAS)
        is_keyless = bool(old.details.get(_KNOWS_DEPLOYER)) and account != self.progress.deployer
        payer, owner = (
            NearCourier(journal, rpc, signer, partial(_outcome, account, codec))
            for signer in (self._signer, KeyPairSigner(account, self._signer.key_pair))
        )
        courier = payer if is_keyless else owner

        def swap() -> Signed:
            if rpc.client.contract_code(account).code != old.artifact.code:
                raise NodeError(f"{account} does not run the build that the record names")
            batch = [change.by_deployer()] if is_keyless else change.by_key()
            return courier.sign(account, [*map(rpc.spelled, batch)])

        def stake() -> Signed:
            swap()  # Nothing is paid into an account that this key cannot upgrade.
            return payer.sign(account, [rpc.spelled(vm.Transfer(change.stake))])

        with rpc.client:
            journal.join(rpc.status()["chain_id"])
            is_staked = is_keyless or account == self.progress.deployer
            outcome = Outcome() if is_staked else payer.deliver("stake", stake)
            if outcome == Outcome():
                outcome = courier.deliver("upgrade", swap)
        if courier.landed("upgrade"):
            self.progress.address = account
        return outcome

    def _rehearse(
        self, rpc: Rpc, account: str, artifact: Artifact, call: vm.FunctionCall
    ) -> TransactionOutcome:
        """NEAR's RPC simulates nothing, so the initialiser runs on the embedded VM, at the node's time."""
        runtime, signer = Runtime(WasmtimeVm()), self.progress.deployer
        header = rpc.client.rpc("block", {"finality": "final"})["header"]
        runtime.height, runtime.timestamp_ns = int(header["height"]), int(header["timestamp"])
        if reason := runtime.machine.admit(artifact.code, artifact.details):
            raise NodeError(f"NEAR would refuse the code: {reason}")
        runtime.accounts[signer] = Account(10**6 * NEAR)
        runtime.accounts[account] = Account(10**6 * NEAR)
        runtime.deploy(account, artifact.code)
        return runtime.transact(signer, account, call)

    def _room_for(self, rpc: Rpc, account: str, artifact: Artifact) -> list[AnyAction]:
        """Replacing a contract would be an upgrade, with the old one's state."""
        if account != self.progress.deployer:
            if rpc.client.account_exists(account):
                raise NodeError(f"the account {account} exists already; choose another with --account")
            stored = len(artifact.code) + int(artifact.details.get("initStorageBytes", 0))
            stake = stored * int(rpc.runtime_config["storage_amount_per_byte"])
            return rpc.new_account(stake + _FUNDS_FOR_STATE)
        try:
            rpc.client.contract_code(account)
        except ContractNotFoundError:
            return []
        raise NodeError(f"{account} holds a contract already; choose a sub-account with --account")


def _outcome(account: str, codec: NearCodec, transaction: TransactionOutcome) -> Outcome:
    if isinstance(transaction.result, Undeliverable):
        return Outcome(fault=f"NEAR refused the deployment: {transaction.result.reason}")
    return OutcomeReader({account: codec}, str).outcome(codec, Method("", ()), transaction)


def _find_key(account: str) -> KeyPair:
    """The variables and the files are those of NEAR's own command-line tools."""
    if secret := variable("NEAR_PRIVATE_KEY"):
        return parse_secret("NEAR_PRIVATE_KEY", "a key of the form ed25519:...", lambda: parse_key(secret))
    network = variable("NEAR_NETWORK") or "*"
    found = sorted((Path.home() / ".near-credentials").glob(f"{network}/{account}.json"))
    if not found:
        raise UsageError(
            f"there is no key for {account} in ~/.near-credentials; add one, or set NEAR_PRIVATE_KEY"
        )
    if len(found) > 1:
        networks = ", ".join(path.parent.name for path in found)
        raise UsageError(f"{account} has keys for {networks}; choose one with NEAR_NETWORK")
    return parse_secret(str(found[0]), "a `private_key`", lambda: _read_key(found[0]))


def _read_key(path: Path) -> KeyPair:
    credentials = json.loads(read_text(path))
    return parse_key(credentials.get("private_key") or credentials["secret_key"])
