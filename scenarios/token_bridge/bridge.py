"""What both kinds of bridge share: the message, its way out, and the guardians' check on its way in.

A message is the source chain (2 bytes), a nonce (8), the id of the bridge that it is for (32), the id of its
recipient (32) and an amount (16). Integers are big-endian.
"""

from typing import Final, Literal

from proofforge import (
    Address,
    Array,
    Bytes,
    Event,
    Hash,
    List,
    Map,
    Struct,
    address_id,
    caller,
    emit,
    entry,
    recover_signer,
    self_address,
    u8,
    u16,
    u64,
    u128,
)

QUORUM: Final = 2
MESSAGE_BYTES: Final = 90
Message = Bytes[Literal[90]]
Guardians = Array[Hash, Literal[3]]


class Attestation(Struct):
    guardian: u8
    signature: Bytes[Literal[65]]


Attestations = List[Attestation, Literal[3]]


class Sent(Event):
    destination: u16
    message: Message


class Bridge:
    chain: u16
    owner: Address
    guardians: Guardians
    routes: Map[u16, Hash]
    nonce: u64
    delivered: Map[tuple[u16, u64], bool]

    def __init__(self, chain: u16, guardians: Guardians) -> None:
        self.chain = chain
        self.owner = caller()
        self.guardians = guardians.copy()

    @entry
    def add_route(self, destination: u16, bridge: Hash) -> None:
        assert caller() == self.owner, "NotOwner"
        assert destination != self.chain and self.routes[destination] == Hash(), "RouteTaken"
        self.routes[destination] = bridge

    def announce(self, amount: u128, destination: u16, recipient: Hash) -> None:
        assert self.routes[destination] != Hash(), "NoRoute"
        assert amount > 0 and recipient != Hash(), "EmptyTransfer"
        self.nonce += 1
        head = self.chain.to_bytes(2, "big") + self.nonce.to_bytes(8, "big")
        ids = bytes(self.routes[destination]) + bytes(recipient)
        emit(Sent(destination, head + ids + amount.to_bytes(16, "big")))

    def accept(self, message: Message, attestations: Attestations, recipient: Address) -> u128:
        """The amount of a message that the guardians have signed, and that is now spent."""
        assert len(message) == MESSAGE_BYTES, "BadMessage"
        source: u16 = int.from_bytes(message[0:2], "big")
        nonce: u64 = int.from_bytes(message[2:10], "big")
        assert Hash(message[10:42]) == address_id(self_address()), "OtherBridge"
        assert Hash(message[42:74]) == address_id(recipient), "OtherRecipient"
        assert not self.delivered[source, nonce], "Replayed"
        assert len(attestations) >= QUORUM, "NoQuorum"
        # Rising positions keep one guardian from counting twice.
        previous: u8 | None = None
        for each in attestations:
            assert previous is None or each.guardian > previous, "GuardiansOutOfOrder"
            assert recover_signer(message, each.signature) == self.guardians[each.guardian], "NotGuardian"
            previous = each.guardian
        self.delivered[source, nonce] = True
        return int.from_bytes(message[74:90], "big")
