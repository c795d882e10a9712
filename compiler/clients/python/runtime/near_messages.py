"""What a transport for NEAR takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .calls import Mode

NODE_PREFIX = "Smart contract panicked: "


@dataclass(frozen=True)
class NearRequest:
    mode: Mode
    receiver: str
    method: str
    args: bytes
    deposit: int
    """The payment, and whatever else the contract needs."""
    most_deposit: int = 0
    """The most that `retry` makes of it."""


@dataclass(frozen=True)
class NearLog:
    account: str
    """Whose receipt logged it."""
    text: str
    failed: bool = False
    """Whether that receipt failed. Its logs may be left out instead."""


@dataclass(frozen=True)
class NearReply:
    output: bytes = b""
    logs: Sequence[NearLog] = ()
    panic: str | None = None
    """The contract's message, with or without the node's `Smart contract panicked: `."""
    panics: Mapping[str, str] = field(default_factory=dict)
    """By account, the message of its first receipt that failed. It names the failure of a call that a token
    has brought, whose transaction succeeds."""
