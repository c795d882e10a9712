"""The bridge on the token's own chain: it locks on the way out, and releases on the way in."""

from typing import Literal

from bridge import Attestations, Bridge, Guardians, Message

from proofforge import Address, Asset, Contract, Hash, Paid, entry, u16, u128, view


class HomeBridge(Bridge, Contract):
    token: Asset

    def __init__(self, chain: u16, guardians: Guardians, token: Asset) -> None:
        super().__init__(chain, guardians)
        self.token = token

    @entry
    def send_out(self, amount: Paid[Literal["token"]], destination: u16, recipient: Hash) -> None:
        self.announce(amount, destination, recipient)

    @entry
    def receive(self, message: Message, attestations: Attestations, recipient: Address) -> None:
        self.token.send(recipient, self.accept(message, attestations, recipient))

    @view
    def locked(self) -> u128:
        return self.token.held()
