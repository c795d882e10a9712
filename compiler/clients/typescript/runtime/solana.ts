// A program on Solana: its instructions with their accounts, and the search for the accounts that are left.

import { Binary } from "./binary.js";
import { concat, equal, fromHex, littleEndian, toHex, toUtf8 } from "./bytes.js";
import { Chain, type AnyCall, type AnyContract, type Contract, type Mode, type Transport } from "./calls.js";
import { ChainError } from "./errors.js";
import { derive, keyBytes, keyText, sha256 } from "./solana_keys.js";
import type { Json, Plain, Type } from "./values.js";

const BORSH = new Binary({ isBcs: false, addressBytes: keyBytes, addressText: keyText });
const DEFAULT_HEAP_BYTES = 32 << 10;
const MAX_ACCOUNTS = 64;
const FIRST_OWN_CODE = 6100;
const MOST_UNITS = budgetRequest(2, 1_400_000);
const SPL_TOKEN = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
const TOKEN_PROGRAMS = [SPL_TOKEN, "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"];
/** The System program and the token programs, whose code 1 refuses a transfer of more than there is. */
const KEEPERS_OF_FUNDS = ["11111111111111111111111111111111", ...TOKEN_PROGRAMS];

const EVENT = "Program data: ";
const TRUNCATED = "Log truncated";
const MISSING_ACCOUNT = /^Program log: MissingAccount: (writable|readonly)\nProgram log: (\w+)$/m;
const STACK_CHANGE = /^Program (\w+) (invoke|success|failed: (.*))/;
const OUT_OF_UNITS = /exceeded CUs meter|Computational budget exceeded/;

export interface AccountMeta {
  readonly address: string;
  readonly signer: boolean;
  readonly writable: boolean;
}

export interface Instruction {
  readonly program: string;
  readonly accounts: readonly AccountMeta[];
  readonly data: Uint8Array;
}

export interface SolanaRequest {
  readonly mode: Mode;
  /** One transaction: any requests for heap and compute units, and then the call. */
  readonly instructions: readonly Instruction[];
  readonly simulate: boolean;
}

export interface SolanaReply {
  /** The return data. */
  readonly output?: Uint8Array | undefined;
  readonly logs?: readonly string[] | undefined;
  /** The transaction's error, if it failed, as text in any form that keeps its name. */
  readonly error?: string | undefined;
}

export class Solana extends Chain<SolanaRequest, SolanaReply, string> {
  readonly name = "solana";
  readonly #caller: string;
  readonly #tokenPrograms = new Map<string, string>();
  /** The requests for contracts that have events. */
  readonly #emitting = new WeakSet<SolanaRequest>();

  /** `caller` signs. */
  constructor(program: string, caller: string, transport?: Transport<SolanaRequest, SolanaReply>) {
    super(program, transport);
    this.#caller = caller;
  }

  override address(): Promise<string> {
    return this.#own("ContractState");
  }

  /** Of the token that the contract issues, if it does. Its program is SPL Token. */
  issuedMint(): Promise<string> {
    return this.#own("Mint");
  }

  async #own(account: string): Promise<string> {
    const seed = (await sha256(toUtf8(`account:${account}`))).subarray(0, 8);
    return keyText(await derive([seed], keyBytes(this.at)));
  }

  /** `token` is the mint. Without this, each call finds the asset's accounts by simulations. */
  override addAsset(name: string, token: string, program = SPL_TOKEN): void {
    super.addAsset(name, token);
    this.#tokenPrograms.set(name, program);
  }

  /** The request with the account or the compute units that it lacked, or undefined if it lacked neither. */
  retry(request: SolanaRequest, { logs = [], error }: SolanaReply): SolanaRequest | undefined {
    if (error === undefined) return undefined;
    const budget = request.instructions.slice(0, -1);
    const call = request.instructions[budget.length]!;
    if (OUT_OF_UNITS.test(firstFailure(logs).cause) && !budget.some(({ data }) => equal(data, MOST_UNITS.data))) {
      return { ...request, instructions: [...budget, MOST_UNITS, call] };
    }
    const [, access, address] = MISSING_ACCOUNT.exec(logs.join("\n")) ?? [];
    const accounts = address && granted(call.accounts, address, access === "writable");
    return accounts ? { ...request, instructions: [...budget, { ...call, accounts }] } : undefined;
  }

  /** Give the transaction's `error` too: one that fails after its last instruction logs no failure. */
  override events<Event>(contract: Contract<Event>, logs: readonly string[], error?: unknown): Event[] {
    return super.events(contract, error === undefined || error === null ? logs : []);
  }

  /** Only a request that has just passed a simulation is sent. Each retry adds something, so they end. */
  protected override async deliver(
    transport: Transport<SolanaRequest, SolanaReply>,
    request: SolanaRequest,
  ): Promise<SolanaReply> {
    let attempt: SolanaRequest = { ...request, simulate: true };
    for (;;) {
      let reply = await transport(attempt);
      if (reply.error === undefined && !request.simulate) {
        if (reply.logs?.includes(TRUNCATED) && this.#emitting.has(request)) {
          throw new ChainError("nothing was sent: Solana would cut the logs short, and lose events");
        }
        reply = await transport({ ...attempt, simulate: false });
      }
      const next = this.retry(attempt, reply);
      if (!next) return reply;
      attempt = next;
    }
  }

  protected async request(call: AnyCall, section: Json): Promise<SolanaRequest> {
    const { mode, name, params } = call.method;
    const described = mode === "init" ? section.initializer : section.methods[name];
    const data = concat([fromHex(described.discriminator), BORSH.encode(params, call.args)]);
    const accounts: AccountMeta[] = [];
    for (const { address, signer, writable } of described.accounts) {
      if (!this.#canResolve(address)) continue;
      accounts.push({ address: keyText(await this.#resolve(address, call)), signer, writable });
    }
    const heap = Math.max(...[section, ...this.peers.values()].map((each) => each.heapBytes));
    const budget = heap > DEFAULT_HEAP_BYTES ? [budgetRequest(1, heap)] : [];
    const instructions = [...budget, { program: this.at, accounts, data }];
    const request = { mode, instructions, simulate: mode === "view" };
    if (call.contract.events.size) this.#emitting.add(request);
    return request;
  }

  /** The program asks for the accounts of a token that was not added. */
  #canResolve(source: Json): boolean {
    if (source.kind === "token") return this.#tokenPrograms.has(source.asset);
    return (source.seeds ?? []).every((seed: Json) => this.#canResolve(seed));
  }

  async #resolve(source: Json, call: AnyCall): Promise<Uint8Array> {
    switch (source.kind) {
      case "bytes":
        return fromHex(source.hex);
      case "caller":
        return keyBytes(this.#caller);
      case "program":
        return keyBytes(this.at);
      case "token":
        return keyBytes(source.part === "mint" ? this.tokenOf(source.asset) : this.#tokenPrograms.get(source.asset)!);
      case "argument": {
        const at = call.method.params.names.indexOf(source.name);
        return BORSH.encode(call.method.params.parts[at]!, call.args[at]);
      }
      default: {
        const seeds = await Promise.all<Uint8Array>(source.seeds.map((seed: Json) => this.#resolve(seed, call)));
        return derive(seeds, await this.#resolve(source.program, call));
      }
    }
  }

  protected failure(_contract: AnyContract, section: Json, { logs = [], error }: SolanaReply): string | undefined {
    if (error === undefined) return undefined;
    const { program, cause } = firstFailure(logs);
    if (cause.includes("reentrancy not allowed")) return "Reentered";
    const code = Number(/^custom program error: (0x[0-9a-f]+)$/.exec(cause)?.[1]);
    const overdrawn = code === 1 && KEEPERS_OF_FUNDS.includes(program);
    if (overdrawn || error.includes("InsufficientFundsForRent")) return "InsufficientFunds";
    const known = program === this.at ? section : this.peers.get(program);
    if (program && !known && section.callsAnyProgram && !OUT_OF_UNITS.test(cause)) return "PeerFailed";
    if (TOKEN_PROGRAMS.includes(program) && code >= 0) return "PaymentFailed";
    // Any peer shares the built-in codes.
    const name = known || code < FIRST_OWN_CODE ? (known ?? section).failures[code] : undefined;
    if (name !== undefined) return name;
    throw new ChainError(program ? `${error} (program ${program}: ${cause})` : error);
  }

  protected result(type: Type, _call: AnyCall, _section: Json, reply: SolanaReply): Plain {
    return BORSH.decode(type, reply.output ?? new Uint8Array());
  }

  protected logs(reply: SolanaReply): readonly string[] | undefined {
    return reply.logs;
  }

  protected *ownEvents(contract: AnyContract, section: Json, logs: readonly string[]): Iterable<[Type, Plain]> {
    if (firstFailure(logs).program) return; // A failure in any instruction undoes them all.
    if (logs.includes(TRUNCATED) && contract.events.size) {
      throw new ChainError("the transaction ran, but Solana cut its logs short, so events may be lost");
    }
    const running: string[] = [];
    for (const line of logs) {
      const [, program, change] = STACK_CHANGE.exec(line) ?? [];
      if (program && change === "invoke") running.unshift(program);
      else if (program) running.shift();
      else if (line.startsWith(EVENT) && running[0] === this.at) {
        const data = Uint8Array.from(atob(line.slice(EVENT.length)), (character) => character.charCodeAt(0));
        const tag = toHex(data.subarray(0, 8));
        if (!Object.values(section.events).includes(tag)) continue; // A later version may have more.
        const event = contract.taggedEvent(section.events, tag);
        yield [event, BORSH.decode(event, data.subarray(8))];
      }
    }
    if (running.length && contract.events.size) {
      throw new ChainError("the logs end before the transaction does, so it may have failed");
    }
  }
}

function budgetRequest(kind: number, amount: number): Instruction {
  const data = concat([Uint8Array.of(kind), littleEndian(amount, 4)]);
  return { program: "ComputeBudget111111111111111111111111111111", accounts: [], data };
}

/** The innermost program that failed, and why. */
function firstFailure(logs: readonly string[]): { program: string; cause: string } {
  const [, program = "", , cause = ""] = logs.map((line) => STACK_CHANGE.exec(line)).find((each) => each?.[3]) ?? [];
  return { program, cause };
}

/** Undefined if the accounts already grant as much, or can take no more. */
function granted(accounts: readonly AccountMeta[], address: string, writable: boolean): AccountMeta[] | undefined {
  const present = accounts.filter((each) => each.address === address);
  if (!present.length) {
    const full = new Set(accounts.map((each) => each.address)).size >= MAX_ACCOUNTS;
    return full ? undefined : [...accounts, { address, signer: false, writable }];
  }
  if (!writable || present.some((each) => each.writable)) return undefined;
  return accounts.map((each) => (each.address === address ? { ...each, writable } : each));
}
