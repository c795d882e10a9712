// Keccak-256 and SHA3-256, which Web Crypto lacks.

import { concat, fromLittleEndian, littleEndian, slice } from "./bytes.js";

/** The byte that ends the message, in which alone the two differ. */
export const [KECCAK, SHA3] = [0x01, 0x06];
const RATE = 136;

/** Of a message of at most 134 bytes. */
export function shortDigest(message: Uint8Array, ending: number): Uint8Array {
  const block = new Uint8Array(200);
  block.set([...message, ending]);
  block[RATE - 1] = 0x80;
  const lanes = permuted(Array.from({ length: 25 }, (_, at) => fromLittleEndian(slice(block, 8 * at, 8))));
  return concat(lanes.slice(0, 4).map((lane) => littleEndian(lane, 8)));
}

function rotated(lane: bigint, by: number): bigint {
  return BigInt.asUintN(64, (lane << BigInt(by)) | (lane >> BigInt(64 - by)));
}

function laneAt(lanes: readonly bigint[], x: number, y: number): bigint {
  return lanes[(x % 5) + 5 * y] as bigint;
}

/** Keccak-f[1600]. */
function permuted(lanes: bigint[]): bigint[] {
  let register = 1;
  for (let round = 0; round < 24; round++) {
    const column = (x: number) => [0, 1, 2, 3, 4].reduce((sum, y) => sum ^ laneAt(lanes, x, y), 0n);
    const mixed = lanes.map((lane, at) => lane ^ column(at + 4) ^ rotated(column(at + 1), 1));
    const moved = [...mixed];
    for (let step = 1, x = 1, y = 0; step < 25; step++) {
      const lane = rotated(laneAt(mixed, x, y), ((step * (step + 1)) / 2) % 64);
      [x, y] = [y, (2 * x + 3 * y) % 5];
      moved[x + 5 * y] = lane;
    }
    let constant = 0n;
    for (let bit = 0; bit < 7; bit++) {
      constant |= BigInt(register & 1) << BigInt((1 << bit) - 1);
      register = (register << 1) ^ ((register >> 7) * 0x171);
    }
    lanes = moved.map((lane, at) => {
      const y = Math.floor(at / 5);
      return lane ^ (~laneAt(moved, at + 1, y) & laneAt(moved, at + 2, y)) ^ (at ? 0n : constant);
    });
  }
  return lanes;
}
