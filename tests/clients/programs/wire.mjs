// Lines of JSON to and from the test, with tags for what JSON lacks.

import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

export async function receive() {
  const { done, value: line } = await lines.next();
  if (done) process.exit(0);
  return JSON.parse(line, (_, value) => {
    if (value?.$bigint !== undefined) return BigInt(value.$bigint);
    return value?.$bytes !== undefined ? Buffer.from(value.$bytes, "hex") : value;
  });
}

export function say(message) {
  const tag = function (key, value) {
    if (typeof value === "bigint") return { $bigint: String(value) };
    return this[key] instanceof Uint8Array ? { $bytes: Buffer.from(this[key]).toString("hex") } : value;
  };
  console.log(JSON.stringify(message, tag));
}

/** A transport: the test hands the request to a VM. */
export async function ask(request) {
  say({ request });
  return (await receive()).reply;
}
