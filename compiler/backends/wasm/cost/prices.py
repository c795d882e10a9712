"""What NEAR charges, at protocol version 86, for the instructions and host functions that we emit."""

from collections.abc import Callable, Sequence
from typing import Final

INSTRUCTION: Final = 822_756
MEMORY_GROW: Final = 26_328_192
ALL_GROWTH: Final = 1_024 * INSTRUCTION
"""A page costs as much as an instruction, and memory can grow by this many."""
IMPLICIT_ACCOUNT: Final = 500_000_000_000 + 101_765_125_000
"""A transfer to one also pays to create it, and to give it a key."""
_HOST_CALL: Final = 264_768_111
_ACCOUNT_BYTES: Final = 64
_AMOUNT_BYTES: Final = 16
_HASH_BYTES: Final = 32
_KEY_BYTES: Final = 64
_NEW_RECEIPT: Final = 108_059_500_000
_DATA_RECEIPT: Final = 2 * 36_486_732_312
_FUNCTION_CALL: Final = 200_000_000_000
_FUNCTION_CALL_BYTE: Final = 47_683_715
_TRANSFER: Final = 115_123_062_500

TAKEN_BYTE: Final = 98_562 + 2_723_772
"""Copying a byte from a register into memory. It is charged to whatever fills the register."""


def loading(code_bytes: int) -> int:
    return 35_445_963 + 1_089_295 * code_bytes


def entering(local_bytes: int) -> int:
    return -(-(64 + local_bytes) // 8) * INSTRUCTION


def _read(size: int) -> int:
    return 2_609_863_200 + 3_801_333 * size


def _write(size: int) -> int:
    return 2_803_794_861 + 2_723_772 * size


def _fill(size: int) -> int:
    return 2_865_522_486 + 3_801_564 * size


def _give(size: int) -> int:
    return _fill(size) + TAKEN_BYTE * size


def _text(size: int) -> int:
    return _read(size) + 3_111_779_061 + 291_580_479 * size


Sizes = Sequence[int]
_HOST_PRICES: Final[dict[str, Callable[[Sizes, int], int]]] = {
    "input": lambda args, moved: _fill(0),
    "read_register": lambda args, moved: 2_517_165_186 + _write(0) + TAKEN_BYTE * moved,
    "value_return": lambda args, moved: _read(args[0]),
    "panic_utf8": lambda args, moved: _text(args[0]),
    "log_utf8": lambda args, moved: _text(args[0]) + 3_543_313_050 + 13_198_791 * args[0],
    "predecessor_account_id": lambda args, moved: _give(_ACCOUNT_BYTES),
    "current_account_id": lambda args, moved: _give(_ACCOUNT_BYTES),
    "refund_to_account_id": lambda args, moved: _give(_ACCOUNT_BYTES),
    "promise_set_refund_to": lambda args, moved: _text(args[1]),
    "attached_deposit": lambda args, moved: _write(_AMOUNT_BYTES),
    "sha256": lambda args, moved: _read(args[0]) + 4_540_970_250 + 24_117_351 * args[0] + _give(_HASH_BYTES),
    "keccak256": lambda args, moved: (
        _read(args[0]) + 5_879_491_275 + 21_471_105 * args[0] + _give(_HASH_BYTES)
    ),
    "ecrecover": lambda args, moved: 278_821_988_457 + _read(args[0]) + _read(args[2]) + _give(_KEY_BYTES),
    "storage_read": lambda args, moved: (
        _read(args[0]) + 56_356_845_750 + 30_952_533 * args[0] + 5_611_005 * moved + _give(moved)
    ),
    "storage_has_key": lambda args, moved: _read(args[0]) + 54_039_896_625 + 30_790_845 * args[0],
    "storage_write": lambda args, moved: (
        _read(args[0])
        + 64_196_736_000
        + 70_482_867 * args[0]
        + _read(args[2])
        + 31_018_539 * args[2]
        + _fill(args[2])
    ),
    "storage_remove": lambda args, moved: (
        _read(args[0]) + 53_473_030_500 + 38_220_384 * args[0] + _fill(moved)
    ),
    "promise_batch_create": lambda args, moved: _text(args[0]) + _NEW_RECEIPT,
    "promise_batch_action_transfer": lambda args, moved: _read(_AMOUNT_BYTES) + _TRANSFER,
    "promise_batch_then": lambda args, moved: _text(args[1]) + _NEW_RECEIPT + _DATA_RECEIPT,
    "promise_batch_action_function_call_weight": lambda args, moved: (
        _read(args[1])
        + _read(args[3])
        + _read(_AMOUNT_BYTES)
        + _FUNCTION_CALL
        + _FUNCTION_CALL_BYTE * (args[1] + args[3])
    ),
    "promise_result": lambda args, moved: _fill(0),
}


def host_call(name: str, args: Sizes, moved: int) -> int:
    """`args` bound the arguments, and `moved` the bytes that come back in the register."""
    return _HOST_CALL + (_HOST_PRICES[name](args, moved) if name in _HOST_PRICES else 0)
