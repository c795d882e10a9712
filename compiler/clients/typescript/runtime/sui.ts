// A package on Sui, where each version has an id of its own, and a token is a type.

import type { AnyCall, AnyContract, Transport } from "./calls.js";
import { BadArgument } from "./errors.js";
import { Move, argument, functionOf, type MoveReply, type MoveRequest } from "./move.js";
import type { Json } from "./values.js";

export class Sui extends Move {
  readonly name = "sui";
  readonly #state: string;
  readonly #versions: readonly string[];
  readonly #listsVersions: boolean;

  /**
   * `state` is the id of the shared `State` object.
   *
   * Once it has been upgraded, `packageId` lists the id of every version, oldest first. Calls go to the last,
   * and an event or a coin has the id of the version that first declared it.
   */
  constructor(packageId: string | readonly string[], state: string, transport?: Transport<MoveRequest, MoveReply>) {
    const versions = typeof packageId === "string" ? [packageId] : [...packageId];
    const latest = versions[versions.length - 1];
    if (latest === undefined) throw new BadArgument("a Sui package has at least one id");
    super(latest, transport);
    this.#state = state;
    this.#versions = versions;
    this.#listsVersions = typeof packageId !== "string";
  }

  override async address(): Promise<string> {
    return this.#state;
  }

  /** By which wallets know the token that the contract issues. It takes the client's `INTERFACE`. */
  coinType(document: Json): string {
    const section = document.chains.sui;
    if (!section?.issuedCoin) throw new BadArgument("this contract issues no token");
    return `${this.#versionsOf(section)[0]}::${section.module}::${section.issuedCoin}`;
  }

  protected override packages(section: Json): readonly string[] {
    return this.#versionsOf(section);
  }

  protected override request(call: AnyCall, section: Json): MoveRequest {
    const { method, contract } = call;
    const described = functionOf(call, section);
    const given = new Map(method.params.names.map((name, at) => [name, call.args[at]]));
    const coins = new Map<string, string>();
    for (const { name, boundBy } of method.mode === "view" ? [] : contract.document.assets) {
      if (!boundBy) continue;
      coins.set(name, checked(method.mode === "init" ? given.get(boundBy) : this.tokenOf(name)));
      if (method.mode === "init") given.delete(boundBy);
    }
    const paid = new Map(Object.entries(method.paid));
    const values = method.params.names.flatMap((name, at): MoveRequest["arguments"] => {
      const asset = paid.get(name);
      if (asset === undefined) return given.has(name) ? [argument(method.params.parts[at]!, given.get(name))] : [];
      const amount = BigInt(given.get(name));
      // Nobody has that much of any coin.
      if (amount >> 64n) throw new (contract.failures.get("InsufficientFunds")!)();
      return [{ type: coins.get(asset) ?? this.coinType(contract.document), amount }];
    });
    const clock = described.takesClock ? [{ id: "0x6", mutable: false }] : [];
    const versions = this.#versionsOf(section);
    return {
      mode: method.mode,
      package: versions[versions.length - 1]!,
      module: section.module,
      function: described.name,
      arguments: [{ id: this.#state, mutable: described.mutatesState }, ...values, ...clock],
      typeArguments: [...coins.values()],
    };
  }

  protected override failure(contract: AnyContract, section: Json, reply: MoveReply): string | undefined {
    const lacks = typeof reply.error === "string" && reply.error.startsWith("InsufficientCoinBalance");
    return lacks ? "InsufficientFunds" : super.failure(contract, section, reply);
  }

  #versionsOf(section: Json): readonly string[] {
    if (this.#listsVersions || (section.version ?? 1) === 1) return this.#versions;
    throw new BadArgument("this package is an upgrade; list the ids of all its versions, oldest first");
  }
}

function checked(coin: string): string {
  if (/^0x[0-9a-fA-F]{1,64}::\w+::\w+(<[\w:<>, ]+>)?$/.test(coin)) return coin;
  throw new BadArgument(`${coin.slice(0, 100)} is not a coin's type, such as 0x2::sui::SUI`);
}
