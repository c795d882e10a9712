"""Holds a buyer's payment until the buyer or an arbiter settles the deal, or it expires."""

from proofforge import (
    Address,
    Contract,
    Event,
    Indexed,
    Map,
    Struct,
    attached_value,
    block_time,
    caller,
    emit,
    entry,
    send,
    u64,
    u128,
    view,
)


class Deal(Struct):
    buyer: Address
    seller: Address
    amount: u128
    expires_at: u64


class Settled(Event):
    deal_id: Indexed[u64]
    to_seller: u128
    to_buyer: u128


class Escrow(Contract):
    arbiter: Address
    opened: u64
    deals: Map[u64, Deal]

    def __init__(self, arbiter: Address) -> None:
        self.arbiter = arbiter

    def settle(self, deal_id: u64, to_seller: u128) -> None:
        assert deal_id in self.deals, "NoSuchDeal"
        deal = self.deals[deal_id].copy()
        del self.deals[deal_id]
        to_buyer = deal.amount - to_seller
        send(deal.seller, to_seller)
        send(deal.buyer, to_buyer)
        emit(Settled(deal_id, to_seller, to_buyer))

    @entry(payable=True)
    def open(self, seller: Address, seconds: u64) -> u64:
        assert attached_value() > 0, "NothingPaid"
        assert seller != Address(), "BadSeller"
        self.opened += 1
        self.deals[self.opened] = Deal(caller(), seller, attached_value(), block_time() + seconds)
        return self.opened

    @entry
    def confirm(self, deal_id: u64) -> None:
        assert caller() == self.deals[deal_id].buyer, "NotBuyer"
        self.settle(deal_id, self.deals[deal_id].amount)

    @entry
    def arbitrate(self, deal_id: u64, to_seller: u128) -> None:
        assert caller() == self.arbiter, "NotArbiter"
        self.settle(deal_id, to_seller)

    @entry
    def expire(self, deal_id: u64) -> None:
        assert block_time() >= self.deals[deal_id].expires_at, "TooEarly"
        self.settle(deal_id, 0)

    @view
    def held(self, deal_id: u64) -> u128:
        return self.deals[deal_id].amount
