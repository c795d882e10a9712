// What a transport to an EVM chain gets and gives. Bytes are hex here, as in JSON-RPC.

import type { Mode } from "./calls.js";

export type Hex = `0x${string}`;

export interface EvmRequest {
  readonly mode: Mode;
  readonly to: Hex;
  /** For `init`, the constructor's arguments, to be appended to `contract.bin`. */
  readonly data: Hex;
  readonly value: bigint;
}

export interface EvmLog {
  readonly address: string;
  readonly topics: readonly string[];
  readonly data: string;
  /** As the node says it: a reorganisation has undone the transaction. */
  readonly removed?: boolean | undefined;
}

export interface EvmReply {
  /** The return data, or the revert data. */
  readonly output?: string | undefined;
  readonly logs?: readonly EvmLog[] | undefined;
  readonly reverted?: boolean | undefined;
}
