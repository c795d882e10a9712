"""What a transport to an EVM chain gets and gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from .calls import Mode


@dataclass(frozen=True)
class EvmRequest:
    mode: Mode
    to: str
    data: bytes
    """For `init`, the constructor's arguments, to be appended to `contract.bin`."""
    value: int


@dataclass(frozen=True)
class EvmLog:
    address: str
    topics: Sequence[bytes]
    data: bytes
    removed: bool = False
    """As the node says it: a reorganisation has undone the transaction."""


@dataclass(frozen=True)
class EvmReply:
    output: bytes = b""
    """The return data, or the revert data."""
    logs: Sequence[EvmLog] = ()
    reverted: bool = False
