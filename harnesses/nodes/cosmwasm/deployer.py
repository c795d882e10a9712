"""Deploys to any CosmWasm chain: uploads the code, then makes a contract of it or migrates one."""

import gzip
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from cosmpy.aerial.wallet import LocalWallet
from cosmpy.crypto.address import Address
from cosmpy.crypto.keypairs import PrivateKey
from cosmpy.protos.cosmwasm.wasm.v1.tx_pb2 import MsgInstantiateContract, MsgMigrateContract, MsgStoreCode

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Value
from proofforge.compiler.targets.cosmwasm import DENOM_PATTERN
from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.cosmwasm.codec import CosmWasmCodec
from proofforge.harnesses.nodes.addresses import addresses_in
from proofforge.harnesses.nodes.cosmwasm import fees
from proofforge.harnesses.nodes.cosmwasm.client import CLIENT_ERRORS, Rest
from proofforge.harnesses.nodes.cosmwasm.courier import CosmosCourier
from proofforge.harnesses.nodes.deployment import Deployer, Recorded
from proofforge.harnesses.nodes.errors import NodeError, Refusal
from proofforge.harnesses.nodes.journal import Journal
from proofforge.harnesses.nodes.keys import parse_secret, variable
from proofforge.harnesses.protocol import Outcome

_LABEL_BYTES = 128
_MIGRATE = "migrate"


class CosmWasmDeployer(Deployer):
    client_errors = CLIENT_ERRORS
    address_form = "Bech32 in lower case"
    fee_unit = "millionths of the fee's coin a unit of gas"

    def load_key(self) -> None:
        self._key = _find_key()
        # Only the node knows the prefix with which its chain spells this.
        self.progress.deployer = bytes(Address(self._key.public_key)).hex().upper()
        self._price = fees.GasPrice.parse(told := variable(fees.VARIABLE))
        if told and self._price is None:
            raise UsageError(f"{fees.VARIABLE} must be an amount and a coin, such as 0.025uosmo")

    @staticmethod
    def is_address(text: str) -> bool:
        return text == text.lower() and addresses.read(text, _prefix(text)) is not None

    @classmethod
    def is_token(cls, text: str) -> bool:
        kind, _, name = text.partition(":")
        return cls.is_address(name) if kind == "cw20" else bool(re.fullmatch(f"native:{DENOM_PATTERN}", text))

    @classmethod
    def token_form(cls) -> str:
        return "`native:` and a denomination, or `cw20:` and the token's address"

    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        interface = artifact.interface
        with closing(Rest(self.url)) as rest:
            courier = self._connect(rest, journal)
            sender, bound = self.progress.deployer, {asset.bound_by for asset in interface.assets}
            given = dict(zip(interface.init_params, args, strict=True))
            for token in [str(given.pop(param)) for param in interface.init_params if param.name in bound]:
                _check_token(rest, token, sender)
            _check_chain(rest, _prefix(sender), artifact, given)

            def creation(code_id: int) -> object:
                return MsgInstantiateContract(
                    sender=sender,
                    admin=sender if interface.upgradeable else "",
                    code_id=code_id,
                    label=interface.name.encode()[:_LABEL_BYTES].decode(errors="ignore"),
                    msg=CosmWasmCodec(artifact, str, str).init_message(args),
                )

            return self._upload_and_run(courier, artifact, "__init__", creation)

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        with closing(Rest(self.url)) as rest:
            courier = self._connect(rest, journal)
            sender, contract = self.progress.deployer, rest.contract(old.address)
            running = rest.code(int(contract["code_id"]))
            # An earlier run may have been cut short just as its migration landed.
            if not (running == artifact.code and journal.attempts(_MIGRATE)):
                if running != old.artifact.code:
                    raise NodeError(
                        f"{old.address} does not run the recorded build, but the code {contract['code_id']}"
                    )
                if not contract["admin"]:
                    raise NodeError(f"{old.address} has no admin, so nobody can replace its code")
                if contract["admin"] != sender:
                    return Outcome(failure=failures.NOT_DEPLOYER)
            params = artifact.interface.migrate.params if artifact.interface.migrate else ()
            _check_chain(rest, _prefix(sender), artifact, dict(zip(params, args, strict=True)))

            def migration(code_id: int) -> object:
                message = CosmWasmCodec(artifact, str, str).migrate_message(args)
                return MsgMigrateContract(sender=sender, contract=old.address, code_id=code_id, msg=message)

            return self._upload_and_run(courier, artifact, _MIGRATE, migration)

    def _connect(self, rest: Rest, journal: Journal) -> CosmosCourier:
        journal.join(rest.latest_header()["chain_id"])
        wallet = LocalWallet(self._key, rest.need("auth/v1beta1/bech32")["bech32_prefix"])
        self.progress.deployer = sender = str(wallet.address())
        price = fees.choose_price(rest, sender, self._price, self.priority_fee or 0)
        return CosmosCourier(journal, rest, wallet, price)

    def _upload_and_run(
        self, courier: CosmosCourier, artifact: Artifact, step: str, message_for: Callable[[int], object]
    ) -> Outcome:
        upload = MsgStoreCode(
            sender=self.progress.deployer, wasm_byte_code=gzip.compress(artifact.code, mtime=0)
        )
        outcome = courier.deliver_message("upload", upload)
        if not (uploaded := courier.landed("upload")):
            return outcome
        self.progress.details["codeId"] = code_id = int(uploaded.facts["made"])
        outcome = courier.deliver_message(step, message_for(code_id))
        if done := courier.landed(step):
            self.progress.address = done.facts["made"]
        else:
            # No contract runs the code yet, but it is paid for, and serves other arguments too.
            courier.journal.contents.rejected = True
            courier.journal.save()
        return outcome


def _check_chain(rest: Rest, prefix: str, artifact: Artifact, args: Mapping[t.Member, Value]) -> None:
    """Finds what would waste the upload, before it is paid for."""
    for address in addresses_in(list(args), list(args.values())):
        if address and _prefix(address) != prefix:
            raise NodeError(f"its addresses start with `{prefix}1`, and `{address}` does not")
    denom = artifact.metadata["options"]["cosmwasm.denom"]
    if denom and not rest.supply(denom):
        raise NodeError(f"its chain has no coin `{denom}`, which `cosmwasm.denom` names")


def _check_token(rest: Rest, token: str, holder: str) -> None:
    """A binding lasts for ever, and the contract cannot tell a misspelt denomination from a real one."""
    kind, _, name = token.partition(":")
    if kind == "cw20":
        try:
            rest.ask(name, {"balance": {"address": holder}})
        except Refusal as refusal:
            raise NodeError(f"{name} is not a CW20 token of its chain: {refusal}") from None
    elif not rest.supply(name):
        raise NodeError(f"its chain has no coin `{name}`")


def _prefix(address: str) -> str:
    return address.rpartition("1")[0]


def _find_key() -> PrivateKey:
    if secret := variable("COSMOS_PRIVATE_KEY"):
        return parse_secret(
            "COSMOS_PRIVATE_KEY",
            "32 bytes in hex",
            lambda: PrivateKey(bytes.fromhex(secret.removeprefix("0x"))),
        )
    if words := variable("COSMOS_MNEMONIC"):
        return parse_secret(
            "COSMOS_MNEMONIC",
            "a BIP-39 phrase in English",
            lambda: LocalWallet.from_mnemonic(" ".join(words.split())).signer(),
        )
    raise UsageError("there is no key; set COSMOS_PRIVATE_KEY or COSMOS_MNEMONIC")
