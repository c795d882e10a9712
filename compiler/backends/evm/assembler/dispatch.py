"""Choose among the cases of a large `switch` in constant time.

The cases stand in a chain of comparisons, ordered by `value % modulus`. A table held in one word gives the
place in the chain at which to start, so a known value usually meets its own comparison first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping

from proofforge.compiler.backends.evm.assembler.instructions import (
    Instruction,
    Jump,
    JumpTop,
    Label,
    Op,
    Push,
    PushLabel,
    PushTable,
    byte_length,
)

MIN_TABLE_CASES = 4
_COMPARISON_BYTES = 9
"""A comparison without its key: JUMPDEST, DUP1, PUSH, EQ, an address of up to three bytes, JUMPI."""
_TABLE_BYTES = 44
_PADDED_FROM = 20
"""A table of this many entries is padded to a whole word, which spares shifting it."""
_BYTES_PER_COLLISION = 8
"""How much longer the table may grow to spare one value one comparison."""


def dispatch(
    targets: Mapping[int, str], default: str, new_label: Callable[[], str], bytes_before: int
) -> list[Instruction]:
    """Jump to the label of the value on top of the stack, which stays there.

    `bytes_before` is at least the size of the code that precedes this.
    """
    keys = sorted(targets)
    chain_bytes = sum(_COMPARISON_BYTES + byte_length(key) for key in keys)
    if chain_bytes > 255:
        upper, half = new_label(), len(keys) // 2
        low, high = ({key: targets[key] for key in part} for part in (keys[:half], keys[half:]))
        split: list[Instruction] = [Op("dup1"), Push(keys[half - 1]), Op("lt"), Jump(upper, conditional=True)]
        return [
            *split,
            *dispatch(low, default, new_label, 256),
            Label(upper),
            *dispatch(high, default, new_label, 256),
        ]

    modulus = min(range(2, 33), key=lambda m: m + _BYTES_PER_COLLISION * _collisions(keys, m))
    keys.sort(key=lambda key: key % modulus)
    starts = {bucket: new_label() for bucket in sorted({key % modulus for key in keys})}
    first, last = starts[keys[0] % modulus], starts[keys[-1] % modulus]
    labels = tuple(starts.get(bucket, last) for bucket in range(modulus))
    base = None if bytes_before + _TABLE_BYTES + chain_bytes <= 256 else first
    code: list[Instruction] = [PushTable(labels, base)]
    if modulus < _PADDED_FROM:
        code += [Push(8 * (32 - modulus)), Op("shl")]  # BYTE counts from the left
    else:
        code = [PushTable(labels + (last,) * (32 - modulus), base)]
    code += [Push(modulus), Op("dup3"), Op("mod"), Op("byte")]
    if base is not None:
        code += [PushLabel(base), Op("add")]
    code.append(JumpTop(tuple(starts.values())))
    for key in keys:
        if (start := starts.pop(key % modulus, None)) is not None:
            code.append(Label(start))
        code += [Op("dup1"), Push(key), Op("eq"), Jump(targets[key], conditional=True)]
    return [*code, Jump(default)]


def _collisions(keys: list[int], modulus: int) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(key % modulus for key in keys).values())
