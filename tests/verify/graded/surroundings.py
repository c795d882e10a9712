"""Peers, payments and the clock."""

from proofforge import (
    Address,
    Contract,
    Interface,
    attached_value,
    block_time,
    caller,
    ensures,
    entry,
    invariant,
    self_address,
    send,
    u64,
    u128,
    view,
)


class Oracle(Interface):
    @view
    def price(self) -> u64:
        raise NotImplementedError


@invariant(lambda self: self.seen_at <= block_time())  # proved
@invariant(lambda self: self.last_caller == caller())  # refuted
class Surroundings(Contract):
    seen_at: u64
    price: u64
    last_caller: Address

    def __init__(self) -> None:
        self.last_caller = caller()

    @entry
    @ensures(lambda self: self.price <= 1_000)  # proved
    @ensures(lambda self: self.price != 777)  # refuted
    @ensures(lambda self, old: self.seen_at >= old.seen_at)  # proved
    @ensures(lambda oracle: oracle != Address() and oracle != self_address())  # proved
    @ensures(lambda oracle: oracle != caller())  # refuted
    def refresh(self, oracle: Address) -> None:
        self.price = min(Oracle(oracle).price(), 1_000)
        self.seen_at = block_time()

    @view
    @ensures(lambda result: result)  # refuted
    def is_steady(self, oracle: Address) -> bool:
        return Oracle(oracle).price() == Oracle(oracle).price()

    @entry(payable=True)
    @ensures(lambda: attached_value() == 0)  # refuted
    @ensures(lambda: caller() != Address())  # proved
    def fund(self) -> None:
        pass

    @entry
    @ensures(lambda to: to != Address() and attached_value() == 0)  # proved
    @ensures(lambda amount: amount != 4_321)  # refuted
    def pay(self, to: Address, amount: u128) -> None:
        send(to, amount)
