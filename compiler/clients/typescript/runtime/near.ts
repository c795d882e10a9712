// A contract on NEAR.

import { toUtf8 } from "./bytes.js";
import { Chain, type AnyCall, type AnyContract, type Mode } from "./calls.js";
import * as json from "./json_values.js";
import type { Json, Plain, Type } from "./values.js";

const EVENT = "EVENT_JSON:";

export interface NearRequest {
  readonly mode: Mode;
  readonly receiver: string;
  readonly method: string;
  readonly args: Uint8Array;
  readonly deposit: bigint;
}

export interface NearLog {
  /** Whose receipt logged it. Leave out the logs of receipts that failed. */
  readonly account: string;
  readonly text: string;
}

export interface NearReply {
  readonly output?: Uint8Array | undefined;
  readonly logs?: readonly NearLog[] | undefined;
  /** The contract's message, with or without the node's `Smart contract panicked: `. */
  readonly panic?: string | undefined;
}

export class Near extends Chain<NearRequest, NearReply, NearLog> {
  readonly name = "near";
  protected override readonly valueBits = 128;

  protected request({ method, args }: AnyCall, section: Json, deposit: bigint): NearRequest {
    return {
      mode: method.mode,
      receiver: this.at,
      method: method.mode === "init" ? section.initializer : method.name,
      args: toUtf8(JSON.stringify(json.write(method.params, args))),
      deposit,
    };
  }

  protected failure(contract: AnyContract, _section: Json, { panic }: NearReply): string | undefined {
    if (panic === undefined || contract.failures.has(panic)) return panic;
    return panic.replace(/^Smart contract panicked: /, "");
  }

  protected result(type: Type, _call: AnyCall, _section: Json, reply: NearReply): Plain {
    return json.parse(type, reply.output);
  }

  protected logs(reply: NearReply): readonly NearLog[] | undefined {
    return reply.logs;
  }

  protected *ownEvents(contract: AnyContract, section: Json, logs: readonly NearLog[]): Iterable<[Type, Plain]> {
    for (const { account, text } of logs) {
      if (account !== this.at || !text.startsWith(EVENT)) continue;
      const { standard, event: name, data } = JSON.parse(text.slice(EVENT.length));
      if (standard !== section.eventStandard) throw new Error(`an event is of the standard ${standard}`);
      const event = contract.event(name);
      yield [event, json.read(event, data)];
    }
  }
}
