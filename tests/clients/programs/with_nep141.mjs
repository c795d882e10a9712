// Moves a token, and claims what a contract owes in it, through the runtime of a compiled client.

import { pathToFileURL } from "node:url";
import { ask, receive, say } from "./wire.mjs";

const { Nep141 } = await import(pathToFileURL(process.argv[2]));
for (;;) {
  const { token, method, args } = await receive();
  try {
    say({ result: (await new Nep141(token, ask)[method](...args)) ?? null });
  } catch (error) {
    say({ result: error.message });
  }
}
