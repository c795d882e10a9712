"""The built-in failure names."""

from typing import Final

ASSERTION_FAILED: Final = "AssertionFailed"
OVERFLOW: Final = "Overflow"
DIVISION_BY_ZERO: Final = "DivisionByZero"
OUT_OF_BOUNDS: Final = "OutOfBounds"
LOOP_BOUND: Final = "LoopBound"
NOT_PAYABLE: Final = "NotPayable"
BAD_INPUT: Final = "BadInput"
NOT_INITIALIZED: Final = "NotInitialized"
ALREADY_INITIALIZED: Final = "AlreadyInitialized"
NOT_DEPLOYER: Final = "NotDeployer"
INSUFFICIENT_FUNDS: Final = "InsufficientFunds"
PAYMENT_FAILED: Final = "PaymentFailed"
PEER_FAILED: Final = "PeerFailed"
REENTERED: Final = "Reentered"
CALL_DEPTH: Final = "CallDepth"
OUT_OF_MEMORY: Final = "OutOfMemory"
MISSING_ACCOUNT: Final = "MissingAccount"
WRONG_CODE_VERSION: Final = "WrongCodeVersion"

BAD_SIGNATURE: Final = "BadSignature"
"""A contract that recovers a signer lists this among its own failures, and may use the name itself."""

# Chains that fail with numbers derive them from these positions, so new names go at the end.
BUILT_IN: Final = (
    ASSERTION_FAILED,
    OVERFLOW,
    DIVISION_BY_ZERO,
    OUT_OF_BOUNDS,
    LOOP_BOUND,
    NOT_PAYABLE,
    BAD_INPUT,
    NOT_INITIALIZED,
    ALREADY_INITIALIZED,
    NOT_DEPLOYER,
    INSUFFICIENT_FUNDS,
    PAYMENT_FAILED,
    PEER_FAILED,
    REENTERED,
    CALL_DEPTH,
    OUT_OF_MEMORY,
    MISSING_ACCOUNT,
    WRONG_CODE_VERSION,
)
