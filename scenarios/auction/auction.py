"""A sealed-bid, second-price auction. Bids bind to a bidder's number, because addresses cannot be hashed."""

from enum import Enum

from proofforge import (
    Address,
    Contract,
    Event,
    Hash,
    Indexed,
    Map,
    Struct,
    block_time,
    caller,
    emit,
    entry,
    keccak256,
    u32,
    u64,
    u128,
    view,
)


class Phase(Enum):
    COMMIT = 0
    REVEAL = 1
    CLOSED = 2


class Result(Struct):
    winner: Address
    price: u128


class Revealed(Event):
    bidder: Indexed[Address]
    commitment: Indexed[Hash]
    amount: u128


class Auction(Contract):
    commit_until: u64
    reveal_until: u64
    registered: u32
    numbers: Map[Address, u32]
    commitments: Map[u32, Hash]
    leader: Address
    highest: u128
    second: u128

    def __init__(self, commit_seconds: u64, reveal_seconds: u64) -> None:
        self.commit_until = block_time() + commit_seconds
        self.reveal_until = self.commit_until + reveal_seconds

    def current_phase(self) -> Phase:
        if block_time() < self.commit_until:
            return Phase.COMMIT
        return Phase.REVEAL if block_time() < self.reveal_until else Phase.CLOSED

    @entry
    def register(self) -> u32:
        assert caller() not in self.numbers, "AlreadyRegistered"
        self.registered += 1
        self.numbers[caller()] = self.registered
        return self.registered

    @entry
    def commit(self, commitment: Hash) -> None:
        assert self.current_phase() == Phase.COMMIT, "WrongPhase"
        assert caller() in self.numbers, "NotRegistered"
        self.commitments[self.numbers[caller()]] = commitment

    @entry
    def reveal(self, amount: u128, salt: Hash) -> None:
        assert self.current_phase() == Phase.REVEAL, "WrongPhase"
        number = self.numbers[caller()]
        assert number in self.commitments, "NoCommitment"
        commitment = keccak256(number, amount, salt)
        assert commitment == self.commitments[number], "BadReveal"
        del self.commitments[number]
        if amount > self.highest:
            self.second = self.highest
            self.highest = amount
            self.leader = caller()
        elif amount > self.second:
            self.second = amount
        emit(Revealed(caller(), commitment, amount))

    @view
    def phase(self) -> Phase:
        return self.current_phase()

    @view
    def outcome(self) -> Result:
        assert self.current_phase() == Phase.CLOSED, "WrongPhase"
        return Result(self.leader, self.second)
