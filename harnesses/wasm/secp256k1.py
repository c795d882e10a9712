"""Recovers a public key, for the host functions of NEAR and CosmWasm."""

from typing import Final

ORDER: Final = 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFE_BAAEDCE6_AF48A03B_BFD25E8C_D0364141


def recover(digest: bytes, compact: bytes, parity: int) -> bytes | None:
    """The key's two coordinates, if one fits. `compact` is `r` and then `s`, which may be high."""
    # Importing these takes longer than a whole test on NEAR.
    from eth_keys.datatypes import Signature
    from eth_keys.exceptions import BadSignature

    r, s = int.from_bytes(compact[:32]), int.from_bytes(compact[32:])
    if not (0 < r < ORDER and 0 < s < ORDER):
        return None
    try:
        key = Signature(vrs=(parity, r, s)).recover_public_key_from_msg_hash(digest).to_bytes()
    except BadSignature:
        return None
    # The point at infinity, which is no key, comes back as zeros.
    return key if any(key) else None
