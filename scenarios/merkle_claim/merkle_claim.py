"""An airdrop over a Merkle tree of eight (seat, amount) leaves. Each seat is first bound to an account."""

from typing import Literal

from proofforge import (
    Address,
    Array,
    Contract,
    Event,
    Hash,
    Indexed,
    Map,
    caller,
    emit,
    entry,
    keccak256,
    u8,
    u32,
    u256,
    view,
)

Proof = Array[Hash, Literal[3]]


class Claimed(Event):
    seat: Indexed[u32]
    account: Address
    amount: u256


def root_of(seat: u32, amount: u256, proof: Proof) -> Hash:
    node = keccak256(seat, amount)
    position = seat
    for sibling in proof:
        node = keccak256(node, sibling) if position & 1 == 0 else keccak256(sibling, node)
        position >>= 1
    return node


class MerkleClaim(Contract):
    organiser: Address
    root: Hash
    claimed_bits: u8
    seats: Map[u32, Address]
    balances: Map[Address, u256]

    def __init__(self, root: Hash) -> None:
        self.organiser = caller()
        self.root = root

    @entry
    def bind(self, seat: u32, account: Address) -> None:
        assert caller() == self.organiser, "NotOrganiser"
        assert seat not in self.seats, "AlreadyBound"
        self.seats[seat] = account

    @entry
    def claim(self, seat: u32, amount: u256, proof: Proof) -> None:
        assert self.seats[seat] == caller(), "NotYourSeat"
        bit: u8 = 1 << seat
        assert self.claimed_bits & bit == 0, "AlreadyClaimed"
        assert root_of(seat, amount, proof) == self.root, "BadProof"
        self.claimed_bits |= bit
        self.balances[caller()] += amount
        emit(Claimed(seat, caller(), amount))

    @view
    def balance_of(self, who: Address) -> u256:
        return self.balances[who]
