"""Small contracts and scenarios for testing the kit itself."""

CHAINS = ["evm", "solana", "near", "cosmwasm", "aptos", "sui"]

BANK = """\
from proofforge import Address, Contract, Event, Map, caller, emit, entry, u32, u64, view


class Moved(Event):
    to: Address
    amount: u64


class Bank(Contract):
    moves: u32
    balances: Map[Address, u64]

    def __init__(self, supply: u64) -> None:
        assert supply > 0, "Empty"
        self.balances[caller()] = supply

    @entry
    def move(self, to: Address, amount: u64) -> u32:
        assert self.balances[caller()] >= amount, "Insufficient"
        self.balances[caller()] -= amount
        self.balances[to] += amount
        self.moves += 1
        emit(Moved(to, amount))
        return self.moves

    @view
    def balance(self, owner: Address) -> u64:
        return self.balances[owner]
"""

HEAD = """\
contract = "bank.py"

[deploy]
caller = "alice"
args = { supply = 100 }
"""

STEPS = (
    HEAD
    + """
[[step]]
call = "move"
caller = "alice"
args = { to = "bob", amount = 30 }
events = [{ Moved = { to = "bob", amount = 30 } }]

[[step]]
call = "move"
caller = "bob"
args = ["alice", 31]
fails = "Insufficient"

[[step]]
call = "balance"
args = ["alice"]
returns = 70
"""
)

CLOCK = """\
from proofforge import Contract, block_height, block_time, u64, view


class Clock(Contract):
    @view
    def time(self) -> u64:
        return block_time()

    @view
    def height(self) -> u64:
        return block_height()
"""

TILL = """\
from proofforge import Address, Contract, attached_value, entry, send, u128


class Till(Contract):
    @entry(payable=True, name="connect")
    def forward(self, to: Address) -> u128:
        send(to, attached_value() - 1)
        return attached_value()
"""

CHURN = """\
from typing import Literal

from proofforge import Array, Contract, bounded, release, u64, view

Window = Array[u64, Literal[8]]


class Churn(Contract):
    @view
    def churn(self, rounds: u64) -> u64:
        total = 0
        for i in bounded(rounds, 100):
            window = Window()
            window[i % 8] = i
            total += window[i % 8]
            release(window)
        return total
"""

CHURN_STEPS = """\
contract = "churn.py"

[[step]]
call = "churn"
args = [10]
returns = 45
allocator = { allocations = 10, reuses = 9, deallocations = 10 }
"""

CONTRACTS = {"bank.py": BANK, "clock.py": CLOCK, "till.py": TILL, "churn.py": CHURN}
