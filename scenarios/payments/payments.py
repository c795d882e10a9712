"""`send` with no guards of the contract's own, so that the built-in ones show."""

from proofforge import Address, Contract, attached_value, entry, send, u128


class Payments(Contract):
    @entry(payable=True)
    def fund(self) -> u128:
        return attached_value()

    @entry(payable=True)
    def pay_two(self, first: Address, first_amount: u128, second: Address, second_amount: u128) -> None:
        send(first, first_amount)
        send(second, second_amount)

    @entry(payable=True)
    def pay_then_fail(self, to: Address, amount: u128) -> None:
        send(to, amount)
        assert amount == 0, "ChangedMind"
