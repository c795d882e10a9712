from proofforge import Address, Contract, Interface, entry, u64


class Bank(Interface):
    @entry
    def deposit(self, amount: u64) -> u64: ...


class Broker(Contract):
    @entry
    def forward(self, bank: Address, amount: u64) -> u64:
        half = amount // 2
        return Bank(bank).deposit(half)
