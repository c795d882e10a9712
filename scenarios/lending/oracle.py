"""A price feed with one reporter."""

from quotes import Quote

from proofforge import Address, Contract, block_time, caller, entry, u128, view


class Oracle(Contract):
    reporter: Address
    quote: Quote

    def __init__(self) -> None:
        self.reporter = caller()

    @entry
    def report(self, price: u128) -> None:
        assert caller() == self.reporter, "NotReporter"
        self.quote = Quote(price, block_time())

    @view
    def latest(self) -> Quote:
        assert self.quote.price > 0, "NoPrice"
        return self.quote.copy()
