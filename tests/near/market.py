"""A chain with tokens on which tests send transactions as they are, with no harness to mend them."""

import json

from proofforge.harnesses import tools
from proofforge.harnesses.near import deposits, vm
from proofforge.harnesses.near.parameters import MAX_GAS, NEAR, STAKE_PER_BYTE
from proofforge.harnesses.near.runtime import Account, Runtime
from tests.wasm.kit import build

TOKEN = """
class Dollar(Contract):
    coin = Issued(name='Caf\\u00e9 "dollar"', symbol="USD", decimals=6, max_supply=2**128 - 1)

    def __init__(self, owner_id: Address, total_supply: u128) -> None:
        self.coin.mint(owner_id, total_supply)
"""
REGISTRATION = 125 * STAKE_PER_BYTE


def token_code(kind):
    """Ours, or the one over `near-contract-standards`. Raises `ToolMissing`."""
    if kind == "ours":
        return build(TOKEN, "near").artifact.code
    return (tools.require(tools.tool_named("near-sdk-contracts")) / "token.wasm").read_bytes()


class Market:
    """A contract's account is directly under `alice`, who deploys it."""

    def __init__(self, executor):
        self.runtime = Runtime(executor.machine)
        self.runtime.accounts |= {name: Account(1000 * NEAR) for name in ("alice", "bob", "carol", "mallory")}

    def install(self, account, code):
        self.runtime.accounts.setdefault(account, Account()).balance += len(code) * STAKE_PER_BYTE + NEAR
        self.runtime.deploy(account, code)

    def deploy(self, account, code, **arguments):
        self.install(account, code)
        assert self.send("alice", account, "new", **arguments) is None

    def deploy_token(self, account, code):
        self.deploy(account, code, owner_id="alice", total_supply="1000")

    def send(self, signer, to, method, deposit=0, gas=MAX_GAS, text=None, **arguments):
        """The result as JSON, or else the failure."""
        written = json.dumps(arguments).encode() if text is None else text
        self.last = self.runtime.transact(signer, to, vm.FunctionCall(method, written, deposit, gas))
        return _read(self.last.result)

    def view(self, account, method, **arguments):
        return _read(self.runtime.view(account, method, json.dumps(arguments).encode()).result)

    def register(self, token, *holders):
        for holder in holders:
            self.send("alice", token, "storage_deposit", REGISTRATION, account_id=holder)

    def balances(self, token, *holders):
        return [int(self.view(token, "ft_balance_of", account_id=holder)) for holder in holders]

    def logs(self):
        """Of the last transaction's receipts that succeeded."""
        done = (receipt for receipt in self.last.receipts if receipt.failure is None)
        return [log for receipt in done for execution in receipt.executions for log in execution.logs]

    def failure_at(self, account):
        """In the last transaction."""
        return next((r.failure for r in self.last.receipts if r.receiver == account and r.failure), None)

    def asked_by(self, account):
        return deposits.asked_for(self.failure_at(account))

    def funds(self, account):
        return self.runtime.accounts[account].balance

    def unstaked(self, account):
        return self.funds(account) - self.runtime.accounts[account].storage_usage * STAKE_PER_BYTE


def _read(result):
    return json.loads(result or "null") if isinstance(result, bytes) else result
