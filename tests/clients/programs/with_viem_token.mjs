// viem's own ERC-20 ABI against an issued token. The contract's ABI serves only to deploy it.

import * as viem from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { receive, say } from "./wire.mjs";

const { url, abi, bytecode } = await receive();
const settings = { transport: viem.http(url), pollingInterval: 20 };
const reader = viem.createPublicClient(settings);
const [holder, spender] = [0, 1].map(() => privateKeyToAccount(generatePrivateKey()));
const wallet = viem.createWalletClient({ ...settings, account: holder });
for (const { address } of [holder, spender]) {
  await reader.request({ method: "anvil_setBalance", params: [address, viem.toHex(10n ** 20n)] });
}
const mined = async (hash) => reader.waitForTransactionReceipt({ hash: await hash });

const { contractAddress: address } = await mined(wallet.deployContract({ abi, bytecode, args: [1000n] }));
const token = viem.getContract({ address, abi: viem.erc20Abi, client: { public: reader, wallet } });
await mined(token.write.transfer([spender.address, 300n]));
await mined(token.write.approve([spender.address, 50n]));
await mined(token.write.transferFrom([holder.address, spender.address, 20n], { account: spender }));
const received = await token.getEvents.Transfer({ to: spender.address }, { fromBlock: 0n });
say({
  about: await Promise.all(["name", "symbol", "decimals", "totalSupply"].map((view) => token.read[view]())),
  balances: await Promise.all([holder, spender].map((each) => token.read.balanceOf([each.address]))),
  allowance: await token.read.allowance([holder.address, spender.address]),
  received: received.map((log) => log.args.value),
});
await receive();
