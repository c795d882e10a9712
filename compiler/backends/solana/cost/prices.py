"""What Agave charges, with mainnet's features."""

from collections.abc import Callable
from typing import Final, NamedTuple

PDA_TRY: Final = 1_500
BUILT_IN_CALL: Final = 150
"""An instruction of the System or the ComputeBudget program."""
INVOKE: Final = 946
LEAST_SLICE_BYTES: Final = 20
"""A slice of a hash's input costs as much as this many bytes at least."""
BYTES_PER_UNIT: Final = 250
DEFAULT_UNITS: Final = 200_000
HEAP_PAGE_BYTES: Final = 32 << 10
HEAP_PAGE: Final = 8

DERIVE_SYSCALL: Final = "sol_try_find_program_address"
INVOKE_SYSCALL: Final = "sol_invoke_signed_c"

SYSCALLS: Final[dict[str, Callable[[int], int]]] = {
    **dict.fromkeys(
        ("sol_memcmp_", "sol_memcpy_", "sol_memmove_", "sol_memset_"),
        lambda size: max(10, size // BYTES_PER_UNIT),
    ),
    **dict.fromkeys(("sol_keccak256", "sol_sha256"), lambda size: 85 + size // 2),
    **dict.fromkeys(("sol_log_", "sol_log_pubkey", "sol_get_stack_height"), lambda _: 100),
    "sol_log_data": lambda size: 200 + size,
    "sol_set_return_data": lambda size: 100 + size // BYTES_PER_UNIT,
    "sol_get_return_data": lambda size: 100 + (size + 32) // BYTES_PER_UNIT,
    "sol_get_clock_sysvar": lambda _: 140,
    "sol_get_rent_sysvar": lambda _: 124,
    "sol_secp256k1_recover": lambda _: 25_000,
    "sol_curve_validate_point": lambda _: 159,
    DERIVE_SYSCALL: lambda _: PDA_TRY,
}
"""By the most bytes that a call works on."""


class Price(NamedTuple):
    """Of a piece of code. Each part is the most on any path, so they need not come from the same one."""

    units: int = 0
    derivations: int = 0
    creations: int = 0
    entry_derivations: int = 0

    def plus(self, other: "Price") -> "Price":
        return Price(self[0] + other[0], self[1] + other[1], self[2] + other[2], self[3] + other[3])

    def or_else(self, other: "Price") -> "Price":
        return Price(*map(max, self, other))
