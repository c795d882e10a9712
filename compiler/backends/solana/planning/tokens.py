"""The programs and accounts behind a contract's assets, and what each operation takes of a transaction."""

from dataclasses import dataclass
from typing import Final, assert_never

from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.log_budget import (
    CALL_LOG_BYTES,
    NEW_HOLDING_LOG_BYTES,
    SYSTEM_CALL_LOG_BYTES,
)
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations.assets import Operation

TOKEN_2022_PROGRAM: Final = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
ASSOCIATED_TOKEN_PROGRAM: Final = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL"

_NEW_HOLDING_CALLS: Final = 7
"""The associated token program, with three calls to the token's and up to three to the System program."""


@dataclass(frozen=True)
class AssetRecord:
    """Where the state account keeps an asset's token program, its mint and the contract's token account."""

    name: str
    offset: int
    bound_by: str | None
    decimals: int | None
    """Of the token that the contract issues."""


@dataclass(frozen=True)
class DeclaredAsset:
    """An asset that an instruction moves or binds."""

    name: str
    changes_supply: bool
    holders: tuple[n.Var, ...]
    """Those whose token accounts the IDL derives: the caller, and parameters."""


def asset_records(module: Module) -> dict[str, AssetRecord]:
    """No upgrade changes the assets or their order."""
    return {
        asset.name: AssetRecord(
            asset.name,
            layout.STATE_HEADER_BYTES + layout.ASSET_BYTES * position,
            asset.bound_by,
            asset.issued.decimals if asset.issued else None,
        )
        for position, asset in enumerate(module.assets)
    }


def inner_calls(operation: Operation, issued: bool) -> int:
    return _total(operation, issued, 1, 1, _NEW_HOLDING_CALLS)


def log_bytes(operation: Operation, issued: bool) -> int:
    return _total(operation, issued, CALL_LOG_BYTES, SYSTEM_CALL_LOG_BYTES, NEW_HOLDING_LOG_BYTES)


def _total(operation: Operation, issued: bool, token_call: int, system_call: int, new_holding: int) -> int:
    match operation:
        case Operation.BIND:
            return new_holding + (2 * system_call + token_call if issued else 0)
        case Operation.SEND | Operation.MINT:
            return new_holding + token_call
        case Operation.COLLECT | Operation.BURN:
            return token_call
        case _:
            assert_never(operation)
