// Bytes to and from text and numbers.

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function equal(one: Uint8Array, other: Uint8Array): boolean {
  return one.length === other.length && one.every((byte, at) => byte === other[at]);
}

export function toHex(data: Uint8Array): string {
  return Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** With or without `0x`. */
export function fromHex(text: string): Uint8Array {
  const digits = text.replace(/^0x/, "");
  if (digits.length % 2 || /[^0-9a-f]/i.test(digits)) throw new Error(`${text.slice(0, 100)} is not hex`);
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

export function toUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** A leading U+FEFF is part of the text. */
export function fromUtf8(data: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(data);
}

export function bigEndian(value: bigint | number, size: number): Uint8Array {
  return fromHex(value.toString(16).padStart(2 * size, "0"));
}

export function littleEndian(value: bigint | number, size: number): Uint8Array {
  return bigEndian(value, size).reverse();
}

export function fromBigEndian(data: Uint8Array): bigint {
  return BigInt(`0x0${toHex(data)}`);
}

export function fromLittleEndian(data: Uint8Array): bigint {
  return fromBigEndian(Uint8Array.from(data).reverse());
}

/** A copy, which is never a Buffer even if `data` is. */
export function slice(data: Uint8Array, at: number, count: number): Uint8Array {
  if (at + count > data.length) throw new Error("the data ends early");
  return Uint8Array.from(data.subarray(at, at + count));
}
