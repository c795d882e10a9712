// The contract's types, and the step between typed values and the plain ones that codecs work on.
// In a plain value every integer is a bigint, an enum is its position, and a struct is an array.

import { toUtf8 } from "./bytes.js";
import { BadArgument } from "./errors.js";

export type Json = any;
export type Plain = any;

/** An event and a method's parameters are structs too. */
export interface Type {
  readonly kind: "bool" | "uint" | "address" | "hash" | "string" | "bytes" | "enum" | "struct" | "array";
  /** An integer's bits, the capacity of a string or bytes, or an array's length. */
  readonly size: number;
  readonly name: string;
  /** Of an enum's members or a struct's fields. */
  readonly names: readonly string[];
  /** The types of a struct's fields, or of each item of an array. */
  readonly parts: readonly Type[];
}

export function makeType(kind: Type["kind"], rest: Partial<Type> = {}): Type {
  return { kind, size: 0, name: "", names: [], parts: [], ...rest };
}

export function readType(written: Json, defined: ReadonlyMap<string, Type>): Type {
  if ("name" in written) return defined.get(written.name)!;
  const size: number = written.bits ?? written.capacity ?? written.length ?? 0;
  const parts = written.element ? new Array<Type>(size).fill(readType(written.element, defined)) : [];
  return makeType(written.kind, { size, parts });
}

export function readStruct(name: string, fields: readonly Json[], defined: ReadonlyMap<string, Type>): Type {
  const parts = fields.map((field) => readType(field.type, defined));
  return makeType("struct", { name, names: fields.map((field) => field.name), parts });
}

/** Applies `each` to every field or item, with its type. */
export function mapParts<T>(
  type: Type,
  items: readonly Plain[],
  each: (part: Type, item: Plain, at: number) => T,
): T[] {
  if (!Array.isArray(items) || items.length !== type.parts.length) {
    throw new BadArgument(`expected ${type.parts.length} values`);
  }
  return type.parts.map((part, at) => each(part, items[at], at));
}

export function byName(type: Type, items: readonly unknown[]): Json {
  return Object.fromEntries(type.names.map((name, at) => [name, items[at]]));
}

export function inOrder(names: readonly string[], object: Json): unknown[] {
  return names.map((name) => object[name]);
}

export function lowerFields(type: Type, items: readonly unknown[], place: string): Plain[] {
  return mapParts(type, items, (part, item, at) => lower(part, item, `${place}.${type.names[at]}`));
}

/** Throws `BadArgument` unless the type holds the value. */
export function lower(type: Type, value: Json, place: string): Plain {
  if (!holds(type, value)) {
    const found = typeof value === "object" ? "this object" : `the ${typeof value} ${String(value).slice(0, 100)}`;
    throw new BadArgument(`${place}: expected ${described(type)}, not ${found}`);
  }
  switch (type.kind) {
    case "uint":
      return BigInt(value);
    case "enum":
      return BigInt(type.names.indexOf(value));
    case "hash":
    case "bytes":
      return Uint8Array.from(value);
    case "struct":
      return lowerFields(type, inOrder(type.names, value), place);
    case "array":
      return mapParts(type, value, (part, item, at) => lower(part, item, `${place}[${at}]`));
    default:
      return value;
  }
}

/** Throws unless the type holds the value. */
export function lift(type: Type, plain: Plain): unknown {
  if (type.kind === "struct") return byName(type, mapParts(type, plain, lift));
  if (type.kind === "array") return mapParts(type, plain, lift);
  const isNumber = type.kind === "uint" && type.size <= 32;
  const value = type.kind === "enum" ? type.names[Number(plain)] : isNumber ? Number(plain) : plain;
  lower(type, value, "a value");
  return value;
}

function holds(type: Type, value: Json): boolean {
  switch (type.kind) {
    case "bool":
      return typeof value === "boolean";
    case "uint": {
      const exact = type.size > 32 ? typeof value === "bigint" : Number.isInteger(value);
      return exact && value >= 0 && BigInt(value) < 1n << BigInt(type.size);
    }
    case "address":
      return typeof value === "string" && /^[\0-\x7f]*$/.test(value);
    case "string":
      // An encoder would silently replace half of a surrogate pair.
      return typeof value === "string" && !/\p{Surrogate}/u.test(value) && toUtf8(value).length <= type.size;
    case "hash":
      return value instanceof Uint8Array && value.length === 32;
    case "bytes":
      return value instanceof Uint8Array && value.length <= type.size;
    case "enum":
      return type.names.includes(value);
    case "struct":
      return typeof value === "object" && value !== null;
    case "array":
      return Array.isArray(value) && value.length === type.size;
  }
}

function described(type: Type): string {
  return {
    bool: "a boolean",
    uint: `a ${type.size > 32 ? "bigint" : "whole number"} from 0 to 2**${type.size} - 1`,
    address: "an address",
    string: `text of at most ${type.size} bytes in UTF-8`,
    hash: "32 bytes",
    bytes: `at most ${type.size} bytes`,
    array: `${type.size} items`,
    enum: `a value of ${type.name}`,
    struct: `a value of ${type.name}`,
  }[type.kind];
}
