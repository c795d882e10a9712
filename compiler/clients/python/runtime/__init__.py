"""The part of a generated client that is the same for every contract. It needs only the standard library."""

from .aptos_token import FungibleAsset
from .calls import AnyChain, Call, Chain, Contract, Mode, Outcome
from .cosmwasm import CosmWasm, CosmWasmEvent, CosmWasmReply, CosmWasmRequest, Cw20
from .errors import BadArgument, ChainError, Failure
from .evm import Evm
from .evm_messages import EvmLog, EvmReply, EvmRequest
from .evm_token import Erc20
from .move import Aptos, CoinPayment, MoveAbort, MoveEvent, MoveReply, MoveRequest, SharedObject
from .near import Near
from .near_messages import NearLog, NearReply, NearRequest
from .near_token import Nep141
from .solana import AccountMeta, Instruction, Solana, SolanaReply, SolanaRequest
from .sui import Sui

__all__ = [
    "AccountMeta",
    "AnyChain",
    "Aptos",
    "BadArgument",
    "Call",
    "Chain",
    "ChainError",
    "CoinPayment",
    "Contract",
    "CosmWasm",
    "CosmWasmEvent",
    "CosmWasmReply",
    "CosmWasmRequest",
    "Cw20",
    "Erc20",
    "Evm",
    "EvmLog",
    "EvmReply",
    "EvmRequest",
    "Failure",
    "FungibleAsset",
    "Instruction",
    "Mode",
    "MoveAbort",
    "MoveEvent",
    "MoveReply",
    "MoveRequest",
    "Near",
    "NearLog",
    "NearReply",
    "NearRequest",
    "Nep141",
    "Outcome",
    "SharedObject",
    "Solana",
    "SolanaReply",
    "SolanaRequest",
    "Sui",
]
