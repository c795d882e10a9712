// The TypeScript client as a user writes against it. A mistake that the compiler lets pass fails the build.

import { ASSURANCE, Market, failures, type Offer } from "./market_client/index.js";

export async function trade(market: Market): Promise<unknown> {
  const offer: Offer = { title: "café", price: 2n ** 255n + 1n, grade: "NEW", sizes: [7, 65535] };
  const { result, events } = await market.list_offer(offer).send();
  const lot: bigint = result;
  const prices = events.map((event) => (event.name === "Listed" ? event.fields.offer.price : 0n));
  const stored: Offer = (await market.offer_of(lot).send()).result;
  const overflowed = await market.doubled(lot).send().catch((error) => error instanceof failures.Overflow);
  return { lot, prices, stored, overflowed, contract: ASSURANCE.contract };
}

export async function mistakes(market: Market, offer: Offer): Promise<void> {
  // @ts-expect-error A number may have lost digits.
  market.offer_of(1);
  // @ts-expect-error The enum has no such member.
  market.list_offer({ ...offer, grade: "BROKEN" });
  // @ts-expect-error Not every event has this field.
  (await market.close().send()).events[0]?.fields.lot;
}
