// The capitals of an EVM address, by EIP-55.

import { toHex, toUtf8 } from "./bytes.js";
import { KECCAK, shortDigest } from "./keccak.js";

/** Of 40 hex digits in lower case. */
export function checksummed(digits: string): string {
  const digest = toHex(shortDigest(toUtf8(digits), KECCAK));
  return Array.from(digits, (digit, at) => (digest.charAt(at) >= "8" ? digit.toUpperCase() : digit)).join("");
}
