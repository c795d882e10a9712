// Anchor's client with our IDL. It has no connection: the test runs each instruction, and reads each account.

import anchor from "@coral-xyz/anchor";
import { ask, receive, say } from "./wire.mjs";

const { BN, EventParser, Program, web3 } = anchor;
const { idl, deployer, alice } = await receive();

const connection = {
  async getAccountInfoAndContext(address) {
    const { data, owner } = await ask({ account: address.toBase58() });
    return { context: { slot: 0 }, value: { data, owner: new web3.PublicKey(owner) } };
  },
};

function programOf(signer) {
  const publicKey = new web3.PublicKey(signer);
  return new Program(idl, { connection, publicKey, wallet: { publicKey } });
}

async function run(caller, builder) {
  const { programId, keys, data } = await builder.instruction();
  const accounts = keys.map((key) => ({ address: `${key.pubkey}`, signer: key.isSigner, writable: key.isWritable }));
  return ask({ caller, simulate: false, instructions: [{ program: programId.toBase58(), accounts, data }] });
}

/** Anchor's big numbers as digits, and its keys in base58. */
function plain(value) {
  if (BN.isBN(value) || value instanceof web3.PublicKey) return value.toString();
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

await run("deployer", programOf(deployer).methods.initialize(new BN(2).pow(new BN(53))));

const program = programOf(alice);
const offer = { title: "café", price: new BN(2).pow(new BN(255)).addn(1), grade: { new: {} }, sizes: [7, 65535] };
const first = await run("alice", program.methods.listOffer(offer));
const wanted = /MissingAccount: writable\nProgram log: (\w+)/.exec(first.logs.join("\n"))[1];
const missing = { pubkey: new web3.PublicKey(wanted), isSigner: false, isWritable: true };
const listing = program.methods.listOffer(offer).remainingAccounts([missing]);
const listed = await run("alice", listing);
const lot = new BN(listed.output, "le");
const refused = await run("alice", program.methods.close());
const entry = Object.values(await program.methods.offerOf(lot).pubkeys()).at(-1);

say(
  plain({
    lot,
    events: [...new EventParser(program.programId, program.coder).parseLogs(listed.logs)],
    viewed: program.coder.types.decode("offer", (await run("alice", program.methods.offerOf(lot))).output),
    state: await program.account.contractState.fetch((await listing.pubkeys()).state),
    entry: await program.account.offersEntry.fetch(entry),
    failure: anchor.translateError(new Error(refused.logs.at(-1)), anchor.parseIdlErrors(program.idl)).msg,
  }),
);
await receive();
