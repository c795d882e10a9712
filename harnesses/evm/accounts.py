"""The addresses that stand for actors' and contracts' names."""

import re
from collections.abc import Callable

from eth_hash.auto import keccak

UNSET = bytes(20)
_SPELLED_OUT = re.compile(r"0x[0-9a-fA-F]{40}")


def hashed_address(name: str) -> bytes:
    return keccak(b"proofforge account " + name.encode())[12:]


class AddressBook:
    """Names to 20-byte addresses and back. A node's harness passes a `derive` whose keys it holds."""

    def __init__(self, derive: Callable[[str], bytes] = hashed_address) -> None:
        self._derive = derive
        self._addresses = {"": UNSET}
        self._names = {UNSET: ""}

    def bind(self, name: str, address: bytes) -> None:
        self._addresses[name] = address
        self._names[address] = name

    def forget(self, name: str) -> None:
        if name in self._addresses:
            self._names.pop(self._addresses.pop(name), None)

    def address(self, name: str) -> bytes:
        if name not in self._addresses:
            if _SPELLED_OUT.fullmatch(name):
                # An address that has a name keeps it, as when a port's fixed argument spells it out.
                self._addresses[name] = bytes.fromhex(name[2:])
                self._names.setdefault(self._addresses[name], name)
            else:
                self.bind(name, self._derive(name))
        return self._addresses[name]

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def name(self, address: bytes) -> str:
        return self._names.get(address, "0x" + address.hex())
