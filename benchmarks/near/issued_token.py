"""What wallets send to a token: ours, as `Issued` builds it, beside the one over NEAR's library."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import header, row
from proofforge.compiler.build import pipeline
from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near.chain import NearChain
from proofforge.harnesses.near.runtime import Account, TransactionOutcome
from proofforge.harnesses.near.wallet import Wallet
from proofforge.harnesses.protocol import Executor
from proofforge.testkit.assets import kinds

TOKEN, ALICE, BOB = "token.alice.near", "alice.near", "bob.near"
SUPPLY, AMOUNT = 10**24, 25 * 10**18


def token_table(standard: bytes, executor: Executor) -> Iterator[str]:
    source = pipeline.load_contract(Path(kinds.__file__).with_name("plain_token.py"))
    own = pipeline.build(source, "near").artifact.code
    ours = _play(own, executor, supply=str(SUPPLY))
    theirs = _play(standard, executor, owner_id=ALICE, total_supply=str(SUPPLY))
    loading = [near.CONTRACT_LOADING.per_byte * len(code) for code in (own, standard)]
    yield header("call", "ProofForge", "near-contract-standards", "ratio", "ratio, once loaded")
    for call in ours:
        mine, peers = ours[call], theirs[call]
        ratios = (mine / peers, (mine - loading[0]) / (peers - loading[1]))
        yield row(call, f"{mine / 1e9:,.1f}", f"{peers / 1e9:,.1f}", *(f"{each:.2f}" for each in ratios))
    yield row("bytes of code", len(own), len(standard), f"{len(own) / len(standard):.2f}", "")


def _play(code: bytes, executor: Executor, **arguments: str) -> dict[str, int]:
    """The gas of each call's first receipt."""
    chain = executor.start()
    assert isinstance(chain, NearChain)
    runtime = chain.runtime
    runtime.accounts |= {name: Account(100 * near.NEAR) for name in (TOKEN, ALICE, BOB)}
    runtime.deploy(TOKEN, code)
    wallet, payment = Wallet(runtime.transact, runtime.view), {"receiver_id": BOB, "amount": str(AMOUNT)}
    wallet.send(ALICE, TOKEN, "new", 0, **arguments)
    sent = {
        "`storage_deposit`": wallet.send(BOB, TOKEN, "storage_deposit", 125 * near.STAKE_PER_BYTE),
        "`ft_transfer`": wallet.send(ALICE, TOKEN, "ft_transfer", 1, **payment),
        "`ft_transfer` with a memo": wallet.send(ALICE, TOKEN, "ft_transfer", 1, **payment, memo="rent"),
        "`ft_transfer_call`": wallet.send(ALICE, TOKEN, "ft_transfer_call", 1, **payment, msg="stake"),
        "`ft_balance_of`": wallet.send(ALICE, TOKEN, "ft_balance_of", 0, account_id=BOB),
    }
    # Bob has no contract, so the third transfer came back.
    if any(each.receipts[0].failure for each in sent.values()) or wallet.balance(TOKEN, BOB) != 2 * AMOUNT:
        sys.exit("a token did not move what it was asked to")
    return {call: _first_receipts_gas(transaction) for call, transaction in sent.items()}


def _first_receipts_gas(transaction: TransactionOutcome) -> int:
    return sum(execution.gas_burnt for execution in transaction.receipts[0].executions)
