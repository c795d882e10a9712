"""What live.move.in, the process that runs it and that process's client agree on."""

import hashlib
from enum import Enum, auto
from typing import Final

MARK_SEED: Final = b"proofforge mailbox"
MARK: Final = hashlib.sha256(MARK_SEED).digest()[::-1]
PIECE_BYTES: Final = 1024


class Order(Enum):
    TRY = auto()
    """Plays a transaction in a copy of the VM, and answers with what became of it."""
    KEEP = auto()
    """Plays one that is known to succeed, in the VM itself."""
    BRANCH = auto()
    """Leaves a copy of the VM at the socket that follows."""


class Reply(Enum):
    OBSERVED = auto()
    ENDED = auto()
    """With the test runner's report."""
    CRASHED = auto()
    TIMED_OUT = auto()
