// Anchor's client on the share vault, and SPL Token's on the shares that it issues.

import anchor from "@coral-xyz/anchor";
import * as spl from "@solana/spl-token";
import { alice, connection, deployer, mints, plain, programOf, run, send } from "./anchor.mjs";
import { receive, say } from "./wire.mjs";

const { BN, web3 } = anchor;
const [dollar, sender, recipient] = [mints.dollar, alice, deployer].map((key) => new web3.PublicKey(key));
const binding = { usdMint: dollar, usdTokenProgram: (await connection.getAccountInfo(dollar)).owner };
const replies = [await run("deployer", programOf(deployer).methods.initialize(dollar).accounts(binding))];

const deposit = programOf(alice).methods.deposit(new BN(300));
const { state, shareMint } = await deposit.pubkeys();
replies.push(await run("alice", deposit));

const mint = await spl.getMint(connection, shareMint);
const [source, target] = [sender, recipient].map((holder) => spl.getAssociatedTokenAddressSync(shareMint, holder));
for (const instruction of [
  spl.createAssociatedTokenAccountInstruction(sender, target, recipient, shareMint),
  spl.createTransferCheckedInstruction(source, shareMint, target, sender, 100n, mint.decimals),
]) {
  replies.push(await send("alice", instruction));
}
replies.push(await run("deployer", programOf(deployer).methods.redeem(new BN(40))));

const vault = spl.getAssociatedTokenAddressSync(dollar, state, true, binding.usdTokenProgram);
const amountIn = async (account, program) => (await spl.getAccount(connection, account, undefined, program)).amount;
say(
  plain({
    errors: replies.flatMap(({ error }) => error ?? []),
    mint: [mint.decimals, mint.supply, mint.mintAuthority.equals(state), mint.freezeAuthority],
    shares: [await amountIn(source), await amountIn(target), (await spl.getMint(connection, shareMint)).supply],
    dollars: await amountIn(vault, binding.usdTokenProgram),
    held: (await programOf(alice).account.contractState.fetch(state)).usdHeld,
  }),
);
await receive();
