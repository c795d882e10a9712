"""Faults in the Sui backend: those of the Move core, and the dialect's own."""

from tests.faults import move
from tests.faults.seeding import Fault

FAULTS = [
    *move.FAULTS,
    Fault(
        "the time is in milliseconds", "move/chains/sui.py", 's.Literal("1000")', 's.Literal("1")', "clock"
    ),
    Fault(
        "the hashes are swapped",
        "move/chains/sui.py",
        "is n.Algorithm.SHA256",
        "is n.Algorithm.KECCAK256",
        "hashes",
    ),
    Fault(
        "the contract has no address",
        "move/chains/sui.py",
        's.apply("object::uid_to_address", own_id)',
        's.Literal("@0x0")',
        "identity",
    ),
    Fault(
        "a signed message is hashed with SHA-256",
        "move/runtime/sui.move",
        "keccak256 = 0",
        "keccak256 = 1",
        "signatures",
    ),
    Fault(
        "a payment is one unit short",
        "move/runtime/sui_coins.move",
        "(owner, asset), (amount as u64), ctx)",
        "(owner, asset), (amount as u64) - 1, ctx)",
        "holding",
    ),
    Fault(
        "what is burnt stays in the contract",
        "move/runtime/sui_coins.move",
        "(owner, asset), (amount as u64));",
        "(owner, asset), 0 * (amount as u64));",
        "issuing",
    ),
    Fault(
        "any package's cap migrates",
        "move/runtime/sui.move",
        "== std::type_name::defining_id<Marker>()",
        "!= @0x0",
        "upgrade_rules",
    ),
]
