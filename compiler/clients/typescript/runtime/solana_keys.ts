// Solana's addresses: base58, and those that programs derive.

import { bigEndian, concat, fromBigEndian, fromLittleEndian, toUtf8 } from "./bytes.js";
import { BadArgument } from "./errors.js";

const DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const PRIME = 2n ** 255n - 19n;
const CURVE_D = (PRIME - 121665n) * power(121666n, PRIME - 2n);

export function keyText(key: Uint8Array): string {
  let text = "";
  for (let rest = fromBigEndian(key); rest; rest /= 58n) text = DIGITS[Number(rest % 58n)] + text;
  return "1".repeat(text ? key.findIndex(Boolean) : key.length) + text;
}

export function keyBytes(text: string): Uint8Array {
  const number = [...text.slice(0, 44)].reduce((sum, digit) => sum * 58n + BigInt(DIGITS.indexOf(digit)), 0n);
  const key = bigEndian(BigInt.asUintN(256, number), 32);
  if (keyText(key) === text) return key;
  throw new BadArgument(`${text.slice(0, 100)} is not a Solana address: expected 32 bytes in base58`);
}

export async function sha256(data: Uint8Array): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", Uint8Array.from(data)));
}

/** The first address, by falling bump, that is no one's public key. */
export async function derive(seeds: readonly Uint8Array[], program: Uint8Array): Promise<Uint8Array> {
  for (let bump = 255; ; bump--) {
    const key = await sha256(concat([...seeds, Uint8Array.of(bump), program, toUtf8("ProgramDerivedAddress")]));
    if (!isOnCurve(key)) return key;
  }
}

/** Ed25519 has a point with this y if (y² - 1) / (dy² + 1) is a square, which Euler's criterion tells. */
function isOnCurve(key: Uint8Array): boolean {
  const ySquared = BigInt.asUintN(255, fromLittleEndian(key)) ** 2n;
  return power((ySquared + PRIME - 1n) * (CURVE_D * ySquared + 1n), (PRIME - 1n) / 2n) <= 1n;
}

function power(base: bigint, exponent: bigint): bigint {
  let result = 1n;
  for (let square = base % PRIME, rest = exponent; rest; rest >>= 1n, square = (square * square) % PRIME) {
    if (rest & 1n) result = (result * square) % PRIME;
  }
  return result;
}
