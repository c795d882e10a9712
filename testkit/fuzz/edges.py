"""The values at which implementations tend to differ."""

import functools
from typing import Final

TEXTS: Final = (
    "",
    "a",
    "ab",
    'q"',
    "\\",
    "\\n",
    "\n",
    " a ",
    "\0",
    "\x7f",
    "é",
    "日本",
    "🙂",
    "\u2028",
    "{}",
    "a/b",
)


@functools.cache
def integer_edges(bits: int) -> tuple[int, ...]:
    """Around the ends of the type, of each narrower type and limb, and of a double's mantissa."""
    powers = {bits, bits - 1, bits // 2, 8, 16, 31, 32, 53, 63, 64, 128, 192}
    near = {(1 << power) + offset for power in powers for offset in (-1, 0, 1)}
    return tuple(sorted(edge for edge in near | {0, 1, 10**9, 10**18, 10**19} if edge < 1 << bits))


def clipped(text: str, capacity: int) -> str:
    return text.encode()[:capacity].decode(errors="ignore")
