"""Deploys to any Solana cluster under a new program id. The key pays, and stays the upgrade authority."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from base58 import b58decode
from solders.keypair import Keypair

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.base58 import decode_key
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.nodes.deployment import Deployer, Recorded
from proofforge.harnesses.nodes.journal import Journal
from proofforge.harnesses.nodes.keys import parse_secret, read_text, read_yaml, variable
from proofforge.harnesses.nodes.solana.client import CLIENT_ERRORS, Rpc
from proofforge.harnesses.nodes.solana.installation import Installation
from proofforge.harnesses.nodes.solana.replacement import Replacement
from proofforge.harnesses.protocol import Deploy, Outcome, Upgrade

_FORM = "a keypair, as a JSON list of 64 bytes or in base58"


class SolanaDeployer(Deployer):
    client_errors = CLIENT_ERRORS
    address_form = "32 bytes in base58"
    fee_unit = "micro-lamports a compute unit"

    def load_key(self) -> None:
        self._key = _find_key()
        self.progress.deployer = str(self._key.pubkey())

    @staticmethod
    def is_address(text: str) -> bool:
        return decode_key(text) is not None

    @classmethod
    def token_form(cls) -> str:
        return f"named by its mint: {cls.address_form}"

    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        with closing(Rpc(self.url)) as rpc:
            journal.join(str(rpc.genesis_hash()))
            installation = Installation(rpc, self._key, journal, self.priority_fee or 0, self.progress)
            return installation.run(Deploy(artifact, tuple(args), self.progress.deployer))

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        with closing(Rpc(self.url)) as rpc:
            journal.join(str(rpc.genesis_hash()))
            replacement = Replacement(rpc, self._key, journal, self.priority_fee or 0, self.progress)
            return replacement.upgrade(old, Upgrade(artifact, tuple(args), self.progress.deployer))


def _find_key() -> Keypair:
    if secret := variable("SOLANA_PRIVATE_KEY"):
        return parse_secret("SOLANA_PRIVATE_KEY", _FORM, lambda: _parse(secret))
    if named := variable("SOLANA_KEYPAIR"):
        source, path = "the file that SOLANA_KEYPAIR names", Path(named)
    elif (config := Path.home() / ".config/solana/cli/config.yml").exists():
        source = f"the keypair file that {config} names"
        path = parse_secret(str(config), "a `keypair_path`", lambda: Path(read_yaml(config)["keypair_path"]))
    elif (path := Path.home() / ".config/solana/id.json").exists():
        source = str(path)
    else:
        raise UsageError(
            "there is no key; run `solana-keygen new`, or set SOLANA_KEYPAIR or SOLANA_PRIVATE_KEY"
        )
    return parse_secret(source, _FORM, lambda: _parse(read_text(path).strip()))


def _parse(text: str) -> Keypair:
    # solders's own readers of text panic on some mistakes, and a panic prints what it was given.
    return Keypair.from_bytes(bytes(json.loads(text)) if text.startswith("[") else b58decode(text))
