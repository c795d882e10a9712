"""Keccak's sponge, with a round written out over locals: CosmWasm's gas is mostly branches and calls."""

import functools
from typing import Final

from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node

_RATE_BYTES: Final = 136
_ROUNDS: Final = 24
_LANES: Final = [(x, y) for y in range(5) for x in range(5)]


@functools.cache
def sponge() -> Node:
    """Absorbs a padded message up to its `$last` byte, and writes the first 32 bytes of the state."""
    absorbed = (
        w.put(_lane(*at), _xor(w.get(_lane(*at)), ("i64.load", f"offset={8 * number}", w.get("$message"))))
        for number, at in enumerate(_LANES[: _RATE_BYTES // 8])
    )
    rounds = ("loop", "$rounds", *_round(), ("br_if", "$rounds", _steps("$at", 8, w.i32(8 * _ROUNDS))))
    more = ("br_if", "$blocks", _steps("$message", _RATE_BYTES, w.get("$last")))
    squeezed = (("i64.store", f"offset={8 * x}", w.get("$to"), w.get(_lane(x, 0))) for x in range(4))
    words = [name(*at) for name in (_lane, _moved) for at in _LANES] + [*map(_parity, range(5)), "$effect"]
    return w.function(
        "$keccak.sponge",
        [("loop", "$blocks", *absorbed, w.put("$at", w.i32(0)), rounds, more), *squeezed],
        [(name, w.I32) for name in ("$to", "$message", "$last")],
        locals_=[("$at", w.I32), *((name, w.I64) for name in words)],
    )


def _round() -> Code:
    """Theta, rho and pi into the moved lanes, and then chi and iota back."""
    code = [w.put(_parity(x), _xor(*(w.get(_lane(x, y)) for y in range(5)))) for x in range(5)]
    turns = _turns()
    for x in range(5):
        code.append(w.put("$effect", _xor(w.get(_parity(x - 1)), _rotated(w.get(_parity(x + 1)), 1))))
        for y in range(5):
            mixed = _xor(w.get(_lane(x, y)), w.get("$effect"))
            code.append(w.put(_moved(y, 2 * x + 3 * y), _rotated(mixed, turns[x, y])))
    for x, y in _LANES:
        masked = ("i64.and", _xor(w.get(_moved(x + 1, y)), w.i64(-1)), w.get(_moved(x + 2, y)))
        code.append(w.put(_lane(x, y), _xor(w.get(_moved(x, y)), masked)))
    constant = ("i64.load", ("i32.add", ("@constant", "$KECCAK_ROUNDS"), w.get("$at")))
    return [*code, w.put(_lane(0, 0), _xor(w.get(_lane(0, 0)), constant))]


def _turns() -> dict[tuple[int, int], int]:
    """The triangular numbers, along the one cycle (x, y) -> (y, 2x + 3y)."""
    turns, x, y = {(0, 0): 0}, 1, 0
    for step in range(1, 25):
        turns[x, y] = step * (step + 1) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return turns


def _lane(x: int, y: int) -> str:
    return f"$lane{x}{y}"


def _moved(x: int, y: int) -> str:
    return f"$moved{x % 5}{y % 5}"


def _parity(x: int) -> str:
    return f"$parity{x % 5}"


def _xor(*words: Node) -> Node:
    return functools.reduce(lambda left, right: ("i64.xor", left, right), words)


def _rotated(word: Node, bits: int) -> Node:
    return ("i64.rotl", word, w.i64(bits)) if bits else word


def _steps(name: str, by: int, limit: Node) -> Node:
    """Adds to the local, and gives whether it is still below the limit."""
    return ("i32.lt_u", ("local.tee", name, ("i32.add", w.get(name), w.i32(by))), limit)
