// Makes the calls that the test names, through compiled clients.

import { pathToFileURL } from "node:url";
import { ask, receive, say } from "./wire.mjs";

for (;;) {
  const { folder, client, chain, connection, peers, assets, method, args, value } = await receive();
  const generated = await import(pathToFileURL(`${folder}/index.js`));
  const runtime = await import(pathToFileURL(`${folder}/runtime/index.js`));
  try {
    const connected = new runtime[chain](...connection, ask);
    for (const peer of peers) connected.addPeer(...peer);
    for (const asset of assets) connected.addAsset(...asset);
    // Awaited, since a method named `then` would make the client pass for a promise.
    const contract = await new generated[client](connected);
    const { result = null, events } = await contract[method](...args).send(value);
    say({ result, events });
  } catch (error) {
    if (error instanceof runtime.ChainError) say({ failure: "a ChainError" });
    else if (error instanceof runtime.BadArgument) say({ refused: error.message });
    else if (error.constructor === (generated.failures.BY_NAME.get(error.name) ?? runtime.Failure)) {
      say({ failure: error.name });
    } else say({ crash: error.stack });
  }
}
