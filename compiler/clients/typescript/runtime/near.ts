// A contract on NEAR.

import { toUtf8 } from "./bytes.js";
import { Chain } from "./calls.js";
import type { AnyCall, AnyContract, Call, Outcome, Payment, Transport } from "./calls.js";
import { BadArgument, ChainError } from "./errors.js";
import * as json from "./json_values.js";
import { NODE_PREFIX, type NearLog, type NearReply, type NearRequest } from "./near_messages.js";
import * as token from "./near_token.js";
import type { Json, Plain, Type } from "./values.js";

const EVENT = "EVENT_JSON:";
const NOTICES = "proofforge-assets";
/** It is longer than any failure's name may be. */
const LACK = /^(?:Smart contract panicked: )?(?=.{257})MissingDeposit: this call needs "([0-9]{1,39})" /;
const STATED_VALUE = /^\{"\$value":"([0-9]+)"/;
const STAKE_PER_BYTE = 10n ** 19n;

export class Near extends Chain<NearRequest, NearReply, NearLog> {
  readonly name = "near";
  protected override readonly valueBits = 128;

  /** The request with the deposit for storage that it lacked, or undefined if it lacked none. */
  retry(request: NearRequest, reply: NearReply): NearRequest | undefined {
    const asked = LACK.exec(reply.panic ?? "")?.[1];
    if (asked === undefined) return undefined;
    const deposit = BigInt(asked) + BigInt(STATED_VALUE.exec(new TextDecoder().decode(request.args))?.[1] ?? 0);
    return request.deposit < deposit && deposit <= (request.mostDeposit ?? 0n) ? { ...request, deposit } : undefined;
  }

  /** What to send before a call is tried again, if a token brought it and it lacked a storage balance. */
  topUp(call: AnyCall, reply: NearReply): NearRequest | undefined {
    const asked = LACK.exec(this.#ownPanic(reply) ?? "")?.[1];
    // A later receipt of the contract can lack it too, when the entry has kept the payment.
    if (asked === undefined || !brought(call) || !wasHandedBack(reply)) return undefined;
    const { deposits, leastStorageDeposit } = call.contract.document.chains.near;
    if (BigInt(asked) > BigInt(deposits[call.method.name].mostStorageBytes) * STAKE_PER_BYTE) return undefined;
    return token.request("entry", this.at, "storage_deposit", BigInt(asked) + BigInt(leastStorageDeposit), {});
  }

  override decode<Result, Event>(call: Call<Result, Event>, reply: NearReply): Outcome<Result, Event> {
    return super.decode(call, brought(call) ? { ...reply, panic: this.#entrysPanic(reply) } : reply);
  }

  /** Of a call that a token was to bring. The token answers with how much of the payment was used. */
  #entrysPanic(reply: NearReply): string | undefined {
    if (reply.panic !== undefined) {
      if (token.lacksTokens(reply.panic, this.at)) return "InsufficientFunds";
      throw new ChainError(`the token refused the payment: ${reply.panic.replace(NODE_PREFIX, "")}`);
    }
    if (!wasHandedBack(reply)) return undefined;
    const panic = this.#ownPanic(reply);
    if (panic === undefined) throw new ChainError("the call failed, and the token handed the payment back");
    return panic;
  }

  #ownPanic({ panics = {} }: NearReply): string | undefined {
    return Object.hasOwn(panics, this.at) ? panics[this.at] : undefined;
  }

  protected override async deliver(
    transport: Transport<NearRequest, NearReply>,
    request: NearRequest,
    call: AnyCall,
  ): Promise<NearReply> {
    const reply = await transport(request);
    const funding = this.topUp(call, reply);
    if (funding && (await transport(funding)).panic === undefined) return transport(request);
    const again = this.retry(request, reply);
    return again ? this.deliver(transport, again, call) : reply;
  }

  protected request(call: AnyCall, section: Json, value: bigint): NearRequest {
    const { method, args } = call;
    const [members, paid] = [json.write(method.params, args), brought(call)];
    if (paid) {
      if (value) throw new BadArgument(`no value can be attached to \`${method.name}\`, which a token calls`);
      const others = Object.entries(members).filter(([name]) => method.paid[name] !== paid.asset);
      const msg = JSON.stringify({ [method.name]: Object.fromEntries(others) });
      const payment = { receiver_id: this.at, amount: `${paid.amount}`, msg };
      return token.request("entry", this.tokenOf(paid.asset), "ft_transfer_call", 1n, payment);
    }
    const demand = method.mode === "entry" ? section.deposits[method.name] : {};
    // A deposit of one yoctoNEAR is never a payment by itself, so that one is sent with another.
    const deposit = value === 1n ? 2n : value || BigInt(demand.confirm ?? false);
    const stake = BigInt(demand.mostStorageBytes ?? 0) * STAKE_PER_BYTE;
    const states = value === 1n || (stake > 0n && (value > 0n || demand.payable));
    return {
      mode: method.mode,
      receiver: this.at,
      method: method.mode === "init" ? section.initializer : method.name,
      args: toUtf8(JSON.stringify(states ? { $value: `${value}`, ...members } : members)),
      deposit,
      mostDeposit: stake ? value + stake : deposit,
    };
  }

  protected failure(contract: AnyContract, _section: Json, { panic }: NearReply): string | undefined {
    if (panic === undefined || contract.failures.has(panic)) return panic;
    const name = panic.replace(NODE_PREFIX, "");
    if (LACK.test(panic)) throw new ChainError(name);
    return name;
  }

  protected result(type: Type, call: AnyCall, _section: Json, reply: NearReply): Plain {
    if (!brought(call)) return json.parse(type, reply.output);
    const notices = this.#written(reply.logs ?? []).filter(({ standard }) => standard === NOTICES);
    return json.read(type, notices.find(({ event }) => event === "result").data);
  }

  protected logs(reply: NearReply): readonly NearLog[] | undefined {
    return reply.logs;
  }

  protected *ownEvents(contract: AnyContract, section: Json, logs: readonly NearLog[]): Iterable<[Type, Plain]> {
    for (const { standard, event: name, data } of this.#written(logs)) {
      const isOwn = standard === section.eventStandard;
      if (!isOwn && ["nep141", NOTICES].includes(standard)) continue;
      // A later version may have more events. An earlier one may have given them its own standard.
      const event = contract.events.get(name);
      if (event) yield [event, json.read(event, data)];
      else if (!isOwn) throw new Error(`an event is of the standard ${standard}`);
    }
  }

  #written(logs: readonly NearLog[]): Json[] {
    const own = logs.filter(({ account, text, failed }) => account === this.at && !failed && text.startsWith(EVENT));
    return own.map(({ text }) => JSON.parse(text.slice(EVENT.length)));
  }
}

/** The payment in another's token. That token makes the call. */
function brought(call: AnyCall): Payment | undefined {
  return call.paid.find(({ isIssued }) => !isIssued);
}

function wasHandedBack(reply: NearReply): boolean {
  return new TextDecoder().decode(reply.output) === '"0"';
}
