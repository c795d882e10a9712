"""Bech32 addresses as wasmd has them: 20 bytes for an account and 32 for a contract."""

import hashlib
from functools import lru_cache

import bech32

PREFIX = "cosmwasm"


@lru_cache(maxsize=4096)
def derive(name: str, *, contract: bool) -> str:
    data = hashlib.sha256(name.encode()).digest()[: 32 if contract else 20]
    return _spell(data)


@lru_cache(maxsize=4096)
def is_valid(address: str) -> bool:
    """Only the one lower-case spelling is valid, or one account could appear under two keys."""
    _, groups = bech32.bech32_decode(address)
    data = bech32.convertbits(groups or [], 5, 8, pad=False)
    return data is not None and len(data) in (20, 32) and _spell(bytes(data)) == address


def _spell(data: bytes) -> str:
    return bech32.bech32_encode(PREFIX, bech32.convertbits(data, 8, 5) or [])
