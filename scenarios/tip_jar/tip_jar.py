"""Takes funds and never sends any, which NEAR can do without an option."""

from proofforge import Contract, attached_value, entry, u128


class TipJar(Contract):
    tips: u128

    @entry(payable=True)
    def tip(self) -> u128:
        self.tips += attached_value()
        return self.tips

    @entry
    def reset(self) -> None:
        self.tips = 0
