"""The 32-byte addresses behind the names of actors and contracts."""

import hashlib
from collections.abc import Callable, Iterable


def seed_of(name: str) -> bytes:
    return hashlib.sha3_256(f"proofforge account {name}".encode()).digest()


class Accounts:
    """`derive` gives each name its fixed address. An address is known by name once it has been asked for."""

    def __init__(self, derive: Callable[[str], bytes] = seed_of, known: Iterable[str] = ()) -> None:
        self._derive = derive
        self._addresses = {"": bytes(32)}
        self._names = {bytes(32): ""}
        for name in known:
            self.address(name)

    def address(self, name: str) -> bytes:
        if name not in self._addresses:
            self.bind(name, self._derive(name))
        return self._addresses[name]

    def bind(self, name: str, address: bytes) -> None:
        """For a name whose address the chain has chosen."""
        self._addresses[name] = address
        self._names[address] = name

    def name(self, address: bytes) -> str:
        return self._names.get(address, f"0x{address.hex()}")
