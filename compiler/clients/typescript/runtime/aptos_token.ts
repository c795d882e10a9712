// A fungible asset on Aptos: one that a contract holds, or the one that it issues.

import { concat, fromLittleEndian, littleEndian, toHex, toUtf8 } from "./bytes.js";
import type { Mode, Transport } from "./calls.js";
import { BadArgument, ChainError } from "./errors.js";
import { SHA3, shortDigest } from "./keccak.js";
import { addressBytes, errorText, type MoveReply, type MoveRequest } from "./move.js";
import { lower, makeType, type Json } from "./values.js";

const AMOUNT = makeType("uint", { size: 64 });

/** Each method rejects with `ChainError` if the framework refuses. */
export class FungibleAsset {
  /** That of its metadata. */
  readonly address: string;
  readonly #transport: Transport<MoveRequest, MoveReply>;

  constructor(address: string, transport: Transport<MoveRequest, MoveReply>) {
    this.address = address;
    this.#transport = transport;
  }

  /** The address of a contract's own token. `document` is the `INTERFACE` of its client. */
  static issuedBy(packageAddress: string, document: Json): string {
    const seed = document.chains.aptos?.tokenSeed;
    if (!seed) throw new BadArgument(`${document.contract} issues no token on aptos`);
    return `0x${toHex(shortDigest(concat([addressBytes(packageAddress), toUtf8(seed), Uint8Array.of(0xfe)]), SHA3))}`;
  }

  async balanceOf(holder: string): Promise<bigint> {
    const { output } = await this.#send("view", "balance", addressBytes(holder), addressBytes(this.address));
    if (output instanceof Uint8Array) return fromLittleEndian(output);
    if (typeof output === "string" && /^\d+$/.test(output)) return BigInt(output);
    throw new ChainError(`${this.address} gave no balance`);
  }

  async transfer(to: string, amount: bigint): Promise<void> {
    const encoded = littleEndian(BigInt(lower(AMOUNT, amount, "the amount")), 8);
    await this.#send("entry", "transfer", addressBytes(this.address), addressBytes(to), encoded);
  }

  async #send(mode: Mode, name: string, ...args: Uint8Array[]): Promise<MoveReply> {
    const reply = await this.#transport({
      mode,
      package: "0x1",
      module: "primary_fungible_store",
      function: name,
      arguments: args,
      typeArguments: ["0x1::fungible_asset::Metadata"],
    });
    if (reply.error !== undefined) throw new ChainError(errorText(reply.error));
    return reply;
  }
}
