// The one API: a contract, a call of it, and what every chain does with a call.

import { BadArgument, ChainError, Failure } from "./errors.js";
import { lift, lower, lowerFields, makeType, readStruct, readType } from "./values.js";
import type { Json, Plain, Type } from "./values.js";

export type Mode = "init" | "entry" | "view";
export type Transport<Request, Reply> = (request: Request) => Reply | Promise<Reply>;
export type AnyContract = Contract<unknown>;
export type AnyCall = Call<unknown, unknown>;

export interface Method {
  readonly name: string;
  readonly mode: Mode;
  readonly params: Type;
  readonly result: Type | null;
  /** The asset of each `Paid` parameter. */
  readonly paid: Readonly<Record<string, string>>;
}

export interface Payment {
  readonly asset: string;
  readonly amount: bigint;
  /** Whether it is in the contract's own token. */
  readonly isIssued: boolean;
}

export interface Outcome<Result, Event> {
  readonly result: Result;
  /** This contract's, in order. */
  readonly events: readonly Event[];
}

export interface AnyChain {
  send<Result, Event>(call: Call<Result, Event>, value?: bigint): Promise<Outcome<Result, Event>>;
}

/** The interface document, joined to the classes that were generated from it. */
export class Contract<Event> {
  readonly document: Json;
  readonly failures: ReadonlyMap<string, new () => Failure>;
  readonly events = new Map<string, Type>();
  readonly #methods = new Map<string | null, Method>();

  constructor(document: Json, failures: ReadonlyMap<string, new () => Failure>) {
    this.document = document;
    this.failures = failures;
    const types = new Map<string, Type>();
    for (const { kind, name, members, fields } of document.types) {
      types.set(name, kind === "enum" ? makeType(kind, { name, names: members }) : readStruct(name, fields, types));
    }
    for (const { name, fields } of document.events) this.events.set(name, readStruct(name, fields, types));
    const method = ({ name, params, result, paid = {} }: Json, mode: Mode): Method => ({
      name,
      mode,
      params: readStruct("", params, types),
      result: result ? readType(result, types) : null,
      paid,
    });
    for (const each of document.methods) this.#methods.set(each.name, method(each, each.view ? "view" : "entry"));
    this.#methods.set(null, method(document.init ?? { name: "__init__", params: [] }, "init"));
  }

  /** The initialiser has no name. */
  call<Result>(chain: AnyChain, name: string | null, args: readonly unknown[]): Call<Result, Event> {
    const method = this.#methods.get(name)!;
    return new Call(this, chain, method, lowerFields(method.params, args, method.name));
  }

  event(name: string | undefined): Type {
    const event = this.events.get(name ?? "");
    if (!event) throw new Error("an event is none of this contract's");
    return event;
  }

  /** `tags` gives each event's mark on the chain. */
  taggedEvent(tags: Json, tag: string): Type {
    return this.event(Object.keys(tags).find((name) => tags[name] === tag));
  }
}

export class Call<Result, Event> {
  readonly contract: Contract<Event>;
  readonly chain: AnyChain;
  readonly method: Method;
  readonly args: readonly Plain[];

  constructor(contract: Contract<Event>, chain: AnyChain, method: Method, args: readonly Plain[]) {
    this.contract = contract;
    this.chain = chain;
    this.method = method;
    this.args = args;
  }

  /** What the caller hands over with it. An amount of zero moves nothing, and is left out. */
  get paid(): Payment[] {
    const payments = Object.entries(this.method.paid).map(([param, asset]) => ({
      asset,
      amount: BigInt(this.args[this.method.params.names.indexOf(param)]),
      isIssued: this.contract.document.assets.some(({ name, issued }: Json) => name === asset && issued),
    }));
    return payments.filter(({ amount }) => amount);
  }

  /** Rejects with `Failure` or `ChainError`. `value` is attached, in the chain's smallest unit. */
  send(value = 0n): Promise<Outcome<Result, Event>> {
    return this.chain.send(this, value);
  }
}

/** One deployed contract. The transport signs and delivers a request, and reports what came of it. */
export abstract class Chain<Request, Reply, Log> implements AnyChain {
  abstract readonly name: string;
  /** The width of an attached value, where there is one. */
  protected readonly valueBits: number = 0;
  protected readonly at: string;
  protected readonly peers = new Map<string, Json>();
  readonly #tokens = new Map<string, string>();
  readonly #transport: Transport<Request, Reply> | undefined;

  constructor(at: string, transport?: Transport<Request, Reply>) {
    this.at = at;
    this.#transport = transport;
  }

  /** The contract, as other contracts see it. */
  async address(): Promise<string> {
    return this.at;
  }

  /**
   * Names the failures of a contract that this one calls, by the `INTERFACE` of its own client.
   * On Solana `address` is the peer's program.
   */
  addPeer(address: string, document: { readonly chains: object }): void {
    this.peers.set(address, this.#section({ document }));
  }

  /** Says which token the contract was deployed with for an asset, so that calls can pay in it. */
  addAsset(name: string, token: string): void {
    this.#tokens.set(name, token);
  }

  protected tokenOf(asset: string): string {
    const token = this.#tokens.get(asset);
    if (!token) throw new BadArgument(`the call pays in \`${asset}\`; name that asset's token with \`addAsset\``);
    return token;
  }

  async encode(call: AnyCall, value = 0n): Promise<Request> {
    if (value && (!this.valueBits || call.method.mode === "view")) {
      throw new BadArgument(`no value can be attached to \`${call.method.name}\` on ${this.name}`);
    }
    if (this.#isNeedless(call)) throw new BadArgument(`this contract has no initialiser on ${this.name}`);
    lower(makeType("uint", { size: this.valueBits || 64 }), value, "the attached value");
    return this.request(call, this.#section(call.contract), value);
  }

  /** Throws `Failure` or `ChainError`. */
  decode<Result, Event>(call: Call<Result, Event>, reply: Reply): Outcome<Result, Event> {
    const { contract, method } = call;
    const section = this.#section(contract);
    const name = this.#reading(() => this.failure(contract, section, reply));
    if (name !== undefined) {
      const Known = contract.failures.get(name);
      throw Known ? new Known() : new Failure(name);
    }
    const type = method.result;
    const result = type ? this.#reading(() => lift(type, this.result(type, call, section, reply))) : undefined;
    return { result: result as Result, events: this.events(contract, this.logs(reply) ?? []) };
  }

  /** Passes over the logs of other contracts. */
  events<Event>(contract: Contract<Event>, logs: readonly Log[]): Event[] {
    const section = this.#section(contract);
    const typed = ([type, plain]: [Type, Plain]) => ({ name: type.name, fields: lift(type, plain) }) as Event;
    return this.#reading(() => Array.from(this.ownEvents(contract, section, logs), typed));
  }

  async send<Result, Event>(call: Call<Result, Event>, value = 0n): Promise<Outcome<Result, Event>> {
    if (this.#isNeedless(call) && !value) return { result: undefined as Result, events: [] };
    const request = await this.encode(call, value);
    if (!this.#transport) throw new ChainError("a chain without a transport can only encode and decode");
    return this.decode(call, await this.deliver(this.#transport, request, call));
  }

  protected async deliver(transport: Transport<Request, Reply>, request: Request, _call: AnyCall): Promise<Reply> {
    return transport(request);
  }

  protected abstract request(call: AnyCall, section: Json, value: bigint): Request | Promise<Request>;
  /** Undefined if the call succeeded. Throws `ChainError` if it failed without a name. */
  protected abstract failure(contract: AnyContract, section: Json, reply: Reply): string | undefined;
  protected abstract result(type: Type, call: AnyCall, section: Json, reply: Reply): Plain;
  protected abstract logs(reply: Reply): readonly Log[] | undefined;
  protected abstract ownEvents(contract: AnyContract, section: Json, logs: readonly Log[]): Iterable<[Type, Plain]>;

  #isNeedless(call: AnyCall): boolean {
    return call.method.mode === "init" && this.#section(call.contract).initializer === null;
  }

  #section({ document: { chains } }: { readonly document: Json }): Json {
    if (this.name in chains) return chains[this.name];
    throw new BadArgument(`this client was generated for ${Object.keys(chains).join(", ")}, and not for ${this.name}`);
  }

  #reading<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (error instanceof ChainError || !(error instanceof Error)) throw error;
      throw new ChainError(`the reply from ${this.name} does not fit this contract: ${error.message}`);
    }
  }
}
