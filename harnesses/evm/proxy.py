"""An ERC-1967 proxy as its admin and an explorer know it."""

from collections.abc import Sequence
from typing import Final

from eth_abi.abi import encode
from eth_hash.auto import keccak

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.evm.accounts import AddressBook
from proofforge.harnesses.evm.codec import encode_values, selector, signature

IMPLEMENTATION_SLOT: Final = int.from_bytes(keccak(b"eip1967.proxy.implementation")) - 1
ADMIN_SLOT: Final = int.from_bytes(keccak(b"eip1967.proxy.admin")) - 1
TOPICS: Final = (keccak(b"Upgraded(address)"), keccak(b"AdminChanged(address,address)"))

_IMPLEMENTATION: Final = "implementation.bin"


def implementation(artifact: Artifact) -> bytes | None:
    """The deployment's code of the implementation alone. Only a build that upgrades a proxy has one."""
    text = artifact.files.get(_IMPLEMENTATION)
    return None if text is None else bytes.fromhex(text.decode("ascii"))


def runtime(artifact: Artifact) -> bytes:
    """The code that stands behind the proxy."""
    return bytes.fromhex(artifact.files["contract.bin-runtime"].decode("ascii"))


def upgrade_request(address: bytes, artifact: Artifact, args: Sequence[Value], book: AddressBook) -> bytes:
    """For the implementation of `artifact`, which stands at `address`."""
    method = artifact.interface.migrate
    types = [param.type for param in method.params] if method else []
    migration = selector(signature("migrate", types)) + encode_values(types, args, book)
    return selector("upgradeToAndCall(address,bytes)") + encode(["address", "bytes"], [address, migration])
