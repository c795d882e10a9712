"""Solana's addresses: base58, and those that programs derive."""

import hashlib
from collections.abc import Sequence

from .errors import BadArgument

_DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_PRIME = 2**255 - 19
_CURVE_D = -121665 * pow(121666, -1, _PRIME)


def key_text(key: bytes) -> str:
    number, text = int.from_bytes(key, "big"), ""
    while number:
        number, digit = divmod(number, 58)
        text = _DIGITS[digit] + text
    return "1" * (len(key) - len(key.lstrip(b"\0"))) + text


def key_bytes(text: str) -> bytes:
    number = 0
    for character in text[:44]:
        number = number * 58 + _DIGITS.find(character)
    key = (number % 2**256).to_bytes(32, "big")
    if key_text(key) != text:
        raise BadArgument(f"{text!r:.100} is not a Solana address: expected 32 bytes in base58")
    return key


def derive(seeds: Sequence[bytes], program: bytes) -> bytes:
    """The first address, by falling bump, that is no one's public key."""
    tries = (
        b"".join([*seeds, bytes([bump]), program, b"ProgramDerivedAddress"]) for bump in range(255, 0, -1)
    )
    return next(key for each in tries if not _is_on_curve(key := hashlib.sha256(each).digest()))


def _is_on_curve(key: bytes) -> bool:
    """Ed25519 has a point with this y if (y² - 1) / (dy² + 1) is a square, which Euler's criterion tells."""
    y_squared = (int.from_bytes(key, "little") % 2**255) ** 2
    return pow((y_squared - 1) * (_CURVE_D * y_squared + 1), (_PRIME - 1) // 2, _PRIME) <= 1
