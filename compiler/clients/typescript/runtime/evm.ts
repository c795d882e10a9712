// A contract on an EVM chain.

import * as abi from "./abi.js";
import { concat, fromHex, toHex } from "./bytes.js";
import { Chain, type AnyCall, type AnyContract, type Transport } from "./calls.js";
import { ChainError } from "./errors.js";
import type { EvmLog, EvmReply, EvmRequest, Hex } from "./evm_messages.js";
import { approval, Erc20, TOKEN_EVENTS } from "./evm_token.js";
import { makeType, type Json, type Plain, type Type } from "./values.js";

const ERROR_STRING = "08c379a0";

export class Evm extends Chain<EvmRequest, EvmReply, EvmLog> {
  readonly name = "evm";
  protected override readonly valueBits = 256;

  /** What must be sent before a call that pays in other people's tokens. `send` sends it. */
  approvals(call: AnyCall): EvmRequest[] {
    return this.#due(call).map(([token, amount]) => approval(token, this.at, amount));
  }

  #due(call: AnyCall): [string, bigint][] {
    return call.paid.filter(({ isIssued }) => !isIssued).map(({ asset, amount }) => [this.tokenOf(asset), amount]);
  }

  /** No allowance outlasts a call that fails. */
  protected override async deliver(
    transport: Transport<EvmRequest, EvmReply>,
    request: EvmRequest,
    call: AnyCall,
  ): Promise<EvmReply> {
    const due = this.#due(call);
    for (const [token, amount] of due) await new Erc20(token, transport).approve(this.at, amount);
    const reply = await transport(request);
    for (const [token] of reply.reverted ? due : []) await new Erc20(token, transport).approve(this.at, 0n);
    return reply;
  }

  protected request({ method, args }: AnyCall, section: Json, value: bigint): EvmRequest {
    const selector = method.mode === "init" ? "" : section.methods[method.name];
    const data: Hex = `0x${selector}${toHex(abi.encode(method.params, args))}`;
    if (method.mode !== "init") abi.checkedAddress(this.at);
    return { mode: method.mode, to: this.at as Hex, data, value };
  }

  protected failure(_contract: AnyContract, section: Json, reply: EvmReply): string | undefined {
    if (reply.logs?.some((log) => log.removed)) {
      throw new ChainError("a reorganisation of the chain has undone the transaction");
    }
    if (!reply.reverted) return undefined;
    const data = toHex(fromHex(reply.output ?? ""));
    if (data.startsWith(ERROR_STRING)) return abi.decode([makeType("string")], fromHex(data.slice(8)))[0];
    const known = [section, ...this.peers.values()].find(({ failures }) => data in failures);
    if (known) return known.failures[data];
    throw new ChainError(`the call reverted with 0x${data}, which is no failure that the client knows`);
  }

  protected result(type: Type, _call: AnyCall, _section: Json, reply: EvmReply): Plain {
    return abi.decode([type], fromHex(reply.output ?? ""))[0];
  }

  protected logs(reply: EvmReply): readonly EvmLog[] | undefined {
    return reply.logs;
  }

  protected *ownEvents(contract: AnyContract, section: Json, logs: readonly EvmLog[]): Iterable<[Type, Plain]> {
    for (const log of logs) {
      if (log.removed || log.address.toLowerCase() !== this.at.toLowerCase()) continue;
      const [tag = new Uint8Array(), ...words] = log.topics.map(fromHex);
      if (!Object.values(section.events).includes(toHex(tag)) && mayLog(contract.document, toHex(tag))) continue;
      const event = contract.taggedEvent(section.events, toHex(tag));
      const fields: Json[] = contract.document.events.find((each: Json) => each.name === event.name).fields;
      const parts = (indexed: boolean) => event.parts.filter((_, at) => fields[at].indexed === indexed);
      const topics = abi.decode(parts(true), concat(words));
      const data = abi.decode(parts(false), fromHex(log.data));
      yield [event, fields.map((field) => (field.indexed ? topics : data).shift())];
    }
  }
}

/** Beyond its own events: a token's, a proxy's, or those of a later version. */
function mayLog({ upgradeable, assets }: Json, tag: string): boolean {
  return upgradeable || (assets.some(({ issued }: Json) => issued) && TOKEN_EVENTS.includes(tag));
}
