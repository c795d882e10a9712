// viem against a node. The first request uses the JSON ABI alone, and the second our client as well.

import * as viem from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { receive, say } from "./wire.mjs";

const { url, abi, bytecode } = await receive();
const settings = { transport: viem.http(url), pollingInterval: 20 };
const reader = viem.createPublicClient(settings);
const [owner, alice] = [0, 1].map(() => privateKeyToAccount(generatePrivateKey()));
const wallet = viem.createWalletClient({ ...settings, account: owner });
for (const { address } of [owner, alice]) {
  await reader.request({ method: "anvil_setBalance", params: [address, viem.toHex(10n ** 20n)] });
}
const mined = async (hash) => reader.waitForTransactionReceipt({ hash: await hash });

const { contractAddress: address } = await mined(wallet.deployContract({ abi, bytecode, args: [2n ** 53n] }));
const market = viem.getContract({ address, abi, client: { public: reader, wallet } });
const offer = { title: "café", price: 2n ** 255n + 1n, grade: 1, sizes: [7, 65535] };
const failure = (call) =>
  call.catch((error) => {
    const { errorName, args = [] } = error.walk((each) => each instanceof viem.ContractFunctionRevertedError).data;
    return [errorName, ...args];
  });

const { result: lot } = await market.simulate.list_offer([offer], { account: alice });
await mined(market.write.list_offer([offer], { account: alice }));
const bySeller = async (seller) =>
  (await market.getEvents.Listed({ seller }, { fromBlock: 0n })).map((log) => log.args);
say({
  alice: alice.address,
  lot,
  stored: await market.read.offer_of([lot]),
  ofAlice: await bySeller(alice.address),
  ofOwner: await bySeller(owner.address),
  failures: [
    await failure(market.simulate.list_offer([{ ...offer, price: 0n }])),
    await failure(market.simulate.close({ account: alice })),
    await failure(market.read.doubled([lot])),
  ],
});

await receive();
const { Market } = await import("./market_client/index.js");
const { Evm } = await import("./market_client/runtime/index.js");
const { trade } = await import("./usage.js");
const { viemTransport } = await import("./viem_transport.js");
say(await trade(new Market(new Evm(address, viemTransport(reader, wallet, alice)))));
await receive();
