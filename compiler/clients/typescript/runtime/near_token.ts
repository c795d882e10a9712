// A NEP-141 token: one that a contract holds, or a contract that issues its own.

import { fromUtf8, toUtf8 } from "./bytes.js";
import type { Mode, Transport } from "./calls.js";
import { ChainError } from "./errors.js";
import { NODE_PREFIX, type NearReply, type NearRequest } from "./near_messages.js";
import { lower, makeType, type Json } from "./values.js";

const [ADDRESS, AMOUNT] = [makeType("address"), makeType("uint", { size: 128 })];
/** 0.1 NEAR. The token names the price, and those in wide use ask an eighth of this or less. */
const MOST_REGISTRATION = 10n ** 23n;
const LACKS = /doesn't have enough balance|The account (\S+) is not registered/;

export function request(mode: Mode, receiver: string, method: string, deposit: bigint, args: Json): NearRequest {
  return { mode, receiver, method, args: toUtf8(JSON.stringify(args)), deposit, mostDeposit: deposit };
}

/** The standard words no failure, so this knows only the words of NEAR's library, and ours. */
export function lacksTokens(panic: string, receiver: string): boolean {
  const found = LACKS.exec(panic);
  return found !== null && found[1] !== receiver;
}

/** Each method rejects with `ChainError` if the token refuses. */
export class Nep141 {
  readonly address: string;
  readonly #transport: Transport<NearRequest, NearReply>;

  constructor(address: string, transport: Transport<NearRequest, NearReply>) {
    this.address = address;
    this.#transport = transport;
  }

  async balanceOf(holder: string): Promise<bigint> {
    return this.#amount(await this.#ask("view", this.address, "ft_balance_of", 0n, { account_id: account(holder) }));
  }

  /** Pays for the holder's entry, unless it has one. */
  async register(holder: string): Promise<void> {
    const named = { account_id: account(holder) };
    if ((await this.#ask("view", this.address, "storage_balance_of", 0n, named)) !== null) return;
    const price = this.#amount((await this.#ask("view", this.address, "storage_balance_bounds", 0n, {}))?.min);
    if (price > MOST_REGISTRATION) {
      throw new ChainError(`${this.address} asks ${price} yoctoNEAR to register an account`);
    }
    await this.#ask("entry", this.address, "storage_deposit", price, { ...named, registration_only: true });
  }

  /** The recipient must be registered. */
  async transfer(to: string, amount: bigint, memo?: string): Promise<void> {
    const args = { receiver_id: account(to), amount: `${lower(AMOUNT, amount, "the amount")}`, memo };
    await this.#ask("entry", this.address, "ft_transfer", 1n, args);
  }

  /** What that contract has sent to the holder, and this token has not delivered. */
  async owed(contract: string, holder: string): Promise<bigint> {
    return this.#amount(await this.#ask("view", contract, "owed_balance_of", 0n, this.#debt(holder)));
  }

  /** Has the contract send that again. Whether it was delivered: if not, it stays owed. */
  async claim(contract: string, holder: string): Promise<boolean> {
    return (await this.#ask("entry", contract, "claim_owed", 1n, this.#debt(holder))) === true;
  }

  #debt(holder: string): Json {
    return { token_id: this.address, account_id: account(holder) };
  }

  async #ask(mode: Mode, receiver: string, method: string, deposit: bigint, args: Json): Promise<Json> {
    const { output, panic } = await this.#transport(request(mode, receiver, method, deposit, args));
    const asked = `\`${method}\` of ${receiver}`;
    if (panic !== undefined) throw new ChainError(`${asked} failed: ${panic.replace(NODE_PREFIX, "")}`);
    try {
      return output?.length ? JSON.parse(fromUtf8(output)) : null;
    } catch {
      throw new ChainError(`${asked} did not answer in JSON`);
    }
  }

  #amount(written: Json): bigint {
    if (typeof written === "string" && /^[0-9]{1,39}$/.test(written)) return BigInt(written);
    throw new ChainError(`${String(written).slice(0, 100)} is no amount of ${this.address}`);
  }
}

function account(name: string): Json {
  return lower(ADDRESS, name, "the account");
}
