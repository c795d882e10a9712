// A contract on a CosmWasm chain.

import { Chain, type AnyCall, type AnyContract, type Mode, type Transport } from "./calls.js";
import { BadArgument, ChainError } from "./errors.js";
import * as json from "./json_values.js";
import { byName, lower, makeType, readStruct, type Json, type Plain, type Type } from "./values.js";

const WASMD_SUFFIX = /: (?:instantiate|execute|query) wasm contract failed/;
const SHORT_OF_COINS = /message index: \d+: spendable balance .*: insufficient funds/;
const RESERVED_KEY = /^(?:_|(?:authz_)?msg_index$)/;

export interface CosmWasmRequest {
  /** For `instantiate`, `execute` or `query`. */
  readonly mode: Mode;
  readonly contract: string;
  /** Ready for `JSON.stringify`. */
  readonly message: Readonly<Record<string, unknown>>;
  readonly funds: readonly { readonly denom: string; readonly amount: string }[];
  /** The allowances for a payment in CW20s. Execute them first, in the same transaction. */
  readonly before: readonly CosmWasmRequest[];
}

/** As a node gives it: the type starts with `wasm-`, and `_contract_address` is an attribute. */
export interface CosmWasmEvent {
  readonly type: string;
  readonly attributes: readonly { readonly key: string; readonly value: string }[];
}

export interface CosmWasmReply {
  /** A query's answer, or the `data` of the response to the last message. */
  readonly output?: Uint8Array | undefined;
  readonly events?: readonly CosmWasmEvent[] | undefined;
  /** The contract's error, alone or within wasmd's sentence about it. */
  readonly error?: string | undefined;
}

export class CosmWasm extends Chain<CosmWasmRequest, CosmWasmReply, CosmWasmEvent> {
  readonly name = "cosmwasm";
  protected override readonly valueBits = 128;

  protected request({ method, args, paid }: AnyCall, section: Json, value: bigint): CosmWasmRequest {
    const written = json.write(method.params, args);
    const coins = new Map<string, bigint>([[section.denom, value]]);
    const before: CosmWasmRequest[] = [];
    for (const { asset, amount } of paid.filter(({ isIssued }) => !isIssued)) {
      const [, kind, name = ""] = /^(native|cw20):(.*)$/.exec(this.tokenOf(asset)) ?? [];
      if (!kind) throw new BadArgument(`the token of \`${asset}\` must be native:DENOM or cw20:ADDRESS`);
      if (kind === "native") coins.set(name, (coins.get(name) ?? 0n) + amount);
      else before.push(bare("entry", name, { increase_allowance: { spender: this.at, amount: String(amount) } }));
    }
    // The SDK refuses coins that are out of order.
    const funds = [...coins]
      .filter(([, amount]) => amount)
      .sort(([one], [other]) => (one < other ? -1 : 1))
      .map(([denom, amount]) => ({ denom, amount: String(amount) }));
    const message = method.mode === "init" ? written : { [method.name]: written };
    return { mode: method.mode, contract: this.at, message, funds, before };
  }

  protected failure(contract: AnyContract, _section: Json, { error }: CosmWasmReply): string | undefined {
    if (error === undefined || contract.failures.has(error)) return error;
    if (contract.document.assets.length && SHORT_OF_COINS.test(error)) return "InsufficientFunds";
    const suffix = WASMD_SUFFIX.exec(error);
    const before = suffix ? `: ${error.slice(0, suffix.index)}` : "";
    const names = [...contract.failures.keys()].filter((name) => before.endsWith(`: ${name}`));
    if (!names.length) throw new ChainError(error);
    return names.sort((one, other) => other.length - one.length)[0];
  }

  protected result(type: Type, _call: AnyCall, _section: Json, reply: CosmWasmReply): Plain {
    return json.parse(type, reply.output);
  }

  protected logs(reply: CosmWasmReply): readonly CosmWasmEvent[] | undefined {
    return reply.events;
  }

  protected *ownEvents(contract: AnyContract, _section: Json, logs: readonly CosmWasmEvent[]): Iterable<[Type, Plain]> {
    for (const { type, attributes } of logs) {
      const values = new Map(attributes.map(({ key, value }) => [key, value]));
      if (!type.startsWith("wasm-") || values.get("_contract_address") !== this.at) continue;
      const event = contract.events.get(type.replace(/^wasm-(event\.)?/, ""));
      if (!event) continue; // It is a later version's, or the result of a call that a CW20 brought.
      const fields = event.names.map((name) => JSON.parse(values.get(name.replace(RESERVED_KEY, "field.$&")) ?? ""));
      yield [event, json.read(event, byName(event, fields))];
    }
  }
}

/** A token that a contract holds, or a contract that issues its own. A refusal rejects with `ChainError`. */
export class Cw20 {
  readonly address: string;
  readonly #transport: Transport<CosmWasmRequest, CosmWasmReply>;

  constructor(address: string, transport: Transport<CosmWasmRequest, CosmWasmReply>) {
    this.address = address;
    this.#transport = transport;
  }

  async balanceOf(holder: string): Promise<bigint> {
    const output = await this.#ask("view", { balance: { address: holder } });
    const answer = readStruct("", [{ name: "balance", type: { kind: "uint", bits: 128 } }], new Map());
    try {
      return json.parse(answer, output)[0];
    } catch {
      throw new ChainError(`${this.address} does not answer \`balance\``);
    }
  }

  async transfer(to: string, amount: bigint): Promise<void> {
    lower(makeType("uint", { size: 128 }), amount, "the amount");
    await this.#ask("entry", { transfer: { recipient: to, amount: String(amount) } });
  }

  async #ask(mode: Mode, message: CosmWasmRequest["message"]): Promise<Uint8Array | undefined> {
    const { output, error } = await this.#transport(bare(mode, this.address, message));
    if (error !== undefined) throw new ChainError(error);
    return output;
  }
}

function bare(mode: Mode, contract: string, message: CosmWasmRequest["message"]): CosmWasmRequest {
  return { mode, contract, message, funds: [], before: [] };
}
