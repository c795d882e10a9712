"""Faults in the Aptos backend: those of the Move core, and the dialect's own."""

from tests.faults import move
from tests.faults.seeding import Fault

FAULTS = [
    *move.FAULTS,
    Fault(
        "the height is the time",
        "move/chains/aptos.py",
        "block::get_current_block_height",
        "timestamp::now_seconds",
        "block_height",
    ),
    Fault(
        "the hashes are swapped",
        "move/chains/aptos.py",
        "is n.Algorithm.SHA256",
        "is n.Algorithm.KECCAK256",
        "hashes",
    ),
    Fault(
        "any object's package is open",
        "move/runtime/aptos.move",
        "&& object::is_owner",
        "|| object::is_owner",
        "boundary",
    ),
    Fault(
        "the parity is ignored",
        "move/runtime/aptos.move",
        "(message), parity,",
        "(message), 0,",
        "signatures",
    ),
    Fault(
        "a payment is never delivered",
        "move/chains/aptos.py",
        "assets.SENDS in function.needs",
        "False",
        "holding",
    ),
    Fault(
        "a payment is cut down to 64 bits",
        "move/runtime/aptos_assets.move",
        "assert!(amount <= (primary",
        "let amount = amount & 0xffffffffffffffff;\n    assert!(amount <= (primary",
        "holding",
    ),
    Fault(
        "the migration takes an old state for a fresh one",
        "move/chains/aptos.py",
        's.infix(stored, "==", v.number(plan.upgrade.tag))',
        's.infix(stored, "!=", v.number(0))',
        "governed_vault",
    ),
]
