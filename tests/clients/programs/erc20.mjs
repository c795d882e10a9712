// Sends each amount with a compiled client's `Erc20`, and gives the recipient's balance after each.

import { pathToFileURL } from "node:url";
import { ask, receive, say } from "./wire.mjs";

const { folder, token, to, amounts } = await receive();
const { ChainError, Erc20 } = await import(pathToFileURL(`${folder}/runtime/index.js`));
const erc20 = new Erc20(token, ask);
const seen = [];
for (const amount of amounts) {
  try {
    await erc20.transfer(to, BigInt(amount));
    seen.push(await erc20.balanceOf(to));
  } catch (error) {
    seen.push(error instanceof ChainError ? "a ChainError" : error.stack);
  }
}
say({ seen });
await receive();
