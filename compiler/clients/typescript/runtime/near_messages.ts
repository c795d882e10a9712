// What a transport for NEAR takes and gives.

import type { Mode } from "./calls.js";

export const NODE_PREFIX = /^Smart contract panicked: /;

export interface NearRequest {
  readonly mode: Mode;
  readonly receiver: string;
  readonly method: string;
  readonly args: Uint8Array;
  /** The payment, and whatever else the contract needs. */
  readonly deposit: bigint;
  /** The most that `retry` makes of it. */
  readonly mostDeposit?: bigint | undefined;
}

export interface NearLog {
  /** Whose receipt logged it. */
  readonly account: string;
  readonly text: string;
  /** Whether that receipt failed. Its logs may be left out instead. */
  readonly failed?: boolean | undefined;
}

export interface NearReply {
  readonly output?: Uint8Array | undefined;
  readonly logs?: readonly NearLog[] | undefined;
  /** The contract's message, with or without the node's `Smart contract panicked: `. */
  readonly panic?: string | undefined;
  /**
   * By account, the message of its first receipt that failed. It names the failure of a call that a token has
   * brought, whose transaction succeeds.
   */
  readonly panics?: Readonly<Record<string, string>> | undefined;
}
