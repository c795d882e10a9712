"""Calldata that no honest client sends, for the gate: each must be refused by name and change nothing."""

from collections.abc import Iterator

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.failures import BAD_INPUT, NOT_PAYABLE
from proofforge.harnesses.evm.chain import EvmChain, bytecode
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.revm import RevmMachine
from proofforge.harnesses.protocol import MAIN, Call, Deploy

CONTRACT = """
from enum import Enum, auto
from typing import Literal

from proofforge import Address, Array, Bytes, Contract, List, String, Struct, entry, i8, u8, u16, u64, view


class Colour(Enum):
    RED = auto()
    GREEN = auto()
    BLUE = auto()


class Pair(Struct):
    flag: bool
    sizes: Array[u8, Literal[3]]


class Boundary(Contract):
    calls: u64

    def __init__(self, start: u16) -> None:
        self.calls = u64(start)

    @entry
    def scalars(self, flag: bool, small: u8, colour: Colour, who: Address) -> None:
        self.calls += 1

    @entry
    def nested(self, pair: Pair) -> None:
        self.calls += 1

    @entry
    def texts(self, name: String[Literal[5]], blob: Bytes[Literal[3]]) -> None:
        self.calls += 1

    @entry
    def signed(self, tick: i8, limit: i8 | None, size: u8 | None) -> None:
        self.calls += 1

    @entry
    def lists(self, sizes: List[u8, Literal[2]], names: List[String[Literal[5]] | None, Literal[1]]) -> None:
        self.calls += 1

    @view
    def count(self) -> u64:
        return self.calls
"""

_Word = int | bytes
_SCALARS, _NESTED, _TEXTS = (
    "scalars(bool,uint8,uint8,address)",
    "nested((bool,uint8[3]))",
    "texts(string,bytes)",
)
_SIGNED, _LISTS = "signed(int8,(bool,int8),(bool,uint8))", "lists(uint8[],(bool,string)[])"


def _calldata(signature: str, *words: _Word) -> bytes:
    encoded = (
        (word % 2**256).to_bytes(32) if isinstance(word, int) else word.ljust(32, b"\0") for word in words
    )
    return selector(signature) + b"".join(encoded)


def _texts(name: bytes = b"abc", length: int | None = None, second_offset: int = 128) -> bytes:
    return _calldata(_TEXTS, 64, second_offset, len(name) if length is None else length, name, 1, b"x")


def _lists(*sizes: int, length: int | None = None, names: tuple[_Word, ...] = (0,)) -> bytes:
    return _calldata(
        _LISTS, 64, 96 + 32 * len(sizes), len(sizes) if length is None else length, *sizes, *names
    )


_GOOD = {
    "the largest scalars": _calldata(_SCALARS, 1, 255, 2, 2**160 - 1),
    "the largest nested values": _calldata(_NESTED, 1, 255, 255, 255),
    "a full string": _texts("\U0001f600a".encode()),
    "the least signed values": _calldata(_SIGNED, -128, 1, -128, 0, 0),
    "full lists": _lists(255, 255, names=(1, 32, 1, 64, 1, b"a")),
}
_BAD = {
    "no calldata": b"",
    "an unknown method": _calldata("unknown()"),
    "a bool of 2": _calldata(_SCALARS, 2, 0, 0, 0),
    "a u8 of 256": _calldata(_SCALARS, 0, 256, 0, 0),
    "an enum past its last member": _calldata(_SCALARS, 0, 0, 3, 0),
    "an address with high bits": _calldata(_SCALARS, 0, 0, 0, 2**160),
    "a bool of 2 in a struct": _calldata(_NESTED, 2, 0, 0, 0),
    "a u8 of 256 at the end of an array": _calldata(_NESTED, 0, 0, 0, 256),
    "an overlong string": _texts(b"abcdef"),
    "a length that wraps around": _texts(length=2**256 - 31),
    "padding that is not zero": _texts(length=2),
    "an offset that points back": _texts(second_offset=64),
    "a cut UTF-8 sequence": _texts(b"a\xe2\x82"),
    "a UTF-8 surrogate": _texts(b"\xed\xa0\x80"),
    "overlong UTF-8": _texts(b"\xc0\x80"),
    "an i8 whose sign is not extended": _calldata(_SIGNED, 128, 0, 0, 0, 0),
    "an i8 of -129": _calldata(_SIGNED, -129, 0, 0, 0, 0),
    "an optional i8 of 128": _calldata(_SIGNED, 0, 1, 128, 0, 0),
    "an optional value whose flag is 2": _calldata(_SIGNED, 0, 0, 0, 2, 0),
    "an absent i8 that is not zero": _calldata(_SIGNED, 0, 0, -1, 0, 0),
    "an absent u8 that is not zero": _calldata(_SIGNED, 0, 0, 0, 0, 1),
    "an absent string that is not empty": _lists(names=(1, 32, 0, 64, 1, b"a")),
    "an overlong list": _lists(1, 2, 3),
    "a list whose size wraps around": _lists(length=2**251),
    "a u8 of 256 at the end of a list": _lists(0, 256),
    "an item's offset out of place": _lists(names=(1, 64, 0, 1, 64, 0)),
    **{f"{what}, a byte short": data[:-1] for what, data in _GOOD.items()},
}
_GOOD |= {f"{what}, with a suffix,": data + b"\xff" * 21 for what, data in _GOOD.items()}


def probe(artifact: Artifact) -> Iterator[tuple[str, bool]]:
    chain = EvmChain(RevmMachine())
    sender, contract = chain.book.address("alice"), chain.book.address(MAIN)

    def refuses(transaction: Transaction, failure: str) -> bool:
        receipt = chain.machine.transact(transaction)
        return receipt.reverted and receipt.output == selector(f"{failure}()")

    for what, arguments, value, failure in (
        ("a deployment without its argument", b"", 0, BAD_INPUT),
        ("a deployment with an argument out of range", (2**16).to_bytes(32), 0, BAD_INPUT),
        ("a deployment with value", bytes(32), 1, NOT_PAYABLE),
    ):
        creation = Transaction(
            sender, chain.book.address(what), bytecode(artifact) + arguments, value, creates=True
        )
        yield what, refuses(creation, failure)

    chain.deploy(Deploy(artifact, (0,)))
    attempts = [(what, data, 0, BAD_INPUT) for what, data in _BAD.items()]
    attempts += [(f"{what}, with value", data, 1, NOT_PAYABLE) for what, data in _GOOD.items()]
    for what, data, value, failure in attempts:
        refused = refuses(Transaction(sender, contract, data, value), failure)
        yield what, refused and chain.call(Call("count")).returns == 0
    for count, (what, data) in enumerate(_GOOD.items(), 1):
        chain.machine.transact(Transaction(sender, contract, data))
        yield f"{what} must pass", chain.call(Call("count")).returns == count
