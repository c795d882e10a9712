// An ERC-20 token: one that a contract holds, or a contract that issues its own.

import * as abi from "./abi.js";
import { fromHex, toHex } from "./bytes.js";
import type { Mode, Transport } from "./calls.js";
import { ChainError } from "./errors.js";
import type { EvmReply, EvmRequest, Hex } from "./evm_messages.js";
import { lower, makeType } from "./values.js";

export const TOKEN_EVENTS = [
  "ddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef", // Transfer
  "8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925", // Approval
];
const [ADDRESS, AMOUNT] = [makeType("address"), makeType("uint", { size: 256 })];
const [BALANCE_OF, TRANSFER, APPROVE] = ["70a08231", "a9059cbb", "095ea7b3"];

export function approval(token: string, spender: string, amount: bigint): EvmRequest {
  return request("entry", token, APPROVE, spender, amount);
}

/** The standard words no failure, so each method rejects with `ChainError` if the token refuses. */
export class Erc20 {
  readonly address: string;
  readonly #transport: Transport<EvmRequest, EvmReply>;

  constructor(address: string, transport: Transport<EvmRequest, EvmReply>) {
    this.address = address;
    this.#transport = transport;
  }

  async balanceOf(holder: string): Promise<bigint> {
    const reply = await this.#transport(request("view", this.address, BALANCE_OF, holder));
    const word = firstWord(reply);
    if (reply.reverted || word.length < 64) throw new ChainError(`${this.address} does not answer \`balanceOf\``);
    return BigInt(`0x${word}`);
  }

  async transfer(to: string, amount: bigint): Promise<void> {
    const transfer = request("entry", this.address, TRANSFER, to, amount);
    await this.balanceOf(to); // An address without code would grant anything.
    if (!(await this.#grants(transfer))) throw new ChainError(`${this.address} refused the transfer`);
  }

  /** Some tokens change an allowance only from zero. */
  async approve(spender: string, amount: bigint): Promise<void> {
    const grants = (allowed: bigint) => this.#grants(approval(this.address, spender, allowed));
    if ((await grants(amount)) || ((await grants(0n)) && (await grants(amount)))) return;
    throw new ChainError(`${this.address} refused the approval`);
  }

  /** Older tokens answer with nothing. */
  async #grants(sent: EvmRequest): Promise<boolean> {
    const reply = await this.#transport(sent);
    const undone = reply.reverted || reply.logs?.some((log) => log.removed);
    return !undone && ["", "1".padStart(64, "0")].includes(firstWord(reply));
  }
}

function firstWord(reply: EvmReply): string {
  return toHex(fromHex(reply.output ?? "").slice(0, 32));
}

function request(mode: Mode, token: string, selector: string, account: string, ...amounts: bigint[]): EvmRequest {
  abi.checkedAddress(token);
  const words = [
    abi.encode(ADDRESS, lower(ADDRESS, account, "the account")),
    ...amounts.map((amount) => abi.encode(AMOUNT, lower(AMOUNT, amount, "the amount"))),
  ];
  return { mode, to: token as Hex, data: `0x${selector}${words.map(toHex).join("")}`, value: 0n };
}
