"""The parts of the scenarios that these tests put together."""

MODEL = 'contract = "shares.py"\n'

# 100 shares for 100, then 150 assets: 30 buys 30 * 100 / 150 = 20, and 20 of 120 fetch 20 * 180 / 120 = 30.
STEPS = """
[[step]]
call = "donate"
args = [1]
fails = "Empty"

[[step]]
call = "deposit"
caller = "alice"
args = { amount = 100 }
events = [{ Deposited = { who = "alice", minted = 100 } }]

[[step]]
call = "donate"
args = [50]

[[step]]
call = "deposit"
caller = "bob"
args = [30]
returns = 20

[[step]]
call = "deposit"
args = [0]
fails = "Dust"

[[step]]
call = "withdraw"
caller = "bob"
args = [21]
fails = "Insufficient"

[[step]]
call = "withdraw"
caller = "bob"
args = [20]
returns = 30

[[step]]
call = "shares_of"
args = ["alice"]
returns = 100
"""

SOLIDITY = """
[port.evm]
artifact = "solc.json"
name = "Shares"

[port.evm.methods]
deposit = { args = { amount = "assets" } }
withdraw = "redeem"
shares_of = "sharesOf"

[port.evm.events]
Deposited = { name = "Minted", fields = { who = "account", minted = "shares" } }

[port.evm.errors]
Dust = { message = "is dust" }
Empty = "Reverted"
Insufficient = "TooFewShares"
"""
GENEROUS = SOLIDITY.replace('"Shares"', '"GenerousShares"')

ANCHOR = """
[port.solana]
artifact = "out/Shares/solana-sbpf-asm/program.so"
idl = "out/Shares/solana-sbpf-asm/idl.json"
"""

WASM = """
[port.near]
artifact = "out/Shares/wasm-near/contract.wasm"
number_bits = 32
"""

OPENZEPPELIN = """
[port.evm]
artifact = "solc.json"
name = "OzToken"
deploy = { fixed = { name = "Token", symbol = "TOK" } }
ignore_events = ["OwnershipTransferred"]

[port.evm.errors]
Insufficient = "ERC20InsufficientBalance"
NotAllowed = "ERC20InsufficientAllowance"
BadReceiver = "ERC20InvalidReceiver"
BadSpender = "ERC20InvalidSpender"
NotOwner = "OwnableUnauthorizedAccount"
"""
