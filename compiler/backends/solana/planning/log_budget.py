"""What the lines of a transaction's log take of the bytes that the runtime keeps."""

from typing import Final

MAX_LOG_BYTES: Final = 10_000
RUNTIME_LOG_BYTES: Final = 700
"""The runtime's lines about the first program, and about three requests to the ComputeBudget program."""
CALL_LOG_BYTES: Final = 280
"""Its lines about a call to another program, without the answer."""
SYSTEM_CALL_LOG_BYTES: Final = 99
NEW_HOLDING_LOG_BYTES: Final = 1_550
"""What the associated token program and its own calls log to create a token account."""
EVENT_LOG_BYTES: Final = len("Program data: ")

REPORT_BYTES: Final = 10
"""A callee's report of what it logged is a u16 and then this tag."""
REPORT_TAG: Final = int.from_bytes(b"\xffLogged\x7f", "little")


def base64_size(size: int) -> int:
    return 4 * -(-size // 3)
