"""The EVM instructions that Yul exposes as functions: encoding, base gas under `prices.FORK`, and effects."""

from __future__ import annotations

from dataclasses import dataclass

MEMORY, STORAGE, WORLD = "<memory>", "<storage>", "<world>"
EVERYTHING = frozenset({MEMORY, STORAGE, WORLD})


@dataclass(frozen=True, slots=True)
class Builtin:
    opcode: int
    results: int
    gas: int
    reads: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()


_MEMORY, _STORAGE, _WORLD = frozenset({MEMORY}), frozenset({STORAGE}), frozenset({WORLD})

BUILTINS: dict[str, Builtin] = {
    "stop": Builtin(0x00, 0, 0),
    "add": Builtin(0x01, 1, 3),
    "mul": Builtin(0x02, 1, 5),
    "sub": Builtin(0x03, 1, 3),
    "div": Builtin(0x04, 1, 5),
    "sdiv": Builtin(0x05, 1, 5),
    "mod": Builtin(0x06, 1, 5),
    "smod": Builtin(0x07, 1, 5),
    "mulmod": Builtin(0x09, 1, 8),
    "exp": Builtin(0x0A, 1, 10),
    "signextend": Builtin(0x0B, 1, 5),
    "lt": Builtin(0x10, 1, 3),
    "gt": Builtin(0x11, 1, 3),
    "slt": Builtin(0x12, 1, 3),
    "sgt": Builtin(0x13, 1, 3),
    "eq": Builtin(0x14, 1, 3),
    "iszero": Builtin(0x15, 1, 3),
    "and": Builtin(0x16, 1, 3),
    "or": Builtin(0x17, 1, 3),
    "xor": Builtin(0x18, 1, 3),
    "not": Builtin(0x19, 1, 3),
    "byte": Builtin(0x1A, 1, 3),
    "shl": Builtin(0x1B, 1, 3),
    "shr": Builtin(0x1C, 1, 3),
    "sar": Builtin(0x1D, 1, 3),
    "keccak256": Builtin(0x20, 1, 30, _MEMORY),
    "address": Builtin(0x30, 1, 2),
    "origin": Builtin(0x32, 1, 2),
    "caller": Builtin(0x33, 1, 2),
    "callvalue": Builtin(0x34, 1, 2),
    "calldataload": Builtin(0x35, 1, 3),
    "calldatasize": Builtin(0x36, 1, 2),
    "calldatacopy": Builtin(0x37, 0, 3, writes=_MEMORY),
    "codesize": Builtin(0x38, 1, 2),
    "codecopy": Builtin(0x39, 0, 3, writes=_MEMORY),
    "extcodesize": Builtin(0x3B, 1, 2600, _WORLD),
    "extcodecopy": Builtin(0x3C, 0, 2600, _WORLD, _MEMORY),
    "returndatasize": Builtin(0x3D, 1, 2, _WORLD),
    "returndatacopy": Builtin(0x3E, 0, 3, _WORLD, _MEMORY),
    "extcodehash": Builtin(0x3F, 1, 2600, _WORLD),
    "timestamp": Builtin(0x42, 1, 2),
    "number": Builtin(0x43, 1, 2),
    "selfbalance": Builtin(0x47, 1, 5, _WORLD),
    "pop": Builtin(0x50, 0, 2),
    "mload": Builtin(0x51, 1, 3, _MEMORY),
    "mstore": Builtin(0x52, 0, 3, writes=_MEMORY),
    "mstore8": Builtin(0x53, 0, 3, writes=_MEMORY),
    "sload": Builtin(0x54, 1, 2100, _STORAGE),
    "sstore": Builtin(0x55, 0, 22100, writes=_STORAGE),
    "gas": Builtin(0x5A, 1, 2, EVERYTHING),
    "tload": Builtin(0x5C, 1, 100, _WORLD),
    "tstore": Builtin(0x5D, 0, 100, writes=_WORLD),
    "mcopy": Builtin(0x5E, 0, 3, _MEMORY, _MEMORY),
    **{f"log{topics}": Builtin(0xA0 + topics, 0, 375 * (1 + topics), _MEMORY) for topics in range(5)},
    "create": Builtin(0xF0, 1, 32_000, EVERYTHING, _WORLD),
    "call": Builtin(0xF1, 1, 2600, EVERYTHING, EVERYTHING),
    "return": Builtin(0xF3, 0, 0, _MEMORY),
    "delegatecall": Builtin(0xF4, 1, 2600, EVERYTHING, EVERYTHING),
    "staticcall": Builtin(0xFA, 1, 2600, EVERYTHING, EVERYTHING),
    "revert": Builtin(0xFD, 0, 0, _MEMORY),
}

HALTING = frozenset({"stop", "return", "revert"})
MIRRORED = {name: name for name in ("add", "mul", "eq", "and", "or", "xor")}
MIRRORED |= {"lt": "gt", "gt": "lt", "slt": "sgt", "sgt": "slt"}
"""For a binary builtin, the one that gives the same result from its operands the other way round."""


def only_reads(name: str) -> bool:
    """Whether a call that yields a value may be dropped or moved. A function's effects are unknown."""
    builtin = BUILTINS.get(name)
    return builtin is not None and not builtin.writes
