"""Non-fungible tokens, each with a URI, one approved spender, and operators for a whole collection."""

from typing import Literal

from proofforge import Address, Contract, Event, Indexed, Map, String, Struct, caller, emit, entry, u64, view

Uri = String[Literal[64]]


class Item(Struct):
    holder: Address
    approved: Address
    uri: Uri


class Transfer(Event):
    src: Indexed[Address]
    dst: Indexed[Address]
    item_id: Indexed[u64]


class OperatorSet(Event):
    holder: Indexed[Address]
    operator: Indexed[Address]
    allowed: bool


class Nft(Contract):
    minter: Address
    minted: u64
    items: Map[u64, Item]
    counts: Map[Address, u64]
    operators: Map[Address, Map[Address, bool]]

    def __init__(self) -> None:
        self.minter = caller()

    def acts_for(self, holder: Address) -> bool:
        return caller() == holder or self.operators[holder][caller()]

    def holder_of(self, item_id: u64) -> Address:
        assert item_id in self.items, "NoSuchItem"
        return self.items[item_id].holder

    @entry
    def mint(self, to: Address, uri: Uri) -> u64:
        assert caller() == self.minter, "NotMinter"
        self.minted += 1
        self.items[self.minted] = Item(holder=to, approved=Address(), uri=uri)
        self.counts[to] += 1
        emit(Transfer(Address(), to, self.minted))
        return self.minted

    @entry
    def approve(self, spender: Address, item_id: u64) -> None:
        assert self.acts_for(self.holder_of(item_id)), "NotAuthorized"
        self.items[item_id].approved = spender

    @entry
    def set_operator(self, operator: Address, allowed: bool) -> None:
        self.operators[caller()][operator] = allowed
        emit(OperatorSet(caller(), operator, allowed))

    @entry
    def transfer(self, to: Address, item_id: u64) -> None:
        holder = self.holder_of(item_id)
        assert self.acts_for(holder) or self.items[item_id].approved == caller(), "NotAuthorized"
        assert to != Address(), "BadReceiver"
        self.items[item_id].holder = to
        self.items[item_id].approved = Address()
        self.counts[holder] -= 1
        self.counts[to] += 1
        emit(Transfer(holder, to, item_id))

    @entry
    def burn(self, item_id: u64) -> None:
        assert self.holder_of(item_id) == caller(), "NotAuthorized"
        del self.items[item_id]
        self.counts[caller()] -= 1
        emit(Transfer(caller(), Address(), item_id))

    @view
    def owner_of(self, item_id: u64) -> Address:
        return self.holder_of(item_id)

    @view
    def item(self, item_id: u64) -> Item:
        return self.items[item_id].copy()

    @view
    def balance_of(self, who: Address) -> u64:
        return self.counts[who]
