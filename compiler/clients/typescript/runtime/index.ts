// The part of a generated client that is the same for every contract. It needs no other package.

export { FungibleAsset } from "./aptos_token.js";
export { type AnyChain, Call, Chain, Contract, type Mode, type Outcome, type Transport } from "./calls.js";
export * from "./cosmwasm.js";
export * from "./errors.js";
export * from "./evm.js";
export type * from "./evm_messages.js";
export { Erc20 } from "./evm_token.js";
export { Aptos, Move } from "./move.js";
export type { CoinPayment, MoveAbort, MoveEvent, MoveReply, MoveRequest, SharedObject } from "./move.js";
export * from "./near.js";
export type { NearLog, NearReply, NearRequest } from "./near_messages.js";
export { Nep141 } from "./near_token.js";
export * from "./solana.js";
export { Sui } from "./sui.js";
