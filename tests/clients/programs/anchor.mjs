// Anchor's client with our IDL. It has no connection: the test runs each instruction, and reads each account.

import anchor from "@coral-xyz/anchor";
import { ask, receive } from "./wire.mjs";

const { BN, Program, web3 } = anchor;
export const { idl, deployer, alice, mints } = await receive();

export const connection = {
  async getAccountInfo(address) {
    const { data, owner } = await ask({ account: address.toBase58() });
    return { data, owner: new web3.PublicKey(owner) };
  },
  async getAccountInfoAndContext(address) {
    return { context: { slot: 0 }, value: await this.getAccountInfo(address) };
  },
};

export function programOf(signer) {
  const publicKey = new web3.PublicKey(signer);
  return new Program(idl, { connection, publicKey, wallet: { publicKey } });
}

export async function run(caller, builder) {
  return send(caller, await builder.instruction());
}

export function send(caller, { programId, keys, data }) {
  const accounts = keys.map((key) => ({ address: `${key.pubkey}`, signer: key.isSigner, writable: key.isWritable }));
  return ask({ caller, simulate: false, instructions: [{ program: programId.toBase58(), accounts, data }] });
}

/** Anchor's big numbers as digits, and its keys in base58. */
export function plain(value) {
  if (BN.isBN(value) || value instanceof web3.PublicKey) return value.toString();
  if (Array.isArray(value)) return value.map(plain);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

/** The account that a call lacked, as Anchor takes it among the remaining ones. */
export function missingAccount({ logs }) {
  const address = /MissingAccount: writable\nProgram log: (\w+)/.exec(logs.join("\n"))[1];
  return { pubkey: new web3.PublicKey(address), isSigner: false, isWritable: true };
}
