"""Deploying to a node that someone else runs: what each chain must do."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.nodes.journal import Journal
from proofforge.harnesses.protocol import Outcome

_DEPLOYERS: Final = {
    "evm": "proofforge.harnesses.nodes.evm.deployer:EvmDeployer",
    "solana-sbpf-asm": "proofforge.harnesses.nodes.solana.deployer:SolanaDeployer",
    "wasm-near": "proofforge.harnesses.nodes.near.deployer:NearDeployer",
    "wasm-cosmwasm": "proofforge.harnesses.nodes.cosmwasm.deployer:CosmWasmDeployer",
    "move-aptos": "proofforge.harnesses.nodes.aptos.deployer:AptosDeployer",
}
_OWN_TOOLS: Final = {
    "move-sui": "publish the package with `sui client publish`",
}


@dataclass
class Progress:
    """What has happened on the chain so far. It outlasts an error, so that nothing paid for is lost."""

    deployer: str = ""
    address: str | None = None
    """Set once the code is on the chain."""
    unlisted: set[str] = field(default_factory=set)
    """Transactions that are too many and too dull for the record."""
    details: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Recorded:
    """A deployment to upgrade, as its record tells it."""

    address: str
    network: str
    details: Mapping[str, Json]
    """What its deployer put into `Progress.details`."""
    artifact: Artifact
    """The build that runs there."""


class Deployer(ABC):
    """Making one connects to nothing. It raises `UsageError` for a key that is missing or malformed."""

    client_errors: ClassVar[tuple[type[Exception], ...]]
    address_form: ClassVar[str]
    """Ends the sentence "an address is ..."."""
    takes_account: ClassVar[bool] = False
    fee_unit: ClassVar[str | None] = None
    """Of `--priority-fee`. None on a chain that does not order transactions by what they offer."""

    def __init__(self, url: str, account: str | None = None, priority_fee: int | None = None) -> None:
        self.url = url
        self.account = account
        self.priority_fee = priority_fee
        self.progress = Progress()
        self.load_key()

    @abstractmethod
    def load_key(self) -> None:
        """Also sets `progress.deployer`."""

    @staticmethod
    @abstractmethod
    def is_address(text: str) -> bool: ...

    @classmethod
    def is_token(cls, text: str) -> bool:
        """Whether it can bind an asset."""
        return cls.is_address(text)

    @classmethod
    def token_form(cls) -> str:
        return f"named by its address: {cls.address_form}"

    @abstractmethod
    def deploy(self, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        """Deploys and initialises, or finishes doing so. Raises `NodeError` or one of `client_errors`.

        It names its network to `journal.join`, and then sends only through a `Courier`.
        """

    def upgrade(self, old: Recorded, artifact: Artifact, args: Sequence[Value], journal: Journal) -> Outcome:
        """As `deploy`, for the swap of the code and the migration. `journal.join` refuses another network.

        Before it sends anything, it makes sure that the chain runs the code of `old`, and raises `NodeError`
        if not; a resumed run may find that its own swap has landed. `progress.details` starts as those of
        `old`, and it sets `progress.address` once the new code is in place.
        """
        raise UsageError(f"`deploy` cannot upgrade on `{artifact.target}`; use the chain's own tools")


def find_deployer(target_id: str) -> type[Deployer]:
    if target_id not in _DEPLOYERS:
        instead = _OWN_TOOLS.get(target_id, "deploy what it writes with the chain's own tools")
        raise UsageError(
            f"cannot deploy to `{target_id}`: ProofForge has no client for its nodes. "
            f"Run `proofforge build -t {target_id}`, and {instead}"
        )
    deployer: type[Deployer] = pkgutil.resolve_name(_DEPLOYERS[target_id])
    return deployer
