// Moves a contract's issued token on Aptos through its compiled client, and says what the recipient then has.

import { pathToFileURL } from "node:url";
import { ask, receive, say } from "./wire.mjs";

const { INTERFACE } = await import(pathToFileURL(`${process.argv[2]}/index.js`));
const { ChainError, FungibleAsset } = await import(pathToFileURL(`${process.argv[2]}/runtime/index.js`));
for (;;) {
  const { contract, to, amount } = await receive();
  const token = new FungibleAsset(FungibleAsset.issuedBy(contract, INTERFACE), ask);
  try {
    await token.transfer(to, BigInt(amount));
    say({ result: await token.balanceOf(to) });
  } catch (error) {
    if (!(error instanceof ChainError)) throw error;
    say({ result: null });
  }
}
