"""The limits that hold on every target. docs/language.md states them."""

from typing import Final

# Refused at build time.
MAX_SOURCE_BYTES: Final = 1 << 20
MAX_IR_JSON_BYTES: Final = 64 << 20
MAX_NESTING: Final = 60
"""Of expressions, and of blocks."""
MAX_TYPE_NESTING: Final = 8
MAX_ARRAY_LENGTH: Final = 65_536
MAX_VALUE_LEAVES: Final = 65_536
"""Of one value, with nested arrays and structs multiplied out."""
MAX_BYTES_CAPACITY: Final = 16_384
MAX_ENUM_MEMBERS: Final = 256
MAX_INDEXED_FIELDS: Final = 3
MAX_LOOP_BOUND: Final = 1_000_000
MAX_CONSTANT_BITS: Final = 4_096
MAX_FAILURE_NAME_BYTES: Final = 256
MAX_HELPER_DEPTH: Final = 48
"""Of helpers that call helpers, recursion aside. Solana allows 64 frames, and the run time needs some."""

# Failures at run time.
MAX_RECURSION_DEPTH: Final = 64
"""Running calls of functions that lie on a cycle of the call graph. One more fails with CallDepth."""
MAX_RUNNING_CONTRACTS: Final = 4
"""Solana nests five instructions, and the innermost contract may need the fifth to create an account."""
MAX_LIST_LENGTH: Final = 4_096
"""Appending to a list of this length fails with OutOfMemory."""
MAX_NAT_BITS: Final = 8_192
"""A longer Nat result fails with OutOfMemory."""

# What every chain's token standard takes. Aptos's is the narrowest in the first two, and CW20 in the last.
MAX_TOKEN_NAME_BYTES: Final = 32
MAX_TOKEN_SYMBOL_BYTES: Final = 10
MAX_TOKEN_DECIMALS: Final = 18
