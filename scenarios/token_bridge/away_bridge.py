"""The bridge on every other chain: it mints a wrapped token on the way in, and burns it on the way out."""

from typing import Literal

from bridge import Attestations, Bridge, Message

from proofforge import Address, Contract, Hash, Issued, Paid, entry, invariant, u16, u128, view


@invariant(lambda self: self.token.held() == 0)
class AwayBridge(Bridge, Contract):
    token = Issued(name="Wrapped dollar", symbol="wUSD", decimals=6)

    @entry
    def send_out(self, amount: Paid[Literal["token"]], destination: u16, recipient: Hash) -> None:
        self.token.burn(amount)
        self.announce(amount, destination, recipient)

    @entry
    def receive(self, message: Message, attestations: Attestations, recipient: Address) -> None:
        self.token.mint(recipient, self.accept(message, attestations, recipient))

    @view
    def wrapped(self) -> u128:
        return self.token.supply()
