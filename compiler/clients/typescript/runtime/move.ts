// A package on Aptos or on Sui.

import { Binary } from "./binary.js";
import { bigEndian, fromHex, toHex } from "./bytes.js";
import { Chain, type AnyCall, type AnyContract, type Mode } from "./calls.js";
import { BadArgument, ChainError } from "./errors.js";
import { readInteger } from "./json_values.js";
import { inOrder, makeType, mapParts, type Json, type Plain, type Type } from "./values.js";

/** Aborts, and then the errors that have no code. */
const STATUS_PATTERNS = [
  /Move abort in (\w+)::(\w+): (?:\w+\()?(0x[0-9a-f]+)/,
  /MoveAbort\(.*?address: (\w+), name: Identifier\("(\w+)"\).*?\}, (\d+)\)/,
  /Execution failed in (\w+)::(\w+)::/,
  /MovePrimitiveRuntimeError\(.*?address: (\w+), name: Identifier\("(\w+)"\)/,
];

export interface SharedObject {
  readonly id: string;
  readonly mutable: boolean;
}

/** A coin of exactly this amount, which the transport splits from the sender's. It may be zero. */
export interface CoinPayment {
  readonly type: string;
  readonly amount: bigint;
}

export interface MoveRequest {
  readonly mode: Mode;
  readonly package: string;
  readonly module: string;
  readonly function: string;
  /** Each value in BCS. Only Sui has objects and coins. */
  readonly arguments: readonly (Uint8Array | SharedObject | CoinPayment)[];
  readonly typeArguments: readonly string[];
}

export interface MoveEvent {
  readonly type: string;
  /** BCS if it is a `Uint8Array`, and otherwise the JSON of Aptos's API. */
  readonly payload: unknown;
}

export interface MoveAbort {
  readonly package: string;
  readonly module: string;
  /** Null for the VM's arithmetic error. */
  readonly code: bigint | null;
}

export interface MoveReply {
  /** A view's one result, in the form of an event's payload. */
  readonly output?: unknown;
  readonly events?: readonly MoveEvent[] | undefined;
  /** Text is Aptos's `vm_status`, or the `error` of the status in Sui's effects. */
  readonly error?: MoveAbort | string | undefined;
}

export function addressBytes(address: string): Uint8Array {
  if (/^0x[0-9a-fA-F]{1,64}$/.test(address)) return bigEndian(BigInt(address), 32);
  throw new BadArgument(`${address.slice(0, 100)} is not a Move address: expected 0x and up to 64 hex digits`);
}

const BCS = new Binary({ isBcs: true, addressBytes, addressText: (key) => `0x${toHex(key)}` });

export abstract class Move extends Chain<MoveRequest, MoveReply, MoveEvent> {
  protected request(call: AnyCall, section: Json): MoveRequest {
    return {
      mode: call.method.mode,
      package: this.at,
      module: section.module,
      function: functionOf(call, section).name,
      arguments: mapParts(call.method.params, call.args, argument),
      typeArguments: [],
    };
  }

  /** The addresses that its code and its types may have. */
  protected packages(_section: Json): readonly string[] {
    return [this.at];
  }

  protected failure(_contract: AnyContract, section: Json, { error }: MoveReply): string | undefined {
    if (error === undefined) return undefined;
    const abort = typeof error === "string" ? readAbort(error) : error;
    if (abort && this.#isOurs(section, abort.package, abort.module, section.module, section.runtimeModule)) {
      const name = abort.code === null ? section.arithmeticError : section.abortCodes[String(abort.code)];
      if (name !== undefined) return name;
    }
    const known = abort && section.frameworkAborts?.[`0x${digits(abort.package)}::${abort.module}::${abort.code}`];
    if (known) return known;
    throw new ChainError(errorText(error));
  }

  protected result(type: Type, call: AnyCall, section: Json, reply: MoveReply): Plain {
    if (call.method.mode === "view") return read(type, reply.output, section);
    const results = this.#own(reply.events ?? [], section).filter((each) => each.type === section.resultEvent);
    if (results.length !== 1) throw new Error(`expected one \`${section.resultEvent}\` event, not ${results.length}`);
    return readFields(makeType("struct", { parts: [type] }), ["value"], results[0]!.payload, section)[0];
  }

  protected logs(reply: MoveReply): readonly MoveEvent[] | undefined {
    return reply.events;
  }

  protected *ownEvents(contract: AnyContract, section: Json, logs: readonly MoveEvent[]): Iterable<[Type, Plain]> {
    for (const { type, payload } of this.#own(logs, section)) {
      const known = Object.keys(section.events).find((name) => section.events[name].name === type);
      const ofLaterVersion = contract.document.upgradeable && known === undefined;
      if (type === section.resultEvent || ofLaterVersion) continue;
      const event = contract.event(known);
      yield [event, readFields(event, section.events[event.name].fields, payload, section)];
    }
  }

  /** This package's events, each with its struct's name alone for a type. */
  #own(events: readonly MoveEvent[], section: Json): MoveEvent[] {
    return events.flatMap(({ type, payload }) => {
      const [, address = "", module = "", struct = ""] = /^(\w+)::(\w+)::(\w+)/.exec(type) ?? [];
      // Only the main module emits. Another contract at this address may bear the other's name.
      return this.#isOurs(section, address, module, section.module) ? [{ type: struct, payload }] : [];
    });
  }

  #isOurs(section: Json, address: string, module: string, ...modules: string[]): boolean {
    return modules.includes(module) && this.packages(section).map(digits).includes(digits(address));
  }
}

export class Aptos extends Move {
  readonly name = "aptos";
}

export function functionOf({ method }: AnyCall, section: Json): Json {
  return method.mode === "init" ? section.initializer : section.functions[method.name];
}

export function argument(type: Type, value: Plain): Uint8Array {
  const encoded = BCS.encode(type, value);
  return travelsNatively(type) ? encoded : BCS.counted(encoded);
}

export function errorText(error: MoveAbort | string): string {
  return typeof error === "string" ? error : `${error.package}::${error.module}: ${error.code}`;
}

function digits(address: string): string {
  return address.toLowerCase().replace(/^(0x)?0*/, "");
}

/** If not, an argument is a vector of bytes that holds its BCS. */
function travelsNatively({ kind, parts }: Type): boolean {
  if (kind === "struct" || kind === "array" || (kind === "list" && parts[0]?.kind === "optional")) return false;
  return parts.slice(0, 1).every(travelsNatively);
}

function readAbort(text: string): MoveAbort | undefined {
  const [, address, module, code] = STATUS_PATTERNS.map((pattern) => pattern.exec(text)).find(Boolean) ?? [];
  return address && module ? { package: address, module, code: code ? BigInt(code) : null } : undefined;
}

function readFields(type: Type, names: readonly string[], payload: Json, section: Json): Plain[] {
  // Move gives a struct without fields one bool.
  if (payload instanceof Uint8Array) return type.parts.length ? BCS.decode(type, payload) : [];
  return mapParts(type, inOrder(names, payload), (part, item) => read(part, item, section));
}

function read(type: Type, payload: Json, section: Json): Plain {
  if (payload instanceof Uint8Array) return BCS.decode(type, payload);
  switch (type.kind) {
    case "uint":
    case "enum":
      return readInteger(type.size, payload);
    case "int":
      return BCS.decode(type, BCS.encode(makeType("uint", { size: type.size }), readInteger(type.size, payload)));
    case "address":
      return BCS.decode(type, addressBytes(payload));
    case "hash":
    case "bytes":
      return fromHex(String(payload));
    case "struct":
      return readFields(type, section.structs[type.name].fields, payload, section);
    case "array":
    case "list":
    case "optional": {
      const vector = type.kind === "optional" ? payload.vec : payload;
      // Every vector of u8 is written in hex, be it numbers or enums.
      const items = typeof vector === "string" ? Array.from(fromHex(vector)) : vector;
      return mapParts(type, items, (part, item) => read(part, item, section));
    }
    default:
      return payload;
  }
}
