"""Version 0.1.0 built the folder beside this file from it, with `--set cosmwasm.denom=uosmo`."""

from typing import Literal

from proofforge import Address, Contract, Map, String, attached_value, caller, entry, send, u64, u128, view


class Jar(Contract):
    owner: Address
    tips: Map[Address, u128]
    count: u64
    motto: String[Literal[300]]
    note: String[Literal[40]]

    def __init__(self, motto: String[Literal[300]]) -> None:
        self.owner = caller()
        self.motto = motto

    @entry(payable=True)
    def tip(self, note: String[Literal[40]]) -> None:
        self.tips[caller()] += attached_value()
        self.count += 1
        self.note = note

    @entry
    def take(self, amount: u128) -> None:
        assert caller() == self.owner, "NotOwner"
        send(caller(), amount)

    @view
    def tipped(self, who: Address) -> u128:
        return self.tips[who]
